#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "models/routing/packet.hpp"
#include "sim/pinned.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {

/// When a switch may take a candidate.
enum class Role : std::uint8_t {
  /// A shortest way, or as good as one.
  direct,
  /// A longer way, taken only when the direct ones are clearly worse.
  detour,
  /// Taken only if the next buffer has room to reserve, so that a packet never waits on it (Duato, 1993).
  if_room,
  /// Taken when nothing else can be.
  escape,
};

/// One way by which a packet may leave a switch.
struct Candidate {
  /// The output port, numbered within the switch.
  std::uint32_t port = 0;
  /// The virtual channel on that link, below `RoutingTraits::channels`.
  std::uint8_t channel = 0;
  Role role = Role::direct;
  /// Multiplies the port's load, where the candidates' paths differ in length.
  std::uint16_t weight = 1;
  /// Becomes the packet's `route`: whatever the algorithm wants to remember at the next switch.
  std::uint32_t route = 0;
  /// An output of the next switch whose backlog should count too; see `RoutingTraits::uses_feedback`.
  PortId beyond = no_port;
};
/// A vector that is quick to append to, since every hop fills one.
class Candidates {
 public:
  void clear() { size_ = 0; }
  /// Appends a way for each of `count` neighbouring ports, from that of `first` on.
  [[gnu::always_inline]] void add(Candidate first, std::uint32_t count = 1) {
    if (size_ + count > room_) grow(size_ + count);
    Candidate* const added = all_.data() + std::exchange(size_, size_ + count);
    for (std::uint32_t i = 0; i < count; ++i)
      added[i] = {first.port + i, first.channel, first.role, first.weight, first.route, first.beyond};
  }
  void truncate(std::size_t size) { size_ = size; }
  template <class Test>
  void erase_if(Test test) {
    size_ = static_cast<std::size_t>(std::remove_if(all_.data(), all_.data() + size_, test) - all_.data());
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] const Candidate* begin() const { return all_.data(); }
  [[nodiscard]] const Candidate* end() const { return all_.data() + size_; }
  [[nodiscard]] const Candidate& front() const { return all_.front(); }
  Candidate& back() { return all_[size_ - 1]; }
  Candidate& operator[](std::size_t index) { return all_[index]; }
  const Candidate& operator[](std::size_t index) const { return all_[index]; }

 private:
  [[gnu::noinline]] void grow(std::size_t size) { all_.resize(room_ = 2 * size); }

  std::vector<Candidate> all_;
  std::size_t size_ = 0;
  std::size_t room_ = 0;
};

/// What a routing algorithm is asked about: a packet at the switch `here`, whose destination NIC is cabled to another
/// switch, `target`. The last hop, from `target` to the NIC, needs no routing.
struct Crossing {
  const Packet& packet;
  SwitchId here;
  SwitchId target;
  /// This switch's own stream. No other source of chance may be used.
  Random& random;
  /// The port that it came in by, numbered within the switch, and its channel within its traffic class.
  std::uint32_t input = 0;
  std::uint32_t channel = 0;

  /// Below `count`: at random for an adaptive packet, else the same for every packet between its two NICs that has
  /// its entropy.
  [[nodiscard]] std::uint32_t pick(std::size_t count) const {
    const std::uint64_t bits = packet.adaptive ? random.bits()
                                               : hash_of(packet.source, packet.destination,
                                                         here + (std::uint64_t{packet.transport().entropy} << 32U));
    return pick_below(bits, static_cast<std::uint32_t>(count));
  }
};

/// What the switches have to know of a routing algorithm.
struct RoutingTraits {
  /// The virtual channels that it needs to be free of deadlock.
  std::uint32_t channels = 1;
  /// It lists several candidates for an `adaptive` packet.
  bool adapts = false;
  /// It lists candidates in the role `detour`.
  bool detours = false;
  /// It lists `if_room` candidates, so a flow cannot be held to one path.
  bool reserves = false;
  /// Virtual channel 0 obeys the bubble rule, and channel 1 is the queue for entering it.
  bool bubble = false;
  /// It names a candidate's `beyond`, so switches send congestion feedback upstream with their credits.
  bool uses_feedback = false;
  /// Its routes are all shortest paths, and a failure further on leaves most of them useless, as in a tree. Routing
  /// around failed links then drops a candidate that no longer leads nearer.
  bool looks_ahead = false;
};

/// A routing algorithm: the routing function, which lists the ways that a packet may take from a switch. The switch's
/// selection function then picks the least loaded. Every way that it lists must be free of deadlock. All partitions
/// share one object, from several threads, so its state for a packet goes in the packet's `route`.
class Routing : public Pinned {
 public:
  [[nodiscard]] virtual RoutingTraits traits() const = 0;
  /// With `uses_feedback`: whether it ever names this output as a candidate's `beyond`. Feedback on others is not sent.
  [[nodiscard]] virtual bool watches(PortId /*output*/) const { return true; }
  /// Appends at least one candidate that is not `if_room`. On an idle fabric the first is as short as any. A packet
  /// that is not `adaptive` gets just one, which does not depend on the random stream.
  virtual void list(const Crossing& crossing, Candidates& candidates) const = 0;
};

}  // namespace fabrisim
