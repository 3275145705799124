#include "tools/cli/bench_options.hpp"

#include "models/topology/host_list.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

NodePair pair_from(const Arguments& arguments, const Machine& machine) {
  if (arguments.has("--pair") && arguments.has("--switches")) throw InputError("give --pair or --switches, not both");
  if (arguments.has("--switches")) return pair_apart(machine, arguments.count("--switches", 0));
  if (!arguments.has("--pair")) return {};
  const auto nodes = arguments.list("--pair", [&](std::string_view word) {
    for (NodeId node = 0; node < machine.wiring().nodes() && !to_integer(word); ++node) {
      if (machine.topology->node_name(node) == word) return node;
    }
    if (!to_integer(word)) throw InputError("there is no node '{}'", word);
    return parse_count(word);
  });
  if (nodes.size() != 2) throw InputError("--pair takes two nodes, as in 0,7");
  return {nodes[0], nodes[1]};
}

}  // namespace

Option sizes_option(std::string fallback) {
  return {"--sizes", "A,B,...", "Message sizes", Option::Kind::optional, std::move(fallback)};
}

std::vector<Bytes> sizes_from(const Arguments& arguments) {
  return arguments.list("--sizes", [](std::string_view text) {
    const Bytes bytes = parse_bytes(text);
    if (bytes > size_limit) throw InputError("{} is past the limit of {}", text, show(size_limit));
    return bytes;
  });
}

std::vector<Option> with_pair_options(std::vector<Option> own) {
  own.push_back({"--pair", "A,B", "The two nodes, by number or name; by default 0,1"});
  own.push_back({"--switches", "H", "Choose a pair whose route crosses this many switches"});
  own.push_back(buffers_option());
  return with_simulation_options(std::move(own));
}

PairPlan pair_plan_from(const Arguments& arguments, const Machine& machine) {
  return {sizes_from(arguments), pair_from(arguments, machine), buffers_from(arguments), seed_from(arguments)};
}

}  // namespace fabrisim
