#include "protocols/collectives/selection.hpp"

#include <algorithm>
#include <cmath>

#include "protocols/collectives/between_groups.hpp"
#include "protocols/collectives/node_map.hpp"
#include "protocols/collectives/subgroup.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

bool is_for_han(const Rule& rule) { return rule.algorithm().make == through_han; }

}  // namespace

bool can_serve(const NamedAlgorithm& algorithm, const CollectiveCall& call) {
  const NodeMap* const map = call.nodes;
  const bool has_levels = map != nullptr && map->nodes() > 1 && map->nodes() < call.size;
  switch (algorithm.needs) {
    case Needs::nothing: return true;
    case Needs::nodes: return map != nullptr;
    case Needs::box: return map != nullptr && !map->box.lengths.empty();
    case Needs::levels: return has_levels;
    case Needs::levels_in_blocks: return has_levels && map->in_blocks;
    case Needs::balanced_levels: return has_levels && map->is_balanced();
    case Needs::shared_nodes: return map != nullptr && map->nodes() < call.size && !call.buffer.on_gpu;
    case Needs::switches: return map != nullptr && map->nodes() > 1 && call.may_offload && !call.user_operator;
  }
  return false;
}

CollectiveSelection CollectiveSelection::read(Settings& settings, std::uint32_t offloaded, Bytes largest) {
  CollectiveSelection selection;
  selection.offloaded_ = offloaded;
  selection.largest_offloaded_ = largest;
  for (std::size_t kind = 0; kind < collective_names.size(); ++kind) {
    const Parameter forced{fmt::format("mpi.collectives.{}", collective_names[kind]), "", "forces an algorithm"};
    const Parameter table{fmt::format("mpi.rules.{}", collective_names[kind]), "", "a list of ALGORITHM if CONDITION"};
    const Parameter first{fmt::format("mpi.first_rules.{}", collective_names[kind]), "",
                          "such a list, before that one"};
    for (const Parameter& key : {forced, first, table}) {
      for (const std::string& text : settings.has(key) ? settings.texts(key) : std::vector<std::string>()) {
        settings.about(key.key, [&] { selection.rules_[kind].emplace_back(static_cast<Collective>(kind), text); });
      }
    }
    const Parameter handovers{fmt::format("mpi.handovers.{}", collective_names[kind]), "",
                              "a list of ALGORITHM to ALGORITHM if CONDITION"};
    for (const std::string& text : settings.has(handovers) ? settings.texts(handovers) : std::vector<std::string>()) {
      settings.about(handovers.key, [&] {
        selection.handovers_[kind].push_back(Handover::parse(static_cast<Collective>(kind), text));
      });
    }
    selection.forced_[kind] = settings.has(forced) && !selection.rules_[kind].empty();
    if (selection.forced_[kind] && offloaded == 0 && selection.rules_[kind][0].algorithm().needs == Needs::switches) {
      settings.refuse(forced.key, "this machine's switches cannot reduce; set offload.kind=switch");
    }
  }
  const auto bandwidth = [&](const Parameter& key) {
    return settings.has(key) ? std::optional(settings.bandwidth(key)) : std::nullopt;
  };
  if (const Parameter key{"mpi.radix", "", "of k-nomial trees; by default 4"}; settings.has(key))
    selection.radix_ = settings.count(key, {2, 1024});
  if (const Parameter key{"mpi.segment", "", "of pipelined algorithms; by default 64 KiB"}; settings.has(key))
    selection.segment_ = settings.bytes(key, {Bytes(1), size_limit});
  if (const Parameter key{"mpi.rings", "", "that `multi-ring` runs at once; by default 4"}; settings.has(key))
    selection.rings_ = settings.count(key, {1, 64});
  selection.reduce_bandwidth_ = bandwidth({"mpi.reduction.bandwidth", "", "of reducing received data on the host"});
  selection.user_reduce_bandwidth_ = bandwidth({"mpi.reduction.user_bandwidth", "", "the same with a user's operator"});
  const Parameter share{"mpi.reduction.wire_share", "", "of a reduction's bytes that go on the wire"};
  if (settings.has(share)) selection.wire_share_ = settings.number(share, {1e-6, 16});
  selection.compression_bandwidth_ =
      bandwidth({"mpi.reduction.compression_bandwidth", "", "of converting them, at each end"});
  selection.read_components(settings);
  return selection;
}

