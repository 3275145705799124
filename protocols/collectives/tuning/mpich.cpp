#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "protocols/collectives/tuning/tuning_file.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"
#include "sim/text_file.hpp"

// The selection file of MPICH 4's MPIR layer: a tree of conditions, of which the first that holds is followed.
namespace fabrisim::mpich {
namespace {

using Json = nlohmann::ordered_json;
using enum Collective;
using enum Precondition;

constexpr auto algorithms = std::to_array<RealAlgorithm>({
    {barrier, "dissemination", "dissemination"},
    {barrier, "node-aware", "smp", several_levels},
    {bcast, "binomial", "binomial"},
    {bcast, "scatter-doubling", "scatter_recursive_doubling_allgather", power_of_two},
    {bcast, "scatter-ring", "scatter_ring_allgather"},
    {bcast, "node-aware", "smp", several_levels},
    {reduce, "binomial", "binomial"},
    {reduce, "rabenseifner", "reduce_scatter_gather", element_for_each_rank},
    {reduce, "node-aware", "smp", several_levels},
    {allreduce, "recursive-doubling", "recursive_doubling"},
    {allreduce, "rabenseifner", "reduce_scatter_allgather", element_for_each_rank},
    {allreduce, "node-aware", "smp", several_levels},
    {allgather, "bruck", "brucks"},
    {allgather, "recursive-doubling", "recursive_doubling", power_of_two},
    {allgather, "ring", "ring"},
    {alltoall, "pairwise", "pairwise"},
    {alltoall, "scattered", "scattered"},
    {alltoall, "bruck", "brucks"},
    {reduce_scatter, "recursive-halving", "recursive_halving", commutative},
    {reduce_scatter, "pairwise", "pairwise", commutative},
    {gather, "binomial", "binomial"},
    {scatter, "binomial", "binomial"},
});

/// The file replaces the library's whole table, so it must name an algorithm for every call. A row has a collective,
/// its algorithms within a group and between two, and the same for its non-blocking form.
constexpr auto plain_choices = std::to_array<std::array<std::string_view, 5>>({
    {"barrier", "dissemination", "bcast", "recursive_doubling", "bcast"},
    {"bcast", "binomial", "remote_send_local_bcast", "binomial", "flat"},
    {"reduce", "binomial", "local_reduce_remote_send", "binomial", "local_reduce_remote_send"},
    {"allreduce", "recursive_doubling", "reduce_exchange_bcast", "recursive_doubling", "remote_reduce_local_bcast"},
    {"scan", "recursive_doubling", "", "recursive_doubling", ""},
    {"exscan", "recursive_doubling", "", "recursive_doubling", ""},
    {"gather", "binomial", "linear", "binomial", "long"},
    {"gatherv", "", "", "", ""},
    {"scatter", "binomial", "linear", "binomial", "linear"},
    {"scatterv", "", "", "", ""},
    {"allgather", "brucks", "local_gather_remote_bcast", "brucks", "local_gather_remote_bcast"},
    {"allgatherv", "ring", "remote_gather_local_bcast", "ring", "remote_gather_local_bcast"},
    {"alltoall", "scattered", "pairwise_exchange", "permuted_sendrecv", "pairwise_exchange"},
    {"alltoallv", "scattered", "pairwise_exchange", "blocked", "pairwise_exchange"},
    {"alltoallw", "scattered", "pairwise_exchange", "blocked", "pairwise_exchange"},
    {"reduce_scatter", "recursive_doubling", "remote_reduce_local_scatter", "recursive_doubling",
     "remote_reduce_local_scatterv"},
    {"reduce_scatter_block", "recursive_doubling", "remote_reduce_local_scatter", "recursive_doubling",
     "remote_reduce_local_scatterv"},
});

std::string leaf_name(std::string_view collective, std::string_view rest) {
  return fmt::format("algorithm=MPIR_{}{}_{}", upper(collective.substr(0, 1)), collective.substr(1), rest);
}

Json leaf(std::string_view collective, std::string_view rest) {
  return {{leaf_name(collective, rest), Json::object()}};
}

Json guarded(const RealAlgorithm& algorithm, const Json& otherwise) {
  Json chosen = leaf(name_of(algorithm.kind), fmt::format("intra_{}", algorithm.theirs));
  if (is_reduction(algorithm.kind) && (algorithm.needs == commutative || algorithm.needs == several_levels))
    chosen = {{"is_commutative=yes", chosen}, {"is_commutative=no", otherwise}};
  if (algorithm.needs == several_levels) return {{"comm_hierarchy=parent", chosen}, {"comm_hierarchy=any", otherwise}};
  if (algorithm.needs == power_of_two) return {{"comm_size=pow2", chosen}, {"comm_size=any", otherwise}};
  if (algorithm.needs != element_for_each_rank) return chosen;
  return {{"is_op_built_in=no", otherwise}, {"is_op_built_in=yes", {{"count<pow2", otherwise}, {"count=any", chosen}}}};
}

Json tuned(Collective kind, const Winners::mapped_type& by_ranks, const Json& otherwise) {
  const bool by_total = kind == allgather || kind == reduce_scatter;
  const std::string measure = by_total ? "total_msg_size" : "avg_msg_size";
  Json tree;
  for (auto ranks = by_ranks.begin(); ranks != by_ranks.end(); ++ranks) {
    Json sizes;
    for (auto size = ranks->second.begin(); size != ranks->second.end(); ++size) {
      const auto is_it = [&](const RealAlgorithm& known) { return known.kind == kind && known.ours == size->second; };
      const Json choice = guarded(*std::find_if(algorithms.begin(), algorithms.end(), is_it), otherwise);
      // The library reads a bound as an int.
      const std::int64_t bound = std::next(size) == ranks->second.end()
                                     ? size_limit.count()
                                     : std::next(size)->first.count() * (by_total ? ranks->first : 1);
      const bool is_last = bound > std::numeric_limits<int>::max();
      (ranks->second.size() == 1 ? sizes : sizes[is_last ? measure + "=any" : fmt::format("{}<{}", measure, bound)]) =
          choice;
      if (is_last) break;
    }
    tree[std::next(ranks) == by_ranks.end() ? "comm_size=any" : fmt::format("comm_size<{}", std::next(ranks)->first)] =
        sizes;
  }
  return tree;
}

Json unless_in_place(const Json& usual, const std::string& name, bool blocks) {
  return {{"is_sendbuf_inplace=yes", leaf(name, blocks ? "intra_pairwise_sendrecv_replace" : "intra_sched_inplace")},
          {"is_sendbuf_inplace=no", usual}};
}

std::string write(const Winners& winners, Bytes /*segment*/) {
  Json file;
  for (const auto& row : plain_choices) {
    const auto kind = static_cast<Collective>(std::find(collective_names.begin(), collective_names.end(), row[0]) -
                                              collective_names.begin());
    for (const bool blocks : {true, false}) {
      const std::string name = fmt::format("{}{}", blocks ? "" : "i", row[0]);
      const std::string_view way = blocks ? "" : "sched_";
      const std::string_view within = row[blocks ? 1 : 3];
      const std::string_view between = row[blocks ? 2 : 4];
      Json intra =
          leaf(name, within.empty() ? fmt::format("allcomm_{}linear", way) : fmt::format("intra_{}{}", way, within));
      const Json inter = between.empty() ? intra : leaf(name, fmt::format("inter_{}{}", way, between));
      if (blocks && winners.contains(kind) && kind != gather && kind != scatter)
        intra = tuned(kind, winners.at(kind), intra);
      if (row[0].starts_with("alltoall")) intra = unless_in_place(intra, name, blocks);
      file["collective=" + name] = {{"comm_type=intra", intra}, {"comm_type=inter", inter}};
    }
  }
  for (const std::string form : {"allgather", "allgatherv", "alltoall", "alltoallv", "alltoallw"}) {
    file["collective=neighbor_" + form] = leaf("neighbor_" + form, "allcomm_nb");
    file["collective=ineighbor_" + form] = leaf("ineighbor_" + form, "allcomm_sched_linear");
  }
  return file.dump(1) + "\n";
}

/// Our condition for one of the file's: empty if it always holds here, and nothing if it never does.
std::optional<std::string> condition_for(const std::string& key) {
  static const std::map<std::string, std::optional<std::string>> fixed{
      {"comm_type=intra", ""},
      {"comm_type=inter", {}},
      {"is_sendbuf_inplace=no", ""},
      {"is_sendbuf_inplace=yes", {}},
      {"is_commutative=yes", ""},
      {"is_commutative=no", {}},
      {"is_block_regular=yes", ""},
      {"is_block_regular=no", {}},
      {"is_multi_threaded=no", ""},
      {"is_multi_threaded=yes", {}},
      {"is_op_built_in=yes", "not user-operator"},
      {"is_op_built_in=no", "user-operator"},
      {"is_node_consecutive=yes", "in-blocks"},
      {"is_node_consecutive=no", "not in-blocks"},
      {"comm_size=pow2", "power-of-two"},
      {"comm_size=node_comm_size", "nodes = 1"},
      {"count<pow2", "few-elements"},
      {"comm_hierarchy=parent", "ppn > 1 and nodes > 1"}};
  if (key.ends_with("=any")) return "";
  if (fixed.contains(key)) return fixed.at(key);
  static const std::map<std::string, std::string> measures{
      {"comm_size", "ranks"}, {"avg_msg_size", "bytes"}, {"total_msg_size", "total"}, {"comm_avg_ppn", "ppn"}};
  const std::size_t less = key.find('<');
  const std::size_t digits = key.find_first_of("0123456789");
  if (digits == std::string::npos || less > digits || !measures.contains(key.substr(0, less)))
    throw InputError("the condition '{:.60}' is not modelled", key);
  return fmt::format("{} {} {}", measures.at(key.substr(0, less)), key.substr(less, digits - less), key.substr(digits));
}

struct Reader {
  Collective kind;
  std::vector<std::string>& rules;
  std::vector<std::string>& unknown;

