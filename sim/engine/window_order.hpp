#pragma once

#include <vector>

#include "sim/engine/branchless.hpp"
#include "sim/engine/window_ring.hpp"

namespace fabrisim {

/// Sorts a window's events into a linked list for each unit, in the order of time and tie. Comparisons would mostly be
/// mispredicted branches, so one counting sort by coarse steps of time does nearly all of it. A unit's events that
/// share a step are sorted only when their turn comes.
class WindowOrder {
 public:
  /// A pointer within such a list, not a link of the network. It holds the kind of the event that it leads to, so that
  /// events can be grouped without reading them.
  class Link {
   public:
    /// The end of a chain.
    static constexpr std::size_t ended = 0;
    /// The event shares its step of time with the next, and they have yet to be put in order.
    static constexpr std::size_t unsorted = 1;
    static constexpr std::size_t first_kind = 2;

    Link() = default;
    Link(std::uint32_t node, std::size_t kind, std::size_t step = 0) : bits_(node | step << 32U | kind << 48U) {}

    [[nodiscard]] std::uint32_t node() const { return static_cast<std::uint32_t>(bits_); }
    [[nodiscard]] std::size_t kind() const { return bits_ >> 48U; }
    [[nodiscard]] bool is_end() const { return bits_ == 0; }
    /// To this event as `node`, if `next` follows it.
    [[nodiscard]] Link before(Link next, std::uint32_t node) const {
      const bool shares_step = static_cast<std::uint16_t>((bits_ ^ next.bits_) >> 32U) == 0;
      Link link;
      link.bits_ = (bits_ & step_bits) | node | either(shares_step, unsorted, kind()) << 48U;
      return link;
    }

   private:
    static constexpr std::uint64_t step_bits = std::uint64_t{0xffff} << 32U;

    std::uint64_t bits_ = 0;
  };

  /// Windows are 2 to the power of `shift` picoseconds long.
  WindowOrder(std::uint32_t units, int shift) : shift_(shift), firsts_(units) {}

  /// Returns the start of each chain.
  std::span<const Link> chain(const WindowRing& ring, std::int64_t window);
  [[nodiscard]] const Event* event_at(std::uint32_t node) const { return nodes_[node].event; }
  [[nodiscard]] Link after(std::uint32_t node) const { return nodes_[node].next; }
  /// For a link that is `unsorted`: sorts the events of its step. Returns the kind that the link has then.
  std::size_t sort_step(std::uint32_t node);
  /// The first event of a chain; null at its end.
  const Event* front(Link& link) {
    if (link.kind() == Link::unsorted) link = {link.node(), sort_step(link.node())};
    return link.is_end() ? nullptr : event_at(link.node());
  }
  /// Puts a further event in its place, unless that is far down the chain or the window has grown too much already.
  bool insert(Link& chain, const Event& event);
  void prefetch_unsorted(std::uint32_t node) const {
    prefetch_line(event_at(node));
    prefetch_line(event_at(after(node).node()));
  }
  void append_chain(Link link, std::vector<const Event*>& events);

 private:
  struct Node {
    const Event* event = nullptr;
    Link next;
  };

  void sort_by_step(const WindowRing& ring, std::int64_t window);

  template <class Note>
  void link_nodes(Note note);

  int shift_;
  std::vector<std::uint32_t> places_;  // by step
  std::vector<Node> nodes_;
  std::uint32_t used_ = 0;
  std::vector<Event> inserted_;  // never grows within a window
  std::vector<Link> firsts_;     // by unit
  std::vector<Link> starts_;
  std::vector<const Event*> same_step_;
};

/// By unit, time and tie. Quick for a few events.
void sort_events(std::span<const Event*> events);

}  // namespace fabrisim
