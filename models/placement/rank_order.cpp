#include "models/placement/rank_order.hpp"

#include <algorithm>
#include <filesystem>

#include "models/placement/rank_files.hpp"
#include "models/topology/torus.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// A slot's place in a letter order.
std::uint64_t position_in(std::string_view letters, const Torus& torus, NodeId node, std::uint32_t core,
                          std::uint32_t cores) {
  std::uint64_t position = 0;
  for (const char letter : letters) {
    const auto d = static_cast<std::size_t>(letter - 'a');
    position =
        letter == 't' ? position * cores + core : position * torus.dimensions()[d].length + torus.coordinates(node)[d];
  }
  return position;
}

std::vector<NodeId> by_letters(const Torus& torus, const std::string& letters, JobSize size,
                               const std::vector<NodeId>& nodes) {
  std::vector<std::pair<std::uint64_t, NodeId>> slots;
  for (const NodeId node : nodes) {
    for (std::uint32_t core = 0; core < size.ranks_per_node; ++core) {
      slots.emplace_back(position_in(letters, torus, node, core, size.ranks_per_node), node);
    }
  }
  std::sort(slots.begin(), slots.end());
  std::vector<NodeId> node_of(size.ranks);
  for (RankId rank = 0; rank < size.ranks; ++rank) node_of[rank] = slots[rank].second;
  return node_of;
}

}  // namespace

bool is_letter_order(const Topology& topology, std::string_view text) {
  const auto* torus = dynamic_cast<const Torus*>(&topology);
  if (torus == nullptr) return false;
  const std::string wanted = std::string("abcdefghijklmnopqrs").substr(0, torus->dimensions().size()) + "t";
  const std::string letters = lower(text);
  return std::is_permutation(letters.begin(), letters.end(), wanted.begin(), wanted.end());
}

void sort_by_letters(const Topology& topology, std::string_view letters, std::vector<NodeId>& nodes) {
  const auto& torus = dynamic_cast<const Torus&>(topology);
  const std::string order = lower(letters);
  std::sort(nodes.begin(), nodes.end(), [&](NodeId a, NodeId b) {
    return position_in(order, torus, a, 0, 1) < position_in(order, torus, b, 0, 1);
  });
}

RankMap arrange_ranks(const Topology& topology, const std::string& text, JobSize size, const std::vector<NodeId>& nodes,
                      Random random) {
  const std::string name = lower(text);
  if (is_letter_order(topology, name)) return {by_letters(dynamic_cast<const Torus&>(topology), name, size, nodes)};
  std::vector<NodeId> node_of(size.ranks);
  if (name == "cyclic" || name == "folded") {
    for (RankId rank = 0; rank < size.ranks; ++rank) {
      const bool backwards = name == "folded" && rank / nodes.size() % 2 == 1;
      node_of[rank] = nodes[backwards ? nodes.size() - 1 - rank % nodes.size() : rank % nodes.size()];
    }
    return {node_of};
  }
  if (name == "block" || name == "random") {
    for (RankId rank = 0; rank < size.ranks; ++rank) node_of[rank] = nodes[rank / size.ranks_per_node];
    if (name == "random") random.shuffle(node_of);
    return {node_of};
  }
  if (!std::filesystem::exists(text)) {
    throw InputError(
        "--placement: '{}' is not block, cyclic, folded, random, a file, or on a torus an order with a letter "
        "for each dimension and T, such as TEDCBA",
        text);
  }
  const std::vector<RankId> order = read_rank_order(text, size.ranks);
  std::vector<std::uint32_t> places(size.ranks);
  for (std::uint32_t slot = 0; slot < size.ranks; ++slot) {
    node_of[order[slot]] = nodes[slot / size.ranks_per_node];
    places[order[slot]] = slot;
  }
  return {node_of, {places}};
}

}  // namespace fabrisim
