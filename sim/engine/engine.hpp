#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/containers/pool.hpp"
#include "sim/containers/prefetch.hpp"
#include "sim/engine/event.hpp"
#include "sim/engine/serialization.hpp"
#include "sim/engine/window_ring.hpp"
#include "sim/pinned.hpp"

namespace fabrisim {

/// A parallel run divides the units among partitions, the logical processes of parallel discrete-event simulation. Each
/// has an engine and models of its own, on one thread or in one process.
using PartitionId = std::uint16_t;

/// What an engine has to know of the run.
struct EngineShape {
  std::uint32_t units = 0;
  /// The least delay of an event from one unit to another.
  Time lookahead;
  /// How many partitions the run has, and which of them this engine runs.
  PartitionId partitions = 1;
  PartitionId partition = 0;
  /// By unit, the partition that holds it; empty if there is one partition.
  std::span<const PartitionId> owners{};
};

/// What one partition sends another in a window: events, and serialised records that are too large for an event.
struct ExchangeBuffer {
  std::vector<Event> events;
  std::string records;

  [[nodiscard]] bool empty() const { return events.empty() && records.empty(); }
};

/// Names a handler of records.
enum class RecordKind : std::uint8_t {};

/// The discrete-event scheduler, as the models see it. A model registers a handler for each kind of event, and posts
/// events, which are small plain values, to units.
///
/// The engine runs each unit's events in the order of (time, tie). It promises nothing about the order among different
/// units, which is what lets `WindowEngine` run them in batches and in parallel with the same result as `HeapEngine`.
/// In return a handler touches only its own unit's state, and posts to another unit at least a lookahead ahead. Events
/// cannot be cancelled; a handler ignores one that is out of date.
class Engine : public Pinned {
 public:
  explicit Engine(EngineShape shape);

  /// Registers `owner->Method(event)` as the handler of a new kind of event. Every partition must add the same
  /// handlers, of events and of records, in the same order.
  template <auto Method, class Owner>
  EventKind add_handler(Owner* owner) {
    const auto each = [this, owner](Events batch) {
      for (const Event* const event : batch) (owner->*Method)(set_current(*event));
    };
    return add({owner, [](void* self, const Event& event) { (static_cast<Owner*>(self)->*Method)(event); }, each});
  }

  /// Optional, for speed. `Method` gets a batch of events of that kind, and must do what the kind's handler would do to
  /// each. It calls `set_current` before any step that posts an event or reads the time.
  template <auto Method, class Owner>
  void add_batch_handler(EventKind kind, Owner* owner) {
    handlers_[static_cast<std::size_t>(kind)].run_batch = [owner](Events batch) { (owner->*Method)(batch); };
  }
  /// Makes an event the one that is being handled.
  const Event& set_current(const Event& event) {
    now_ = event.time;
    unit_ = event.unit;
    return event;
  }

  /// Optional, for speed. `Method` sees each batch of that kind before it runs. It starts to bring the events' state
  /// into the processor's cache, and changes nothing.
  template <auto Method, class Owner>
  void add_prefetcher(EventKind kind, const Owner* owner) {
    handlers_[static_cast<std::size_t>(kind)].prefetch_state = [owner](Events batch) { (owner->*Method)(batch); };
  }

  /// Optional, for speed in windows that are too small for batches: an array that events of some kind will read,
  /// indexed by their tie's port. The engine prefetches from it a few events ahead.
  struct ByPort {
    const void* first = nullptr;
    std::size_t stride = 0;
  };
  void add_prefetch_hints(EventKind kind, std::array<ByPort, 2> hints) {
    handlers_[static_cast<std::size_t>(kind)].hints = hints;
  }

  /// Schedules an event. The caller fills the payload before it posts another.
  [[gnu::always_inline]] Event& post(Time time, UnitId unit, Tie tie) {
    const std::int64_t window = window_of(time);
    const bool in_ring = static_cast<std::uint64_t>(window - open_window - 1) < ring_reach && owns(unit);
    Event& event = in_ring ? ring.append(window) : outside_ring(time, unit);
    event.time = time;
    event.tie = tie;
    event.unit = unit;
    return event;
  }

  /// Registers what receives records of one type, which `serialization.hpp` must be able to pack.
  template <class Record>
  RecordKind add_record_handler(std::function<void(Record)> reader) {
    record_handlers_.emplace_back([read = std::move(reader)](std::string_view& bytes) { read(unpack<Record>(bytes)); });
    return static_cast<RecordKind>(record_handlers_.size() - 1);
  }

  /// Hands any value to the partition that holds `unit`: at once if that is this one, else before its next window, and
  /// in the order of sending. A record takes no simulated time, so its handler may only store it, or post an event that
  /// is due no sooner than `due`.
  template <class Record>
  void send_record(UnitId unit, RecordKind kind, Record record, Time due = time_limit) {
    std::string own;
    std::string& records = owns(unit) ? own : buffer_for(unit, due).records;
    pack_onto(records, kind);
    pack_onto(records, record);
    read(own);
  }

