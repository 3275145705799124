#include <nlohmann/json.hpp>

#include "protocols/tuning/mpich.hpp"
#include "sim/text.hpp"

namespace fabrisim::mpich {
namespace {

using Json = nlohmann::ordered_json;
using enum Collective;

constexpr std::string_view on_elements = "not few-elements and not user-operator";

// The library has no name for "your own choice", and none for a dissemination barrier that all its releases know. It
// skips a collective whose algorithm it does not know, so a barrier goes through MPI_Ibarrier's.
constexpr auto algorithms = std::to_array<RealAlgorithm>({
    {barrier, "dissemination", "allcomm_nb"},
    {bcast, "binomial", "intra_binomial"},
    {bcast, "scatter-doubling", "intra_scatter_recursive_doubling_allgather", "power-of-two"},
    {bcast, "scatter-ring", "intra_scatter_ring_allgather"},
    {reduce, "binomial", "intra_binomial"},
    {reduce, "rabenseifner", "intra_reduce_scatter_gather", on_elements},
    {allreduce, "recursive-doubling", "intra_recursive_doubling"},
    {allreduce, "rabenseifner", "intra_reduce_scatter_allgather", on_elements},
    {gather, "binomial", "intra_binomial"},
    {scatter, "binomial", "intra_binomial"},
    {allgather, "bruck", "intra_brucks"},
    {allgather, "recursive-doubling", "intra_recursive_doubling", "power-of-two"},
    {allgather, "ring", "intra_ring"},
    {allgatherv, "bruck", "intra_brucks"},
    {allgatherv, "recursive-doubling", "intra_recursive_doubling", "power-of-two"},
    {allgatherv, "ring", "intra_ring"},
    {alltoall, "pairwise", "intra_pairwise"},
    {alltoall, "scattered", "intra_scattered"},
    {alltoall, "bruck", "intra_brucks"},
    {reduce_scatter, "recursive-halving", "intra_recursive_halving", "commutes"},
    {reduce_scatter, "pairwise", "intra_pairwise", "commutes"},
    {reduce_scatter_block, "recursive-halving", "intra_recursive_halving", "commutes"},
    {reduce_scatter_block, "pairwise", "intra_pairwise", "commutes"},
});

/// The library's own choices, which are the same from 4.0 to 5.0. Each is a list of rules, of which the first that
/// holds wins: its conditions, then its algorithm.
struct OwnChoices {
  std::string_view collectives;
  std::string_view within_a_group;
  /// Empty where the first list serves both.
  std::string_view between_groups{};
};

constexpr std::string_view own_allgather =
    "comm_size=pow2 total_msg_size<524288 recursive_doubling; total_msg_size<81920 brucks; ring";
constexpr std::string_view own_reduce_scatter =
    "is_commutative=yes total_msg_size<524288 recursive_halving; is_commutative=yes pairwise;"
    "is_block_regular=yes comm_size=pow2 noncommutative; recursive_doubling";
constexpr std::string_view own_reduce_scatter_block =
    "is_commutative=yes total_msg_size<524288 recursive_halving; is_commutative=yes pairwise;"
    "comm_size=pow2 noncommutative; recursive_doubling";

constexpr auto own_choices = std::to_array<OwnChoices>({
    {"barrier", "comm_hierarchy=parent smp; nb", "bcast"},
    {"ibarrier", "recursive_doubling", "bcast"},
    {"bcast",
     "comm_size<8 binomial; avg_msg_size<=12288 binomial;"
     "comm_size=pow2 avg_msg_size<=524288 scatter_recursive_doubling_allgather; scatter_ring_allgather",
     "remote_send_local_bcast"},
    {"ibcast",
     "comm_hierarchy=parent smp; comm_size<8 binomial; avg_msg_size<12288 binomial;"
     "comm_size=pow2 avg_msg_size<524288 scatter_recursive_doubling_allgather; scatter_ring_allgather",
     "flat"},
    {"reduce", "avg_msg_size<=2048 binomial; is_op_built_in=no binomial; count<pow2 binomial; reduce_scatter_gather",
     "local_reduce_remote_send"},
    {"ireduce",
     "comm_hierarchy=parent is_commutative=yes smp;"
     "avg_msg_size<=2048 binomial; is_op_built_in=no binomial; count<pow2 binomial; reduce_scatter_gather",
     "local_reduce_remote_send"},
    {"allreduce",
     "avg_msg_size<=8 recursive_doubling; is_op_built_in=no recursive_doubling; count<pow2 recursive_doubling;"
     "reduce_scatter_allgather",
     "reduce_exchange_bcast"},
    {"iallreduce",
     "avg_msg_size<=2048 recursive_doubling; is_op_built_in=no recursive_doubling; count<pow2 recursive_doubling;"
     "reduce_scatter_allgather",
     "remote_reduce_local_bcast"},
    {"scan", "is_node_consecutive=yes smp; recursive_doubling"},
    {"iscan", "comm_hierarchy=parent smp; recursive_doubling"},
    {"exscan iexscan", "recursive_doubling"},
    {"gather", "binomial", "total_msg_size<2048 local_gather_remote_send; linear"},
    {"igather", "binomial", "total_msg_size<2048 short; long"},
    {"scatter iscatter", "binomial", "total_msg_size<2048 remote_send_local_scatter; linear"},
    {"gatherv igatherv scatterv iscatterv", "linear"},
    {"allgather iallgather", own_allgather, "local_gather_remote_bcast"},
    {"allgatherv iallgatherv", own_allgather, "remote_gather_local_bcast"},
    {"alltoall",
     "comm_size<8 avg_msg_size<=256 scattered; avg_msg_size<=256 brucks; avg_msg_size<=32768 scattered; pairwise",
     "pairwise_exchange"},
    {"ialltoall",
     "comm_size<8 avg_msg_size<=2048 permuted_sendrecv; avg_msg_size<=2048 brucks;"
     "avg_msg_size<=32768 permuted_sendrecv; pairwise",
     "pairwise_exchange"},
    {"alltoallv alltoallw", "scattered", "pairwise_exchange"},
    {"ialltoallv ialltoallw", "blocked", "pairwise_exchange"},
    {"reduce_scatter", own_reduce_scatter, "remote_reduce_local_scatter"},
    {"ireduce_scatter", own_reduce_scatter, "remote_reduce_local_scatterv"},
    {"reduce_scatter_block", own_reduce_scatter_block, "remote_reduce_local_scatter"},
    {"ireduce_scatter_block", own_reduce_scatter_block, "remote_reduce_local_scatterv"},
    {"neighbor_allgather neighbor_allgatherv neighbor_alltoall neighbor_alltoallv neighbor_alltoallw", "nb"},
    {"ineighbor_allgather ineighbor_allgatherv ineighbor_alltoall ineighbor_alltoallv ineighbor_alltoallw", "linear"},
});

Json leaf(std::string_view collective, std::string_view algorithm) {
  return {{leaf_name(collective, algorithm), Json::object()}};
}

/// The library never goes back up the tree, so each test needs both its outcomes.
Json branch(std::string_view condition, const Json& holds, const Json& otherwise) {
  const std::string_view measure = condition.substr(0, condition.find_first_of("<="));
  const char* const rest = condition.ends_with("=yes") ? "no" : condition.ends_with("=no") ? "yes" : "any";
  return {{std::string(condition), holds}, {fmt::format("{}={}", measure, rest), otherwise}};
}

Json own_tree(std::string_view collective, std::string_view rules, std::string_view scope) {
  Json tree;
  for (std::vector<std::string_view> list = split(rules, ";"); !list.empty(); list.pop_back()) {
    std::vector<std::string_view> words = split(list.back(), " ");
    const bool serves_both = words.back() == "nb" || (words.back() == "linear" && scope == "intra");
    Json chosen = leaf(collective, fmt::format("{}_{}{}", serves_both ? "allcomm" : scope,
                                               collective.starts_with('i') ? "sched_" : "", words.back()));
    for (words.pop_back(); !words.empty(); words.pop_back()) chosen = branch(words.back(), chosen, tree);
    tree = chosen;
  }
  return tree;
}

Json guarded(const RealAlgorithm& algorithm, const Json& own) {
  Json chosen = leaf(name_of(algorithm.kind), algorithm.theirs);
  if (algorithm.condition.empty()) return chosen;
  if (algorithm.condition == on_elements) return branch("is_op_built_in=no", own, branch("count<pow2", own, chosen));
  return branch(algorithm.condition == "commutes" ? "is_commutative=yes" : "comm_size=pow2", chosen, own);
}

Json by_size_tree(Collective kind, std::uint32_t ranks, const std::map<Bytes, std::string>& by_size, const Json& own) {
  const bool by_total = kind >= gather && kind != alltoall;
  const std::string measure = by_total ? "total_msg_size" : "avg_msg_size";
  Json tree;
  Json choice = own;
  for (const auto& [bytes, name] : by_size) {
    const std::int64_t bound = bytes.count() * (by_total ? ranks : 1);
    // The library reads a bound as an int.
    constexpr std::int64_t largest = std::numeric_limits<int>::max();
    if (bound > 0) tree.emplace(fmt::format("{}<{}", measure, std::min(bound, largest)), Json(choice));
    choice = name.empty() || bound > largest ? own : guarded(mpich_tuning().algorithm(kind, name), own);
  }
  if (tree.empty()) return choice;
  tree[measure + "=any"] = choice;
  return tree;
}

Json tuned_tree(Collective kind, const Winners::mapped_type& by_ranks, const Json& own) {
  Json tree;
  for (const auto& [ranks, by_size] : by_ranks) {
    if (!by_ranks.contains(ranks - 1)) tree[fmt::format("comm_size<{}", ranks)] = own;
    tree[fmt::format("comm_size<={}", ranks)] = by_size_tree(kind, ranks, by_size, own);
  }
  tree["comm_size=any"] = own;
  return tree;
}

std::string write(const Winners& winners, Bytes /*segment*/) {
  Json file;
  for (const OwnChoices& row : own_choices) {
    for (const std::string_view name : split(row.collectives, " ")) {
      Json tree = own_tree(name, row.within_a_group, "intra");
      for (const auto& [kind, by_ranks] : winners) {
        if (name_of(kind) == name) tree = tuned_tree(kind, by_ranks, tree);
      }
      if (name.starts_with("alltoall") || name.starts_with("ialltoall")) {
        const char* const in_place = name.starts_with('i') ? "intra_sched_inplace" : "intra_pairwise_sendrecv_replace";
        tree = branch("is_sendbuf_inplace=yes", leaf(name, in_place), tree);
      }
      if (!row.between_groups.empty())
        tree = {{"comm_type=intra", tree}, {"comm_type=inter", own_tree(name, row.between_groups, "inter")}};
      file[fmt::format("collective={}", name)] = tree;
    }
  }
  // The library maps the file and reads it as a C string, whose end is missing if it fills its last page.
  const std::string text = file.dump(1) + "\n";
  return text.size() % 4096 == 0 ? text + "\n" : text;
}

}  // namespace

std::string leaf_name(std::string_view collective, std::string_view algorithm) {
  return fmt::format("algorithm=MPIR_{}{}_{}", upper(collective.substr(0, 1)), collective.substr(1), algorithm);
}

}  // namespace fabrisim::mpich

fabrisim::TuningFormat fabrisim::mpich_tuning() {
  return {"mpich",
          "mpich-ch4",
          mpich::algorithms,
          {},
          mpich::write,
          mpich::read,
          "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE",
          ""};
}
