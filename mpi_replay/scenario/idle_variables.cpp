#include "mpi_replay/scenario/idle_variables.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace fabrisim {
namespace {

struct Need {
  std::string_view name;
  std::string_view lack;
  bool (*is_met)(const Scenario&, const Result&);
};

constexpr auto needs = std::to_array<Need>({
    {"remote", "no message left its node",
     [](const Scenario&, const Result& result) { return result.messages_between_nodes() > 0; }},
    {"local", "no message stayed within a node",
     [](const Scenario&, const Result& result) { return result.total_messages() > result.messages_between_nodes(); }},
    {"rendezvous", "no message took the rendezvous protocol",
     [](const Scenario&, const Result& result) {
       return result.messages.by_protocol[static_cast<std::size_t>(Protocol::rendezvous)] > 0;
     }},
    {"beyond-eager", "no message was larger than the eager limit",
     [](const Scenario&, const Result& result) {
       return result.messages.by_protocol[static_cast<std::size_t>(Protocol::segmented)] +
                  result.messages.by_protocol[static_cast<std::size_t>(Protocol::rendezvous)] >
              0;
     }},
    {"placement", "the job has one node, or one rank on each",
     [](const Scenario& scenario, const Result&) {
       std::set<NodeId> nodes;
       for (const RankSlot slot : scenario.placement) nodes.insert(slot.node);
       return scenario.library.placement == "file" || (nodes.size() > 1 && nodes.size() < scenario.placement.size());
     }},
    {"ipc", "IPC is off", [](const Scenario& scenario, const Result&) { return scenario.library.gpu.ipc; }},
    {"fewer-nics", "it leaves out none of a node's NICs",
     [](const Scenario& scenario, const Result&) {
       return scenario.library.nics.usable.size() < scenario.machine.wiring().nics_of(scenario.placement[0].node);
     }},
    {"retries", "no receiver ran out of buffers",
     [](const Scenario&, const Result& result) { return result.messages.retries > 0; }},
    {"gpu", "no buffer was on a GPU (see --buffers)",
     [](const Scenario& scenario, const Result&) {
       return scenario.buffers == Buffers::gpu || scenario.workload.info().needs_gpus;
     }},
    {"nics", "the job's nodes have one NIC each",
     [](const Scenario& scenario, const Result&) {
       return std::any_of(scenario.placement.begin(), scenario.placement.end(),
                          [&](RankSlot slot) { return scenario.machine.wiring().nics_of(slot.node) > 1; });
     }},
});

}  // namespace

void IdleVariables::observe(const Scenario& scenario, const Result& result) {
  for (const Need& need : needs) {
    if (need.is_met(scenario, result)) met_.insert(need.name);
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