  void follow(const Json& node, const std::string& conditions, int depth) const {
    if (!node.is_object() || depth > 32) throw InputError("each condition must hold an object, at most 32 deep");
    for (const auto& [key, branch] : node.items()) {
      if (key.starts_with("algorithm=")) {
        add(key, conditions);
      } else if (const auto condition = condition_for(key)) {
        follow(branch,
               condition->empty() ? conditions
                                  : fmt::format("{} {} {}", conditions, conditions.empty() ? "if" : "and", *condition),
               depth + 1);
        if (condition->empty()) return;
      }
    }
  }

  void add(const std::string& key, const std::string& conditions) const {
    const auto is_it = [&](const RealAlgorithm& known) {
      return known.kind == kind && key == leaf_name(name_of(kind), fmt::format("intra_{}", known.theirs));
    };
    const auto* const found = std::find_if(algorithms.begin(), algorithms.end(), is_it);
    found != algorithms.end() ? rules.push_back(std::string(found->ours) + conditions)
                              : unknown.push_back(key.substr(key.find('=') + 1));
  }
};

/// With comments, as MPICH's parser takes them, but without a key that would silently replace another.
Json parse_strictly(const std::string& text) {
  std::vector<std::set<std::string>> keys;
  const auto check = [&](int depth, Json::parse_event_t event, Json& parsed) {
    if (depth > 64) throw InputError("it is nested past the limit of 64 levels");
    if (event == Json::parse_event_t::object_start) keys.emplace_back();
    if (event == Json::parse_event_t::object_end) keys.pop_back();
    if (event == Json::parse_event_t::key && !keys.back().insert(parsed.get<std::string>()).second)
      throw InputError("duplicate key {}; keep one", parsed.dump());
    return true;
  };
  return Json::parse(text, check, true, true);
}

RuleTexts read(const std::string& path, Bytes /*segment*/, Settings& settings) {
  RuleTexts rules;
  std::vector<std::string> unknown;
  const std::string text = read_text(path);
  try {
    const Json file = parse_strictly(text);
    for (const RealAlgorithm& algorithm : algorithms) {
      const std::string key = fmt::format("collective={}", name_of(algorithm.kind));
      if (file.contains(key) && !rules.contains(algorithm.kind))
        Reader{algorithm.kind, rules[algorithm.kind], unknown}.follow(file[key], "", 0);
    }
  } catch (const std::exception& error) {
    throw InputError("{}: {}", path, error.what());
  }
  if (rules.empty()) throw InputError("{}: it has no entry such as \"collective=bcast\"", path);
  if (!unknown.empty())
    settings.warn(fmt::format("{}: these are not modelled, so the next rule chooses there: {}", path, join(unknown)));
  return rules;
}

}  // namespace
}  // namespace fabrisim::mpich

fabrisim::TuningFormat fabrisim::mpich_tuning() {
  return {"mpich",
          mpich::algorithms,
          mpich::write,
          mpich::read,
          "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE",
          "MPIR_CVAR_DEVICE_COLLECTIVES=none"};
}
