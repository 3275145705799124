#include "models/topology/host_list.hpp"

#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

constexpr std::size_t most_hosts = std::size_t{1} << 20U;

void check_limit(double hosts, std::string_view text) {
  if (hosts > most_hosts) throw InputError("'{:.80}' is past the limit of {} hosts", text, with_commas(most_hosts));
}

void check_name_length(std::size_t length) {
  if (length > 255) throw InputError("a host name is past the limit of 255 characters");
}

/// "08-10,3". A range keeps the digit count of its start.
std::vector<std::string> expand_numbers(std::string_view ranges) {
  std::vector<std::string> numbers;
  for (const std::string_view range : split(ranges, ",")) {
    const std::size_t dash = range.find('-');
    const std::string_view start = trim(range.substr(0, dash));
    const std::int64_t first = to_integer(start).value_or(-1);
    const std::int64_t last =
        dash == std::string_view::npos ? first : to_integer(trim(range.substr(dash + 1))).value_or(-1);
    if (first < 0 || last < first) throw InputError("'{}' is not a number or a rising range", range);
    check_limit(static_cast<double>(numbers.size()) + static_cast<double>(last - first), ranges);
    check_name_length(start.size());
    for (std::int64_t step = 0; step <= last - first; ++step)
      numbers.push_back(fmt::format("{:0{}}", first + step, start.size()));
  }
  if (numbers.empty()) throw InputError("a host list has empty brackets");
  return numbers;
}

std::vector<std::string> expand_item(std::string_view item) {
  const auto longest = [](const std::vector<std::string>& texts) {
    std::size_t most = 0;
    for (const std::string& text : texts) most = std::max(most, text.size());
    return most;
  };
  std::vector<std::string> names{""};
  for (std::string_view rest = item; !rest.empty();) {
    const std::size_t close = rest.find(']');
    const bool bracket = rest.starts_with('[');
    const std::size_t length = bracket ? close + 1 : std::min(rest.find('['), rest.size());
    if (bracket ? close == std::string_view::npos : close < length)
      throw InputError("'{:.80}' has an unmatched bracket", item);
    const auto pieces =
        bracket ? expand_numbers(rest.substr(1, close - 1)) : std::vector{std::string(rest.substr(0, length))};
    check_limit(static_cast<double>(names.size()) * static_cast<double>(pieces.size()), item);
    check_name_length(longest(names) + longest(pieces));
    std::vector<std::string> longer;
    for (const std::string& name : names) {
      for (const std::string& piece : pieces) longer.push_back(name + piece);
    }
    names = std::move(longer);
    rest.remove_prefix(length);
  }
  return names;
}

}  // namespace

std::vector<std::string> expand_host_list(std::string_view list) {
  std::vector<std::string> hosts;
  std::size_t start = 0;
  bool in_brackets = false;
  for (std::size_t at = 0; at <= list.size(); ++at) {
    const char character = at < list.size() ? list[at] : ',';
    in_brackets = at < list.size() && (character == '[' || (in_brackets && character != ']'));
    if (in_brackets || (character != ',' && !trim({&character, 1}).empty())) continue;
    if (at > start) {
      for (std::string& name : expand_item(list.substr(start, at - start))) hosts.push_back(std::move(name));
    }
    check_limit(static_cast<double>(hosts.size()), list);
    start = at + 1;
  }
  return hosts;
}

std::vector<NodeId> HostNames::nodes_in(std::string_view list) {
  const std::uint32_t count = topology_.wiring().nodes();
  const bool numbered =
      !topology_.has_host_names() && list.find_first_not_of("0123456789-,[] ") == std::string_view::npos;
  auto& known = numbered ? by_number_ : by_name_;
  if (known.empty()) {
    for (NodeId node = 0; node < count; ++node)
      known[numbered ? std::to_string(node) : lower(topology_.node_name(node))] = node;
  }
  std::vector<NodeId> nodes;
  std::vector<bool> listed(count);
  const bool bare_ranges = numbered && list.find('[') == std::string_view::npos;
  for (const std::string& name : bare_ranges ? expand_numbers(list) : expand_host_list(list)) {
    const auto found = known.find(lower(name));
    if (found == known.end()) {
      throw InputError("the machine has no host '{}'; its hosts run from {} to {}", name, topology_.node_name(0),
                       topology_.node_name(count - 1));
    }
    if (listed[found->second]) throw InputError("host '{}' is listed twice", name);
    listed[found->second] = true;
    nodes.push_back(found->second);
  }
  return nodes;
}

std::string some_node_names(const Topology& topology, std::span<const NodeId> nodes) {
  std::vector<std::string> names;
  for (const NodeId node : nodes.first(std::min<std::size_t>(nodes.size(), 8)))
    names.push_back(topology.node_name(node));
  return join(names) + (nodes.size() > names.size() ? fmt::format(" and {} more", nodes.size() - names.size()) : "");
}

}  // namespace fabrisim
