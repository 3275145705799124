#include "protocols/collectives/rule.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "protocols/collectives/node_map.hpp"
#include "sim/error.hpp"
#include "sim/named.hpp"
#include "sim/quantity.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

using Call = const CollectiveCall&;
struct Measure {
  std::string_view name;
  std::int64_t (*of)(Call);
};

constexpr std::int64_t whether(bool holds) { return holds ? 1 : 0; }

// Within a node-aware algorithm there is no map: the ranks are then one node's, or one for each node.
constexpr auto measures = std::to_array<Measure>({
    {"ranks", [](Call call) -> std::int64_t { return call.size; }},
    {"nodes", [](Call call) -> std::int64_t { return call.nodes != nullptr ? call.nodes->nodes() : call.size; }},
    {"ppn", [](Call call) -> std::int64_t { return call.nodes != nullptr ? call.nodes->most_on_a_node : 1; }},
    {"bytes", [](Call call) { return (call.sizes.empty() ? call.bytes : call.total() / call.size).count(); }},
    {"total", [](Call call) { return call.total().count(); }},
    {"power-of-two", [](Call call) { return whether(std::has_single_bit(call.size)); }},
    {"in-blocks", [](Call call) { return whether(call.nodes == nullptr || call.nodes->in_blocks); }},
    {"user-operator", [](Call call) { return whether(call.user_operator); }},
    {"few-elements", [](Call call) { return whether(call.bytes < call.element * std::bit_floor(call.size)); }},
    {"on-gpu", [](Call call) { return whether(call.buffer.on_gpu); }},
});

}  // namespace

Rule::Condition Rule::parse_condition(std::span<const std::string_view> words) {
  constexpr std::int64_t any = std::numeric_limits<std::int64_t>::max();
  if (words.size() == 1) return {entry_named(measures, words[0]).of, 1, any};
  if (words.size() == 2 && lower(words[0]) == "not") return {entry_named(measures, words[1]).of, 0, 0};
  if (words.size() >= 3) {
    const std::int64_t bound = parse_bytes(std::string_view(words[2].begin(), words.back().end())).count();
    const auto measure = entry_named(measures, words[0]).of;
    if (words[1] == "<" || words[1] == "<=") return {measure, 0, bound - (words[1] == "<" ? 1 : 0)};
    if (words[1] == ">" || words[1] == ">=") return {measure, bound + (words[1] == ">" ? 1 : 0), any};
    if (words[1] == "=") return {measure, bound, bound};
  }
  throw InputError("a condition is NAME, `not NAME`, or as in `bytes <= 2048`, with spaces");
}

Rule::Rule(Collective kind, std::string_view text) {
  const auto words = split(text, " \t");
  if (words.empty() || (words.size() > 1 && lower(words[1]) != "if"))
    throw InputError("'{}' is not ALGORITHM if CONDITION and ...", text);
  algorithm_ = &entry_named(algorithms_for(kind), words[0]);
  for (auto start = words.begin() + 1; start != words.end();) {
    const auto end = std::find_if(start + 1, words.end(), [](std::string_view word) { return lower(word) == "and"; });
    conditions_.push_back(parse_condition({start + 1, end}));
    start = end;
  }
}

bool Rule::holds_for(const CollectiveCall& call) const {
  return std::all_of(conditions_.begin(), conditions_.end(), [&](const Condition& condition) {
    const std::int64_t value = condition.measure(call);
    return value >= condition.least && value <= condition.most;
  });
}

}  // namespace fabrisim
