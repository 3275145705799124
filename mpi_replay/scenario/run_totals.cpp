#include "mpi_replay/scenario/run_totals.hpp"

#include "sim/error.hpp"

namespace fabrisim {

void RunTotals::add(const RunTotals& other, std::int64_t times) {
  network.add(other.network, times);
  trains.merge(other.trains, times);
  job.messages.merge(other.job.messages, times);
  add_call_times(job.calls, other.job.calls, times);
  job.p2p = {job.p2p.messages + other.job.p2p.messages * times, job.p2p.bytes + other.job.p2p.bytes * times};
  job.times.resize(std::max(job.times.size(), other.job.times.size()));
  job.loads.resize(job.times.size());
  for (std::size_t rank = 0; rank < other.job.times.size(); ++rank) {
    job.times[rank].compute += other.job.times[rank].compute * times;
    job.times[rank].recorded += other.job.times[rank].recorded * times;
    job.loads[rank].busy += other.job.loads[rank].busy * times;
  }
  series.resize(std::max(series.size(), other.series.size()));
  for (std::size_t i = 0; i < other.series.size(); ++i) series[i] += other.series[i] * static_cast<double>(times);
}

void RunTotals::require_countable(std::int64_t times) const {
  double in_all = 0;
  for (const Bytes bytes : network.link_bytes) in_all += bytes.real();
  for (const Traffic& pair : job.messages.traffic) in_all += pair.bytes.real();
  if (std::max(in_all, job.p2p.bytes.real()) * static_cast<double>(times) > 0x1p62)
    throw InputError("the run moves more than the limit of 4 EiB; give it fewer iterations");
}

}  // namespace fabrisim
