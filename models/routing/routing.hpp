#pragma once

#include <vector>

#include "models/routing/packet.hpp"
#include "sim/engine.hpp"
#include "sim/random.hpp"

namespace fabrisim {

enum class Role : std::uint8_t {
  direct,
  /// A longer way, taken only when the direct ones are clearly worse.
  detour,
  /// Taken only if the next buffer has room to reserve, so that a packet never waits on it (Duato, 1993).
  if_room,
  /// Taken when nothing else can be.
  escape,
};

struct Candidate {
  /// Numbered within the switch.
  std::uint32_t port = 0;
  std::uint8_t channel = 0;
  Role role = Role::direct;
  /// Multiplies the port's load, where the candidates' paths differ in length.
  std::uint16_t weight = 1;
  /// Becomes the packet's `route`.
  std::uint32_t route = 0;
};
using Candidates = std::vector<Candidate>;

/// A packet at a switch that its destination does not hang off.
struct Crossing {
  const Packet& packet;
  SwitchId here;
  SwitchId target;
  Random& random;
};

/// Lists the ways on; the switch picks among them. Every way that it lists must be free of deadlock.
class Routing : public Pinned {
 public:
  [[nodiscard]] virtual std::uint32_t channels() const = 0;
  [[nodiscard]] virtual bool adapts() const = 0;
  /// Appends at least one candidate that is not `if_room`. On an idle fabric the first is as short as any. A packet
  /// that is not `adaptive` gets just one, which does not depend on the random stream.
  virtual void list(const Crossing& crossing, Candidates& candidates) const = 0;
};

}  // namespace fabrisim