  /// Runs about `events` events, and at least one. Returns false once none is left, or at a checkpoint.
  virtual bool advance(std::uint64_t events) = 0;
  void run() { advance(std::numeric_limits<std::uint64_t>::max()); }

  /// No event that has run is later than this, in any engine and whatever the order of the units.
  [[nodiscard]] Time reached() const { return start_of(window_of(now_) + 1); }

  /// Events at or after `time` never run. From a handler, `time` must be at least a lookahead away.
  void stop_at(Time time) { stop_ = std::min(stop_, time); }
  /// For a run that would never run out of events, such as one with background traffic. Whatever must finish takes a
  /// hold, and the run stops a lookahead after the last hold of all partitions is released.
  void hold() { ++holds_; }
  void release();

  /// Asks for a checkpoint: all partitions halt after the window that holds `time`, so that the run's driver can look
  /// at the whole. The halt does not depend on the partitions, and changes no event. Of several, the earliest holds.
  void checkpoint_after(Time time) { checkpoint_ = std::min(checkpoint_, window_of(time) + 1); }
  /// The first window that must not run; `WindowRing::never` if there is no checkpoint.
  [[nodiscard]] std::int64_t checkpoint() const { return checkpoint_; }
  void clear_checkpoint() { checkpoint_ = WindowRing::never; }
  [[nodiscard]] Time start_of(std::int64_t window) const { return Time(window << shift_); }

  /// The time of the event being handled.
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Time lookahead() const { return shape_.lookahead; }
  [[nodiscard]] PartitionId partitions() const { return shape_.partitions; }
  /// Whether the unit is in this engine's partition.
  [[nodiscard]] bool owns(UnitId unit) const {
    return shape_.partitions == 1 || shape_.owners[unit] == shape_.partition;
  }

 protected:
  void dispatch(const Event& event) {
    const Handler& handler = handlers_[event.tie.kind()];
    handler.call(handler.owner, set_current(event));
  }
  void dispatch(Events batch) {
    const Handler& handler = handlers_[batch.front()->tie.kind()];
    for (const Event* const event : batch) prefetch(*event);
    if (handler.prefetch_state) handler.prefetch_state(batch);
    handler.run_batch(batch);
  }
  void prefetch_by_hints(const Event& event) const {
    for (const ByPort hint : handlers_[event.tie.kind()].hints)
      prefetch_line(static_cast<const char*>(hint.first) + hint.stride * event.tie.port());
  }
  /// Passes serialised records to their handlers.
  void read(std::string_view records);
  /// Room for an event that cannot go straight into the ring: it is too near or too far in time, or for another
  /// partition.
  virtual Event& outside_ring(Time time, UnitId unit) = 0;
  /// The buffer for the partition of `unit`, which is not this one.
  virtual ExchangeBuffer& buffer_for(UnitId unit, Time due) = 0;

  [[nodiscard]] const EngineShape& shape() const { return shape_; }
  [[nodiscard]] std::size_t kinds() const { return handlers_.size(); }
  [[nodiscard]] UnitId running_unit() const { return unit_; }
  [[nodiscard]] Time stop() const { return stop_; }
  [[nodiscard]] std::int64_t holds() const { return holds_; }
  [[nodiscard]] std::optional<Time> last_release() const { return last_release_; }
  [[nodiscard]] int window_shift() const { return shift_; }
  [[nodiscard]] std::int64_t window_of(Time time) const { return time.count() >> shift_; }

  // Most events go straight into the ring, without a call. An engine that has no use for it leaves its reach at 0.
  std::int64_t open_window = -1;
  std::uint64_t ring_reach = 0;
  WindowRing ring;

 private:
  struct Handler {
    void* owner;
    void (*call)(void*, const Event&);
    std::function<void(Events)> run_batch;
    std::function<void(Events)> prefetch_state{};
    std::array<ByPort, 2> hints{};
  };

  /// Throws InputError once every EventKind is taken.
  EventKind add(Handler handler);

  EngineShape shape_;
  int shift_;  // windows are a power of two long, which spares a division for each event
  Time now_;
  UnitId unit_ = 0;
  Time stop_{std::numeric_limits<std::int64_t>::max()};
  std::int64_t checkpoint_ = WindowRing::never;
  std::vector<Handler> handlers_;
  std::vector<std::function<void(std::string_view&)>> record_handlers_;
  std::int64_t holds_ = 0;
  std::optional<Time> last_release_;
};

using EngineFactory = std::function<std::unique_ptr<Engine>(EngineShape)>;

}  // namespace fabrisim
