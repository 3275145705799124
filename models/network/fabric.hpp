#pragma once

#include "models/network/switches.hpp"
#include "models/node/nics.hpp"

namespace fabrisim {

/// The packet-level hardware of one run: links, switches and NICs.
class Fabric {
 public:
  Fabric(const Machine& machine, Engine& engine, std::uint64_t seed)
      : links_(machine, engine), switches_(machine, engine, links_, seed), nics_(machine, engine, links_) {}

  Nics& nics() { return nics_; }
  [[nodiscard]] const Nics& nics() const { return nics_; }
  [[nodiscard]] const Links& links() const { return links_; }
  [[nodiscard]] const Switches& switches() const { return switches_; }

 private:
  Links links_;
  Switches switches_;
  Nics nics_;
};

}  // namespace fabrisim
