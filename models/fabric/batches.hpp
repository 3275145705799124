#pragma once

#include <array>

#include "models/fabric/nics.hpp"
#include "models/fabric/switches.hpp"

namespace fabrisim {

/// Makes the fabric quick on large runs, and models nothing: without it, every result is the same.
///
/// The engine hands out batches of independent events. This class takes the models' own steps for all events of a batch
/// before the next step, prefetches what that next step will read, and groups events that will take the same branches.
/// All of the fabric's prefetching is here, which is why the models have it as a friend.
class FabricBatches : public Pinned {
 public:
  /// Gives the engine its batch handlers and prefetchers. `control` may be null.
  FabricBatches(const Context& context, Links& links, Switches& switches, Nics& nics, EndpointControl* control);

  /// For the transport's prefetcher of the NICs' wake events. Returns the handles of the messages whose departure
  /// these will report, and of those whose last packet they will send.
  Groups<Slot, 2> prefetch_nic_wakes(Events batch) const;  // NOLINT(modernize-use-nodiscard): it also prefetches
  /// For the transport, before it gives a NIC an ordered message.
  void prefetch_injection(NicId from, NicId to) const;

 private:
  struct Arrival {
    const Event* event;
    Switches::Hop hop;
  };
  using Routed = Groups<Arrival, 1>;

  void add_hints(LinkEvents events, PortId first_port, std::uint32_t channels);
  void on_switch_arrivals(Events batch);
  void route_all(Events batch, Routed& routed);
  void on_switch_credits(Events batch);
  void on_switch_wakes(Events batch);
  /// For events after which a switch's output may send. Groups them by the way that this will take.
  Groups<const Event*, 5> prepare_outputs(Events events) const;
  void on_nic_credits(Events batch);

  void prefetch_channel(PortId port, std::uint32_t index) const;
  void prefetch_nic(NicId nic) const;
  void prefetch_candidates(SwitchId here, const Candidates& candidates) const;
  void prefetch_queues(Events events) const;
  void prefetch_ends(const FairQueue& queue) const;
  void prefetch_newest(const Arrival& arrival) const;
  void prefetch_windows(Events acknowledgements) const;

  const Wiring& wiring_;
  Engine& engine_;
  Links& links_;
  Switches& switches_;
  Nics& nics_;
  const EndpointControl* control_;
  bool has_feedback_;
  /// The machine's state is far beyond any cache, so even a second pass over a batch pays.
  bool is_large_;
  std::array<Candidates, most_in_batch> candidates_;
};

}  // namespace fabrisim
