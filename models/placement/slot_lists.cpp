#include "models/placement/slot_lists.hpp"

#include <algorithm>
#include <map>

#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// `*` stands for `all` of them.
CoreSpan span_of(std::string_view list, std::uint32_t all, std::uint32_t limit, std::string_view what) {
  if (list == "*") return {0, all};
  std::vector<std::uint32_t> numbers;
  for (const std::string_view word : split(list, ",-sScC")) {
    const auto number = to_integer(word);
    if (!number || *number < 0 || *number >= limit)
      throw InputError("'{:.40}' is no {} from 0 to {}", word, what, limit - 1);
    numbers.push_back(static_cast<std::uint32_t>(*number));
  }
  if (numbers.empty()) throw InputError("expected slots such as 2, 0-3 or 1:0-3");
  const auto [least, greatest] = std::ranges::minmax(numbers);
  return {least, std::min(greatest - least + 1, all)};
}

}  // namespace

CoreSpan read_slot_list(std::string_view text, const NodeSpec& node) {
  text = text.substr(0, text.find(';'));
  // A machine file may name fewer cores than there are, and no sockets.
  const std::uint32_t most = 8 * std::max(node.cores, 128U);
  const std::size_t colon = text.find(':');
  if (colon == std::string_view::npos) return span_of(text, node.cores, most, "slot");
  const std::uint32_t each = std::max(node.cores / node.sockets, 1U);
  const CoreSpan sockets =
      span_of(text.substr(0, colon), node.sockets, node.sockets > 1 ? node.sockets : most, "socket");
  const CoreSpan own = span_of(text.substr(colon + 1), each, most, "slot");
  return {sockets.first * each + own.first % each, (sockets.count - 1) * each + own.count};
}

LocalPlaces places_within(std::span<const CoreSpan> spans, std::span<const NodeId> nodes) {
  std::map<std::pair<NodeId, CoreSpan>, std::vector<RankId>> sharing;
  for (RankId rank = 0; rank < spans.size(); ++rank) sharing[{nodes[rank], spans[rank]}].push_back(rank);
  LocalPlaces places{std::vector<std::uint32_t>(spans.size()), true};
  for (const auto& [place, ranks] : sharing) {
    const auto [first, count] = place.second;
    for (std::size_t turn = 0; turn < ranks.size(); ++turn)
      places.numbers[ranks[turn]] = static_cast<std::uint32_t>(first + turn * count / ranks.size());
  }
  return places;
}

}  // namespace fabrisim
