#pragma once

#include "models/network/switches.hpp"
#include "models/node/nics.hpp"

namespace fabrisim {

/// The packet-level hardware of one run: links, switches and NICs.
class Fabric {
 public:
  Fabric(Stage& stage, std::uint64_t seed, const Sharing& sharing = {})
      : links_(stage, sharing),
        control_(stage.machine.congestion_control ? std::make_unique<CongestionControl>(
                                                        stage.machine, *stage.machine.congestion_control, stage.engine)
                                                  : nullptr),
        switches_(stage, links_, control_.get(), sharing, seed),
        nics_(stage, links_, control_.get()) {}

  Nics& nics() { return nics_; }
  [[nodiscard]] const Nics& nics() const { return nics_; }
  [[nodiscard]] const Links& links() const { return links_; }
  [[nodiscard]] const Switches& switches() const { return switches_; }

 private:
  Links links_;
  std::unique_ptr<CongestionControl> control_;
  Switches switches_;
  Nics nics_;
};

}  // namespace fabrisim
