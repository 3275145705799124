#pragma once

#include "models/fabric/nics.hpp"
#include "models/fabric/switches.hpp"

namespace fabrisim {

/// The packet-level hardware of one run: links, switches and NICs.
class Fabric {
 public:
  Fabric(Context& context, std::uint64_t seed, const Sharing& sharing = {})
      : links_(context, sharing),
        control_(context.machine.congestion_control
                     ? std::make_unique<CongestionControl>(context.machine, *context.machine.congestion_control,
                                                           context.engine)
                     : nullptr),
        switches_(context, links_, control_.get(), sharing, seed),
        nics_(context, links_, control_.get()) {}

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
