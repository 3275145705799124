#pragma once

#include "models/network/fair_queues.hpp"
#include "models/network/links.hpp"
#include "models/network/route_policy.hpp"

namespace fabrisim {

/// Every switch of the machine: virtual cut-through, lossless, with a finite buffer for each input and channel.
/// A packet is routed as its head arrives, and then waits at its output, where channels and inputs take turns.
/// The crossbar is never the bottleneck, and a blocked packet holds up others only by filling their buffer.
class Switches : public Pinned {
 public:
  Switches(const Machine& machine, Engine& engine, Links& links, std::uint64_t seed);

  [[nodiscard]] std::int64_t crossings() const { return crossings_; }

 private:
  struct Exit {
    SwitchId owner;
    PortId port;
  };
  struct Hop {
    PortId port;
    std::uint8_t channel;
  };

  void on_credit(const Event& event);
  void on_wake(const Event& event);
  void on_arrival(const Event& event);
  Hop route(SwitchId here, Packet& packet);
  void serve(Output& output, SwitchId here);
  void forward(Output& output, std::uint8_t channel, Buffered item);

  const Wiring& wiring_;
  const Routing& routing_;
  Engine& engine_;
  Links& links_;
  RoutePolicy policy_;
  EventKind wake_{};
  std::vector<Exit> exits_;  // by NIC
  std::vector<Random> random_;
  FairQueues queues_;
  Candidates candidates_;
  std::int64_t crossings_ = 0;
};

}  // namespace fabrisim
