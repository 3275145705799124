#pragma once

#include "models/context.hpp"
#include "sim/statistics/timeline.hpp"

namespace fabrisim {

/// Sums over the whole machine, in bins of time: how long ranks computed and worked in the library, how long packets
/// queued, and the bytes that each class of link carried. It writes the `Series` of a timeline, but for the stalls,
/// which `LinkObserver` adds.
class TimelineObserver final : public Observer {
 public:
  TimelineObserver(const Context& context, Timeline& timeline)
      : machine_(context.machine), engine_(context.engine), timeline_(timeline) {}

  void on_transmit(PortId link, const Packet& packet, Time end) override;
  void on_forward(PortId input, const Packet& packet, Time ready) override;
  void on_whole_message(PortId link, Bytes bytes) override { count_bytes(link, bytes); }
  void on_compute(RankId rank, Time end) override;
  void on_library_work(RankId rank, Time start) override;
  void on_compute_delayed(RankId rank, Time start, Time end) override;

 private:
  void count_bytes(PortId link, Bytes bytes);

  const Machine& machine_;
  const Engine& engine_;
  Timeline& timeline_;
};

}  // namespace fabrisim
