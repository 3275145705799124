#include "mpi_replay/scaling/census.hpp"
#include "mpi_replay/scaling/fit_model.hpp"
#include "mpi_replay/trace/prepared_trace.hpp"
#include "mpi_replay/workloads/generators.hpp"
#include "mpi_replay/workloads/model_file/model_file.hpp"
#include "sim/text.hpp"
#include "tools/api/run.hpp"

namespace fabrisim {
namespace {

WorkTotals totals_of(const Workload& workload) {
  WorkTotals totals;
  const std::unique_ptr<OperationStream> stream = workload.open();
  for (RankId rank = 0; rank < workload.info().ranks; stream->rewind(rank++)) {
    for (Operation operation; stream->next(rank, operation);) {
      const auto [seconds, flops] = scaling::work_of(operation);
      totals.compute_s += seconds + flops / usual_flops.per_s;
      const Communicator& members = workload.info().communicators[operation.communicator];
      const bool is_collective = operation.kind == OpKind::collective && members.size() > 1;
      if (!is_collective && !scaling::is_message(operation, rank)) continue;
      ++totals.messages;
      totals.bytes += is_collective ? stream->collective_call(operation, members).total().real() / members.size()
                                    : operation.bytes.real();
    }
  }
  return totals;
}

WorkTotals totals_of_model(const std::string& file, std::uint32_t ranks) {
  Settings options = options_in(fmt::format(":ranks={}", ranks), 0);
  return totals_of(*model_file::load(file, "the model", "the model", options));
}

void require_scalable(const Workload& trace) {
  const WorkloadInfo& info = trace.info();
  if (info.ranks < 2 || info.ranks > 4096)
    throw InputError("{}: `scale` takes recordings of 2 to 4,096 ranks, and this has {}", info.name,
                     with_commas(info.ranks));
  if (!info.disagreement.empty()) throw InputError("{}: {}", info.name, info.disagreement);
  if (info.format == "goal") throw InputError("{}: a GOAL schedule has no order of calls to find loops in", info.name);
  const auto* const prepared = dynamic_cast<const PreparedTrace*>(&trace);
  for (RankId rank = 0; prepared != nullptr && rank < info.ranks; ++rank) {
    if (prepared->store().count(rank) > 10'000'000)
      throw InputError("{}: rank {} is past the limit of 10 million operations; record fewer iterations, or use --to",
                       info.name, rank);
  }
}

}  // namespace

ScaledModel scale(const std::vector<std::shared_ptr<const Workload>>& traces, bool weak) {
  if (traces.empty() || traces.size() > 16) throw InputError("give 1 to 16 recordings, best three of different sizes");
  if (weak && traces.size() > 1)
    throw InputError("--weak is for a single recording; several show by themselves how the program scales");
  std::vector<const Workload*> sorted;
  for (const auto& trace : traces) require_scalable(*sorted.emplace_back(trace.get()));
  const auto ranks_of = [](const Workload* trace) { return trace->info().ranks; };
  std::ranges::stable_sort(sorted, {}, ranks_of);
  if (const auto twin = std::ranges::adjacent_find(sorted, {}, ranks_of); twin != sorted.end())
    throw InputError("{} and {} both have {} ranks; keep one", twin[0]->info().name, twin[1]->info().name,
                     ranks_of(*twin));

  const auto [file, findings, assumptions, unexplained, share] = scaling::fit_model(sorted, !weak);
  ScaledModel model{file, findings, assumptions, unexplained, share};
  for (const Workload* const trace : sorted) {
    try {
      model.fits.push_back({ranks_of(trace), totals_of(*trace), totals_of_model(file, ranks_of(trace))});
    } catch (const InputError&) {
      // A small job may lack one of the model's roles.
      if (trace == sorted.back()) throw;
    }
  }
  if (sorted.size() < 3) return model;
  const std::uint32_t largest = ranks_of(sorted.back());
  try {
    const std::string blind = scaling::fit_model(std::span(sorted).first(sorted.size() - 1), true).file;
    model.held_out = {largest, model.fits.back().recorded, totals_of_model(blind, largest)};
  } catch (const InputError& error) {
    model.assumptions.push_back(
        fmt::format("A model of the smaller recordings does not run on {} ranks: {}.", largest, error.what()));
  }
  return model;
}

}  // namespace fabrisim
