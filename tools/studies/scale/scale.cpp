#include "mpi_replay/scaling/fit_model.hpp"
#include "mpi_replay/trace/prepared_trace.hpp"
#include "mpi_replay/workloads/generators.hpp"
#include "mpi_replay/workloads/model_file/model_file.hpp"
#include "sim/text.hpp"
#include "tools/studies/scale/model_check.hpp"

namespace fabrisim {
namespace {

std::unique_ptr<Workload> model_on(const std::string& file, std::uint32_t ranks) {
  Settings options = options_in(fmt::format(":ranks={}", ranks), 0);
  return model_file::load(file, "the model", "the model", options);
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

ScaledModel scale(const std::vector<std::shared_ptr<const Workload>>& traces, const MachineConfig& machine,
                  std::optional<bool> is_strong) {
  if (traces.empty() || traces.size() > 16) throw InputError("give 1 to 16 recordings, best three of different sizes");
  std::vector<const Workload*> sorted;
  for (const auto& trace : traces) require_scalable(*sorted.emplace_back(trace.get()));
  const auto ranks_of = [](const Workload* trace) { return trace->info().ranks; };
  std::ranges::stable_sort(sorted, {}, ranks_of);
  if (const auto twin = std::ranges::adjacent_find(sorted, {}, ranks_of); twin != sorted.end())
    throw InputError("{} and {} both have {} ranks; keep one", twin[0]->info().name, twin[1]->info().name,
                     ranks_of(*twin));

  const auto [file, findings, assumptions, unexplained, share] = scaling::fit_model(sorted, is_strong);
  ScaledModel model{file, findings, assumptions, unexplained, share};
  ModelChecker checker(machine);
  for (const Workload* const trace : sorted) {
    const auto owner = std::ranges::find(traces, trace, [](const auto& own) { return own.get(); });
    try {
      model.fits.push_back(checker.compare(*owner, model_on(file, ranks_of(trace))));
    } catch (const InputError& error) {
      // A small job may lack one of the model's roles.
      if (trace == sorted.back()) throw;
      model.warnings.push_back(fmt::format("The model does not run on {} ranks: {}.", ranks_of(trace), error.what()));
    }
  }
  checker.judge(model);
  if (sorted.size() < 3) return model;
  const std::uint32_t largest = ranks_of(sorted.back());
  try {
    const std::string blind = scaling::fit_model(std::span(sorted).first(sorted.size() - 1), is_strong).file;
    const WorkTotals& recorded = model.fits.back().recorded;
    model.held_out = {largest, recorded, checker.totals_of(model_on(blind, largest), recorded.time_s > 0)};
  } catch (const InputError& error) {
    model.assumptions.push_back(
        fmt::format("A model of the smaller recordings does not run on {} ranks: {}.", largest, error.what()));
  }
  return model;
}

}  // namespace fabrisim