void CollectiveSelection::read_components(Settings& settings) {
  constexpr double priority_of_tuned = 30;
  const Parameter priority{"mpi.han_priority", "", "up to 30, the rules for Open MPI's `han` are not used"};
  if (settings.has(priority) && settings.number(priority, {-1e9, 1e9}) <= priority_of_tuned) {
    for (std::size_t kind = 0; kind < rules_.size(); ++kind) {
      const std::string key = fmt::format("mpi.rules.{}", collective_names[kind]);
      if (std::any_of(rules_[kind].begin() + (forced_[kind] ? 1 : 0), rules_[kind].end(), is_for_han) &&
          settings.values().at(key).source > settings.values().at(priority.key).source)
        settings.warn(fmt::format("{}: the rules for han have no effect, because {} is at most 30",
                                  settings.values().at(key).place, priority.key));
    }
    set_han_aside();
  }
  const Parameter components{"mpi.components", "", "Open MPI's for collectives; after ^, those that it leaves out"};
  const std::string list = settings.has(components) ? join(settings.texts(components), ",") : "";
  const auto names = split(list, "^,");
  const auto is_used = [&](std::string_view name) {
    return names.empty() || (std::find(names.begin(), names.end(), name) == names.end()) == trim(list).starts_with('^');
  };
  if (!is_used("han")) set_han_aside();
  if (!is_used("tuned")) settings.refuse(components.key, "Open MPI is modelled only with the component `tuned`");
}

void CollectiveSelection::set_han_aside() {
  for (std::size_t kind = 0; kind < rules_.size(); ++kind) {
    std::vector<Rule>& rules = rules_[kind];
    rules.erase(std::remove_if(rules.begin() + (forced_[kind] ? 1 : 0), rules.end(), is_for_han), rules.end());
  }
}

void CollectiveSelection::force(Collective kind, const std::string& text) {
  const auto index = static_cast<std::size_t>(kind);
  rules_[index].emplace(rules_[index].begin(), kind, text);
  forced_[index] = true;
}

void CollectiveSelection::add_tuning_rules(Collective kind, const std::vector<std::string>& texts) {
  std::vector<Rule>& rules = rules_[static_cast<std::size_t>(kind)];
  auto place = rules.begin() + (forced_[static_cast<std::size_t>(kind)] ? 1 : 0);
  while (tunes_within_levels_ && place != rules.end() && place->algorithm().goes_by_node()) ++place;
  for (const std::string& text : texts) place = rules.emplace(place, kind, text) + 1;
}

AlgorithmChoice CollectiveSelection::choice_for(const CollectiveCall& call) const {
  const auto kind = static_cast<std::size_t>(call.kind);
  const auto fits = [&](const Rule& rule) { return can_serve(rule.algorithm(), call) && rule.holds_for(call); };
  const auto first = std::find_if(rules_[kind].begin(), rules_[kind].end(), fits);
  if (first == rules_[kind].end()) return {&algorithms_for(call.kind).front()};
  AlgorithmChoice choice = first->choice();
  if (forced_[kind] && first == rules_[kind].begin()) return choice;
  for (const Handover& handover : handovers_[kind]) {
    if (handover.from == choice.algorithm && fits(handover.rule)) choice = handover.rule.choice();
  }
  return choice;
}

Schedule CollectiveSelection::schedule(const CollectiveCall& call) const {
  if (call.split != 0) return between_groups(call);
  if (call.kind != Collective::barrier && !has_sizes_by_pair(call.kind) && call.total().zero()) return {};
  const AlgorithmChoice choice = choice_for(call);
  if (choice.segment.zero() && choice.width == 0) return choice.algorithm->make(call);
  CollectiveCall with_options = call;
  with_options.segment = choice.segment;
  with_options.width = choice.width;
  return run_within(std::move(with_options), choice.algorithm->make, std::identity());
}

bool CollectiveSelection::passes_over_forced(const CollectiveCall& call) const {
  const auto kind = static_cast<std::size_t>(call.kind);
  return forced_[kind] && call.size > 1 && (call.split != 0 || !can_serve(rules_[kind].front().algorithm(), call));
}

bool CollectiveSelection::has_rule_for(Algorithm* algorithm) const {
  const auto names_it = [&](const Rule& rule) { return rule.algorithm().make == algorithm; };
  return std::any_of(rules_.begin(), rules_.end(),
                     [&](const auto& rules) { return std::any_of(rules.begin(), rules.end(), names_it); });
}

bool CollectiveSelection::ever_offloads() const { return has_rule_for(through_switches); }
bool CollectiveSelection::uses_han() const { return has_rule_for(through_han); }

Time CollectiveSelection::reduction_time(Bytes bytes, bool user_operator) const {
  const auto& bandwidth = user_operator && user_reduce_bandwidth_ ? user_reduce_bandwidth_ : reduce_bandwidth_;
  return bandwidth ? bytes / *bandwidth : Time();
}

Bytes CollectiveSelection::on_wire(Bytes bytes) const {
  return wire_share_ == 1 ? bytes : Bytes(std::llround(std::ceil(bytes.real() * wire_share_)));
}

Time CollectiveSelection::compression_time(Bytes bytes) const {
  return compression_bandwidth_ ? bytes / *compression_bandwidth_ : Time();
}

}  // namespace fabrisim
