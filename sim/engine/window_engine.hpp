#pragma once

#include <queue>

#include "sim/containers/pool.hpp"
#include "sim/engine/batches.hpp"
#include "sim/engine/engine.hpp"
#include "sim/engine/window_order.hpp"

namespace fabrisim {

enum class UnitOrder : std::uint8_t { forward, reversed };

/// What a partition tells the others after a window, so that all agree on the next one and on when to stop.
struct PartitionStatus {
  /// The first window for which it has an event, or has sent one.
  std::int64_t next_window = WindowRing::never;
  std::uint64_t events = 0;
  std::int64_t holds = 0;
  std::optional<Time> last_release{};
  std::int64_t checkpoint = WindowRing::never;

  void merge(const PartitionStatus& other) {
    next_window = std::min(next_window, other.next_window);
    events += other.events;
    holds += other.holds;
    last_release = std::max(last_release, other.last_release);
    checkpoint = std::min(checkpoint, other.checkpoint);
  }
};

/// The engine that runs use: conservative, with synchronous time windows as in YAWNS (Nicol, 1993).
///
/// Time is cut into windows no longer than the lookahead, so within a window no unit can affect another, and each runs
/// its own events in order. The order of units within a window changes no result; tests reverse it to show that. Large
/// windows run in `Batches`. Cost follows the events: idle units and idle time are free. A short lookahead leaves few
/// events in a window, and then neither batches nor threads gain anything.
class WindowEngine final : public Engine {
 public:
  explicit WindowEngine(EngineShape shape, UnitOrder order = UnitOrder::forward);

  /// For a run of one partition.
  bool advance(std::uint64_t events) override;

  // For a run of several, whose driver takes all partitions through the same windows.
  /// Returns the buffers that were filled since the last call, by partition. They stay valid until the next call.
  std::span<const ExchangeBuffer> seal_buffers();
  [[nodiscard]] bool has_sent() const { return has_sent_; }
  /// Accepts what another partition sent in the last window.
  void take(const ExchangeBuffer& buffer);
  /// Returns how many events the window held.
  std::size_t run_window(std::int64_t window);
  [[nodiscard]] PartitionStatus status();
  [[nodiscard]] bool is_past_stop(std::int64_t window) const {
    return window == WindowRing::never || window > window_of(stop());
  }

 private:
  using Heap = std::priority_queue<Event, std::vector<Event>, RunsLater>;

  Event& outside_ring(Time time, UnitId unit) override;
  ExchangeBuffer& buffer_for(UnitId unit, Time due) override;
  void settle_distant();
  std::int64_t next_window();
  /// Runs the present unit's events to itself: all of them, or those that come before its next event.
  void run_own(const Event* before);
  void run_singly(Events events);
  /// Leaves in `singles_` what is not worth a batch.
  void run_batches(std::int64_t window);
  /// After a batch: events that units posted to themselves join their chains. Where one cannot, its unit goes on alone.
  void catch_up_with_own();

  UnitOrder order_;
  bool has_own_ = false;
  /// The events beyond the ring. Their heap holds only windows and slots, since a window is sorted when it runs.
  std::priority_queue<std::pair<std::int64_t, Slot>, std::vector<std::pair<std::int64_t, Slot>>, std::greater<>>
      distant_;
  Pool<Event> distant_events_;
  Heap own_;  // from the running unit to itself, within this window
  std::vector<Event> staged_distant_;
  std::vector<Event> staged_own_;
  std::vector<Event> own_of_batch_;
  WindowOrder sorter_;
  Batches batches_{sorter_};
  std::vector<const Event*> singles_;
  std::vector<ExchangeBuffer> buffers_;
  std::vector<ExchangeBuffer> sealed_;
  std::int64_t first_window_sent_ = WindowRing::never;
  bool has_sent_ = false;
  bool buffers_are_stale_ = false;
};

inline std::unique_ptr<Engine> make_window_engine(EngineShape shape) { return std::make_unique<WindowEngine>(shape); }

}  // namespace fabrisim
