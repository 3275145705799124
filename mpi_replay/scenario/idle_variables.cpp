#include "mpi_replay/scenario/idle_variables.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fabrisim {
namespace {

struct Need {
  std::string_view name;
  std::string_view lack;
  bool (*is_met)(const PlacedScenario&, const Result&);
};

constexpr auto needs = std::to_array<Need>({
    {"remote", "no message left its node",
     [](const PlacedScenario&, const Result& result) { return result.messages_between_nodes() > 0; }},
    {"local", "no message stayed within a node",
     [](const PlacedScenario&, const Result& result) {
       return result.total_messages() > result.messages_between_nodes();
     }},
    {"rendezvous", "no message took the rendezvous protocol",
     [](const PlacedScenario&, const Result& result) {
       return result.messages.by_protocol[static_cast<std::size_t>(Protocol::rendezvous)] > 0;
     }},
    {"beyond-eager", "no message was larger than the eager limit",
     [](const PlacedScenario&, const Result& result) {
       return result.messages.by_protocol[static_cast<std::size_t>(Protocol::segmented)] +
                  result.messages.by_protocol[static_cast<std::size_t>(Protocol::rendezvous)] >
              0;
     }},
    {"placement", "the job has one node, or one rank on each",
     [](const PlacedScenario& placed, const Result&) {
       std::set<NodeId> nodes;
       for (const RankSlot slot : placed.placement()) nodes.insert(slot.node);
       return placed.library().placement == "file" || (nodes.size() > 1 && nodes.size() < placed.placement().size());
     }},
    {"ipc", "IPC is off", [](const PlacedScenario& placed, const Result&) { return placed.library().gpu.ipc; }},
    {"fewer-nics", "it leaves out none of a node's NICs",
     [](const PlacedScenario& placed, const Result&) {
       return placed.library().nics.usable.size() < placed.machine().wiring().nics_of(placed.placement()[0].node);
     }},
    {"retries", "no receiver ran out of buffers",
     [](const PlacedScenario&, const Result& result) { return result.messages.retries > 0; }},
    {"gpu", "no buffer was on a GPU (see --buffers)",
     [](const PlacedScenario& placed, const Result&) {
       return placed.scenario.buffers == Buffers::gpu || placed.workload().info().needs_gpus;
     }},
    {"nics", "the job's nodes have one NIC each",
     [](const PlacedScenario& placed, const Result&) {
       return std::any_of(placed.placement().begin(), placed.placement().end(),
                          [&](RankSlot slot) { return placed.machine().wiring().nics_of(slot.node) > 1; });
     }},
});

}  // namespace

void IdleVariables::observe(const Result& result) {
  for (const Need& need : needs) {
    if (need.is_met(*result.placed, result)) met_.insert(need.name);
  }
}

std::vector<std::string> IdleVariables::warnings(const System& system) const {
  std::vector<std::string> all;
  for (const UsedVariable& variable : system.variables) {
    const auto name = std::find_if(variable.needs.begin(), variable.needs.end(),
                                   [&](const std::string& need) { return !met_.contains(need); });
    if (name == variable.needs.end()) continue;
    const auto* const unmet =
        std::find_if(needs.begin(), needs.end(), [&](const Need& need) { return need.name == *name; });
    if (unmet != needs.end())
      all.push_back(fmt::format("{}: {} had no effect, because {}", variable.place, variable.name, unmet->lack));
  }
  return all;
}

}  // namespace fabrisim
