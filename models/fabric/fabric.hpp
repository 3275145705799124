#pragma once

#include "models/fabric/batches.hpp"
#include "models/fabric/switch_reductions.hpp"

namespace fabrisim {

/// The packet-level hardware of one partition: links, switches, NICs and congestion control.
class Fabric {
 public:
  Fabric(Context& context, std::uint64_t seed, const Sharing& sharing = {},
         std::int64_t longest_train = Trains::any_length)
      : links_(context, sharing),
        control_(
            context.machine.congestion_control.kind == CongestionControlSpec::Kind::endpoint
                ? std::make_unique<EndpointControl>(context.machine, context.machine.congestion_control, context.engine)
                : nullptr),
        trains_(context, context.machine.model == NetworkModel::hybrid && !sharing.neighbours ? longest_train : 1,
                control_ ? std::optional(control_->window()) : std::nullopt),
        switches_(context, links_, control_.get(), sharing, trains_, seed),
        nics_(context, links_, trains_, control_.get(), seed),
        batches_(context, links_, switches_, nics_, control_.get()) {
    if (context.machine.offload) reductions_.emplace(context, links_, switches_, nics_, trains_.limit());
  }

  Trains& trains() { return trains_; }
  [[nodiscard]] const Trains& trains() const { return trains_; }
  Nics& nics() { return nics_; }
  [[nodiscard]] const Nics& nics() const { return nics_; }
  [[nodiscard]] const Links& links() const { return links_; }
  [[nodiscard]] const Switches& switches() const { return switches_; }
  [[nodiscard]] const FabricBatches& batches() const { return batches_; }
  SwitchReductions* reductions() { return reductions_ ? &*reductions_ : nullptr; }

  void count_into(NetworkCounters& counters) const {
    links_.count_into(counters);
    counters.trimmed = switches_.trimmed();
    counters.retransmitted = nics_.retransmitted();
    counters.paused_ns = switches_.pauses() ? switches_.pauses()->paused_ns() : 0;
  }

 private:
  Links links_;
  std::unique_ptr<EndpointControl> control_;
  Trains trains_;
  Switches switches_;
  Nics nics_;
  FabricBatches batches_;
  std::optional<SwitchReductions> reductions_;
};

}  // namespace fabrisim
