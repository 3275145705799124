#pragma once

#include "models/context.hpp"
#include "models/fabric/counters.hpp"
#include "sim/statistics/timeline.hpp"

namespace fabrisim {

/// Keeps for each link, of all jobs together: the most bytes that waited for it, how long it lacked credits, and when
/// it sent and stalled. It also adds the packets' bytes, waits and stalls to the machine's timeline.
///
/// Each call would miss the cache, so it only notes what happened, and enters many notes at a time.
class LinkObserver final : public PacketObserver {
 public:
  LinkObserver(const Context& context, Timeline& timeline);

  void on_enqueue(PortId port, Bytes bytes) override { note({port, Note::Kind::queue, bytes}); }
  void on_dequeue(PortId port, Bytes bytes) override { note({port, Note::Kind::queue, Bytes() - bytes}); }
  void on_stall(PortId port) override { note({port, Note::Kind::stall, Bytes(), engine_.now()}); }
  void on_forward(PortId input, const Packet& packet, Time ready) override;
  void on_transmit(PortId port, const Packet& packet, Time end) override;

  /// Brings the timeline up to date.
  void enter_notes();
  /// Counts a share of `counters` as if the links had carried it evenly in a span that was not simulated.
  void fill_in(Time from, Time to, const NetworkCounters& counters, double share);
  void count_into(NetworkCounters& counters);

 private:
  static constexpr std::uint32_t none = ~std::uint32_t{0};

  struct Link {
    PortId port = 0;
    LinkClass link_class = host_links;
    /// In `stalls_`, from its first stall on.
    std::uint32_t stall_series = none;
    Bytes queued{};
    Bytes peak{};
    Bytes sent{};
    Time stalled{};
    Time stalled_since = time_limit;
  };

  struct Note {
    enum class Kind : std::uint8_t { queue, stall, transmission };
    /// Its port, until it is entered.
    std::uint32_t link = 0;
    Kind kind = Kind::queue;
    Bytes bytes;
    Time start{};
    Time end{};
  };

  void note(const Note& what) {
    prefetch(numbers_[what.link]);
    notes_[noted_++] = what;
    if (noted_ == notes_.size()) enter_notes();
  }
  /// Adds the link if it is new.
  std::uint32_t number_of(PortId port);
  std::size_t stall_series_of(Link& link);
  void enter_transmission(const Note& sent);

  const Machine& machine_;
  const Engine& engine_;
  Timeline& timeline_;
  /// Those that were used. A link's number is its place here, and its series in `sending_`.
  std::vector<Link, PageAllocator<Link>> links_;
  std::vector<std::uint32_t> numbers_;  // by port
  /// Only the end shows which links lead, so these hold all.
  NarrowTimeline sending_;
  NarrowTimeline stalls_;
  std::array<Note, 256> notes_{};
  std::size_t noted_ = 0;
};

}  // namespace fabrisim
