#include "tools/studies/thresholds/ccl_knobs.hpp"

#include "protocols/ccl/profile.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

std::vector<std::string> counts_within(std::initializer_list<std::uint32_t> counts, std::uint32_t least,
                                       std::uint32_t most) {
  std::vector<std::string> words;
  for (const std::uint32_t count : counts) {
    if (count >= least && count <= most) words.push_back(std::to_string(count));
  }
  return words;
}

/// NCCL checks that LL128 is safe only while NCCL_PROTO is unset. Any list that leaves it in, even `^LL`, forces it on,
/// and it then corrupts data on some hardware. So each value excludes it, and none allows what the job had excluded.
std::vector<std::string> protocol_lists(const System& system) {
  const CclProfile& profile = *system.library.ccl;
  const auto allows = [&](CclProtocol protocol) {
    return std::ranges::all_of(profile.protocols_allowed,
                               [&](std::uint32_t bits) { return (bits >> static_cast<unsigned>(protocol) & 1U) != 0; });
  };
  const bool has_ll128 = profile.ll128 && allows(CclProtocol::ll128);
  std::vector<std::string> lists;
  if (!allows(CclProtocol::simple)) return lists;
  if (has_ll128 && allows(CclProtocol::ll)) lists.emplace_back("^LL128");
  if (has_ll128 || allows(CclProtocol::ll)) lists.emplace_back("Simple");
  return lists;
}

std::vector<std::string> fewer_channels(const System& system) {
  const CclProfile& profile = *system.library.ccl;
  return counts_within({16, 8, 4, 2, 1}, profile.least_channels, profile.most_channels - 1);
}

/// Older releases have at most 32.
std::vector<std::string> more_channels(const System& system) {
  const CclProfile& profile = *system.library.ccl;
  return counts_within({4, 8, 16, 32}, profile.least_channels + 1, profile.most_channels);
}

/// Each is a queue pair, and a NIC slows down with many of those, which the model leaves out.
std::vector<std::string> more_flows(const System& system) {
  if (system.machine.routing_name != "ecmp") return {};
  return counts_within({2, 4, 8, 16}, system.machine.steering.entropies + 1, 16);
}

}  // namespace

std::vector<CclKnob> ccl_knobs(bool leaves_nodes) {
  // A channel takes an SM from computing, which the model does not charge. So more of them must gain more.
  std::vector<CclKnob> knobs{{"NCCL_PROTO", "ccl.protocols", protocol_lists, 0.01},
                             {"NCCL_MAX_NCHANNELS", "ccl.most_channels", fewer_channels, 0.01},
                             {"NCCL_MIN_NCHANNELS", "ccl.least_channels", more_channels, 0.05}};
  if (leaves_nodes)
    knobs.insert(knobs.begin(), {"NCCL_IB_QPS_PER_CONNECTION", "routing.flows_per_pair", more_flows, 0.01});
  return knobs;
}

std::vector<ThresholdPoint> points_of(const CclKnob& knob, const System& system) {
  const auto given = system.settings.values().find(std::string(knob.key));
  const Source source = given == system.settings.values().end() ? Source::fallback : given->second.source;
  std::vector<std::string> words = knob.values(system);
  if (words.empty() || source == Source::command_line ||
      std::ranges::count(system.known_variables, knob.variable, &Variable::name) == 0)
    return {};
  words.insert(words.begin(), source == Source::fallback ? "unset" : join(given->second.words, ","));
  std::vector<ThresholdPoint> points;
  for (const std::string& word : words) {
    const std::optional<std::int64_t> number = to_integer(word);
    points.push_back({.knob = {std::string(knob.variable), true, false},
                      .value = number.value_or(0),
                      .limit = {},
                      .word = number ? "" : word});
  }
  return points;
}

}  // namespace fabrisim
