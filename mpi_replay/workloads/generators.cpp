#include "mpi_replay/workloads/generators.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "mpi_replay/workloads/model_file/model_file.hpp"
#include "mpi_replay/workloads/training/training.hpp"
#include "sim/error.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "sim/text.hpp"

namespace fabrisim {

// Each is in a file of its own, which nothing else has to know of.
GeneratorFunction generate_nwchem, generate_genome, generate_ns3, generate_checkpoint;
void generate_halo(Settings& options, Skeleton& skeleton, std::size_t dimensions);
void generate_collective(Settings& options, Skeleton& skeleton, Collective kind);

namespace {

std::vector<Generator> built_in_generators() {
  std::vector<Generator> all;
  for (std::size_t axes = 1; axes <= 5; ++axes) {
    all.push_back({fmt::format("halo{}d", axes),
                   fmt::format("exchanges with {} neighbours on a periodic grid, then an 8-byte allreduce", 2 * axes),
                   [axes](Settings& options, Skeleton& skeleton) { generate_halo(options, skeleton, axes); }});
  }
  const std::map<std::string, std::string> models{
#include "built_in_models.inc"
  };
  for (const auto& [name, text] : models) all.push_back({name, parse_yaml(text, name).items.front().value, {}, text});
  all.insert(all.end(),
             {{"nwchem", "takes a task from a shared counter, gets two tiles, and accumulates one", generate_nwchem},
              {"genome", "batches of small queries to random ranks, as in genome assembly", generate_genome},
              {"ns3", "irregular sends, then an allreduce to agree on the time", generate_ns3},
              {"checkpoint", "each rank writes a file to the storage nodes", generate_checkpoint}});
  all.push_back({.name = "train",
                 .help = "a transformer's training step on GPUs; the ranks follow from tensor, pipeline and data",
                 .make = {},
                 .load = training::generate_training});
  for (std::size_t kind = 0; kind < collective_names.size(); ++kind) {
    all.push_back({std::string(collective_names[kind]), "one call of this collective",
                   [kind](Settings& options, Skeleton& skeleton) {
                     generate_collective(options, skeleton, static_cast<Collective>(kind));
                   }});
  }
  return all;
}

std::vector<Generator>& known_generators() {
  static std::vector<Generator> all = built_in_generators();
  return all;
}

/// `near_cube` with no length above `longest`; empty if that is impossible.
std::vector<std::uint32_t> lengths_up_to(std::uint32_t ranks, std::size_t dimensions, std::uint32_t longest) {
  if (dimensions == 1) return ranks <= longest ? std::vector{ranks} : std::vector<std::uint32_t>{};
  for (std::uint32_t length = 1; length <= std::min(ranks, longest); ++length) {
    if (ranks % length != 0) continue;
    std::vector<std::uint32_t> lengths = lengths_up_to(ranks / length, dimensions - 1, length);
    if (lengths.empty()) continue;
    lengths.insert(lengths.begin(), length);
    return lengths;
  }
  return {};
}

}  // namespace

const std::vector<Generator>& generators() { return known_generators(); }

void add_generator(Generator generator) {
  const std::string& name = generator.name;
  if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") != std::string::npos)
    throw InputError("add_generator: the name '{}' must consist of lower-case letters, digits, - and _", name);
  if (std::ranges::any_of(generators(), [&](const Generator& known) { return known.name == name; }))
    throw InputError("add_generator: there is a generator {} already; choose another name", name);
  if (!generator.make && !generator.load && generator.model.empty())
    throw InputError("add_generator: {} needs a function", name);
  known_generators().push_back(std::move(generator));
}

std::unique_ptr<Workload> generate(const std::string& text) {
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::string name = lower(trim(text.substr(0, colon)));
  std::vector<std::string> names;
  for (const Generator& generator : generators()) {
    names.push_back(generator.name);
    if (generator.name != name) continue;
    Settings options = options_in(text, colon);
    if (generator.load) {
      std::unique_ptr<Workload> workload = generator.load(text, options);
      options.refuse_unknown_keys();
      return workload;
    }
    if (!generator.make) return model_file::load(generator.model, name + ".yaml", text, options);
    Skeleton skeleton(options.count({"ranks", "", "how many ranks"}, {1, rank_limit}));
    generator.make(options, skeleton);
    options.refuse_unknown_keys();
    std::vector<std::string> keys;
    for (const Parameter& option : options.declared()) keys.push_back(option.key);
    return skeleton.build(text, std::move(keys));
  }
  if (colon == text.size()) throw InputError("{}: there is no such trace; `fabrisim list` names the generators", text);
  throw InputError("{}: there is no such trace or generator; the nearest generator is {}", text, nearest(name, names));
}

Settings options_in(const std::string& text, std::size_t colon) {
  const std::string_view list = std::string_view(text).substr(std::min(colon + 1, text.size()));
  Settings::Values values;
  for (const std::string_view option : split(list, ",")) {
    const auto sides = split(option, "=");
    if (sides.size() != 2) throw InputError("{}: '{}' is not key=value", text, option);
    const Setting setting{{std::string(sides[1])}, false, Source::command_line, text, ""};
    if (!values.emplace(lower(sides[0]), setting).second) throw InputError("{}: {} is given twice", text, sides[0]);
  }
  Settings options(text);
  options.overlay(values);
  return options;
}

std::uint32_t read_iterations(Settings& options, const std::string& fallback) {
  return options.count({"iterations", fallback, "how many times"}, {1, 1'000'000'000});
}

Time read_compute(Settings& options) {
  return options.time({"compute", "0 s", "computing before each iteration"}, {Time(), time_limit});
}

std::vector<std::uint32_t> near_cube(std::uint32_t ranks, std::size_t dimensions) {
  return lengths_up_to(ranks, dimensions, ranks);
}

}  // namespace fabrisim
