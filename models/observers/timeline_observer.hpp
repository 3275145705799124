#pragma once

#include "models/context.hpp"
#include "models/observers/timeline_series.hpp"
#include "sim/statistics/timeline.hpp"

namespace fabrisim {

/// Adds to the machine's timeline how long ranks computed and worked in the library, and in the models without packets
/// the bytes that each class of link carried.
class TimelineObserver final : public Observer {
 public:
  TimelineObserver(const Context& context, Timeline& timeline)
      : machine_(context.machine), engine_(context.engine), timeline_(timeline) {}

  void on_whole_message(PortId link, Bytes bytes) override;
  void on_compute(RankId rank, Time end) override;
  void on_library_work(RankId rank, Time start) override;
  void on_compute_delayed(RankId rank, Time start, Time end) override;

 private:
  const Machine& machine_;
  const Engine& engine_;
  Timeline& timeline_;
};

}  // namespace fabrisim
