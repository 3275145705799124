#include "mpi_replay/workloads/generators.hpp"

#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

std::vector<Generator> make_generators() {
  std::vector<Generator> all;
  for (std::size_t axes = 1; axes <= 5; ++axes) {
    all.push_back({fmt::format("halo{}d", axes),
                   fmt::format("exchanges with {} neighbours on a periodic grid, then an 8-byte allreduce", 2 * axes),
                   [axes](Settings& options) { return generate_halo(options, axes); }});
  }
  all.insert(all.end(),
             {{"fft", "transposes along the rows and then the columns of a grid, as in pf3d", generate_fft},
              {"lbann", "an allreduce for each layer, overlapped with back-propagation", generate_lbann},
              {"wavefront", "pipelined sweeps from the four corners of a grid", generate_wavefront},
              {"nwchem", "takes a task from a shared counter, gets two tiles, and accumulates one", generate_nwchem},
              {"genome", "batches of small queries to random ranks, as in genome assembly", generate_genome},
              {"ns3", "irregular sends, then an allreduce to agree on the time", generate_ns3}});
  for (std::size_t kind = 0; kind < collective_names.size(); ++kind) {
    all.push_back({std::string(collective_names[kind]), "one call of this collective",
                   [kind](Settings& options) { return generate_collective(options, static_cast<Collective>(kind)); }});
  }
  return all;
}

Settings read_options(const std::string& text, std::string_view list) {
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

}  // namespace

const std::vector<Generator>& generators() {
  static const std::vector<Generator> all = make_generators();
  return all;
}

std::unique_ptr<Workload> generate(const std::string& text) {
  const std::size_t colon = std::min(text.find(':'), text.size());
  const std::string name = lower(trim(text.substr(0, colon)));
  std::vector<std::string> names;
  for (const Generator& generator : generators()) {
    names.push_back(generator.name);
    if (generator.name != name) continue;
    Settings options = read_options(text, std::string_view(text).substr(std::min(colon + 1, text.size())));
    Generated made = generator.make(options);
    options.refuse_unknown_keys();
    return make_program(text, made.ranks, std::move(made.program), std::move(made.communicators), made.needs_gpus);
  }
  if (colon == text.size()) throw InputError("{}: there is no such trace; `fabrisim list` names the generators", text);
  throw InputError("{}: there is no such trace or generator; the nearest generator is {}", text, nearest(name, names));
}

}  // namespace fabrisim
