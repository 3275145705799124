#pragma once

#include <algorithm>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "sim/containers/pool.hpp"
#include "sim/engine/event.hpp"
#include "sim/engine/serialization.hpp"
#include "sim/engine/window_ring.hpp"
#include "sim/pinned.hpp"

namespace fabrisim {

/// A run may be split into parts, each with an engine and models of its own for some of the units.
using PartitionId = std::uint16_t;

struct EngineShape {
  std::uint32_t units = 0;
  /// No event from one unit to another takes less.
  Time lookahead;
  PartitionId parts = 1;
  PartitionId part = 0;
  /// By unit; empty if there is one part.
  std::span<const PartitionId> owners{};
};

/// What one part sends another in a window.
struct Mailbag {
  std::vector<Event> events;
  std::string letters;

  [[nodiscard]] bool empty() const { return events.empty() && letters.empty(); }
};

/// Names a reader of letters.
enum class LetterKind : std::uint8_t {};

/// Runs each unit's events in the order of (time, tie). How it interleaves different units is its own affair.
class Engine : public Pinned {
 public:
  explicit Engine(EngineShape shape);

  /// Every part must add the same handlers and readers in the same order.
  template <auto Method, class Owner>
  EventKind add_handler(Owner* owner) {
    const auto each = [this, owner](Events batch) {
      for (const Event* const event : batch) (owner->*Method)(turn_to(*event));
    };
    return add({owner, [](void* self, const Event& event) { (static_cast<Owner*>(self)->*Method)(event); }, each});
  }

  /// `Method` does to a batch what the kind's handler does to each of its events. It calls `turn_to` before each step.
  template <auto Method, class Owner>
  void add_batch_handler(EventKind kind, Owner* owner) {
    handlers_[static_cast<std::size_t>(kind)].run_batch = [owner](Events batch) { (owner->*Method)(batch); };
  }
  /// Makes an event the one that is being handled.
  const Event& turn_to(const Event& event) {
    now_ = event.time;
    unit_ = event.unit;
    return event;
  }

  /// `Method` sees each batch of that kind before it runs. It starts to bring their state into the cache, and changes
  /// nothing.
  template <auto Method, class Owner>
  void add_warmer(EventKind kind, const Owner* owner) {
    handlers_[static_cast<std::size_t>(kind)].warm = [owner](Events batch) { (owner->*Method)(batch); };
  }

  /// For windows too small for batches: where an event of this kind finds its state, by its tie's port.
  struct ByPort {
    const void* first = nullptr;
    std::size_t stride = 0;
  };
  void add_hints(EventKind kind, std::array<ByPort, 2> hints) {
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

  template <class Letter>
  LetterKind add_reader(std::function<void(Letter)> reader) {
    readers_.emplace_back([read = std::move(reader)](std::string_view& bytes) { read(unpack<Letter>(bytes)); });
    return static_cast<LetterKind>(readers_.size() - 1);
  }

  /// Hands any value to the part that holds `unit`, within a lookahead and in the order of mailing. A letter takes no
  /// simulated time, so the unit must not see it before an event that is due no sooner than `due`.
  template <class Letter>
  void mail(UnitId unit, LetterKind kind, Letter letter, Time due = time_limit) {
    std::string own;
    std::string& letters = owns(unit) ? own : bag_for(unit, due).letters;
    pack_onto(letters, kind);
    pack_onto(letters, letter);
    read(own);
  }

  /// Runs about `events` events, and at least one. Returns false once none is left.
  virtual bool advance(std::uint64_t events) = 0;
  void run() { advance(std::numeric_limits<std::uint64_t>::max()); }

  /// Events at or after `time` never run. From a handler, `time` must be at least a lookahead away.
  void stop_at(Time time) { stop_ = std::min(stop_, time); }
  /// The run stops a lookahead after the last of all parts' holds is released.
  void hold() { ++holds_; }
  void release();

  /// The time of the event being handled.
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] Time lookahead() const { return shape_.lookahead; }
  [[nodiscard]] PartitionId parts() const { return shape_.parts; }
  [[nodiscard]] bool owns(UnitId unit) const { return shape_.parts == 1 || shape_.owners[unit] == shape_.part; }

 protected:
  void dispatch(const Event& event) {
    const Handler& handler = handlers_[event.tie.kind()];
    handler.call(handler.owner, turn_to(event));
  }
  void dispatch(Events batch) {
    const Handler& handler = handlers_[batch.front()->tie.kind()];
    for (const Event* const event : batch) prefetch(*event);
    if (handler.warm) handler.warm(batch);
    handler.run_batch(batch);
  }
  void follow_hints(const Event& event) const {
    for (const ByPort hint : handlers_[event.tie.kind()].hints)
      prefetch_line(static_cast<const char*>(hint.first) + hint.stride * event.tie.port());
  }
  void read(std::string_view letters);
  virtual Event& outside_ring(Time time, UnitId unit) = 0;
  /// For a unit of another part.
  virtual Mailbag& bag_for(UnitId unit, Time due) = 0;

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
    std::function<void(Events)> warm{};
    std::array<ByPort, 2> hints{};
  };

  /// Throws InputError once every EventKind is taken.
  EventKind add(Handler handler);

  EngineShape shape_;
  int shift_;  // windows are a power of two long, which spares a division for each event
  Time now_;
  UnitId unit_ = 0;
  Time stop_{std::numeric_limits<std::int64_t>::max()};
  std::vector<Handler> handlers_;
  std::vector<std::function<void(std::string_view&)>> readers_;
  std::int64_t holds_ = 0;
  std::optional<Time> last_release_;
};

using EngineFactory = std::function<std::unique_ptr<Engine>(EngineShape)>;

}  // namespace fabrisim
