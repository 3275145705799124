// A libFuzzer program for the parser that FABRISIM_PARSER names. Whatever the input, only InputError may be thrown.
#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

#include "models/machine/hwloc_file.hpp"
#include "models/placement/rank_files.hpp"
#include "models/placement/scheduler.hpp"
#include "models/routing/algorithms.hpp"
#include "models/routing/idle_route.hpp"
#include "models/topology/host_list.hpp"
#include "models/topology/registry.hpp"
#include "models/topology/site/site_file.hpp"
#include "mpi_replay/formats/formats.hpp"
#include "mpi_replay/workloads/load.hpp"
#include "protocols/ccl/tuner_file.hpp"
#include "protocols/collectives/rule.hpp"
#include "protocols/mpi/environment/job_script.hpp"
#include "protocols/tuning/tuning_file.hpp"
#include "sim/error.hpp"
#include "sim/io/files.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "tools/calibration/measurements.hpp"

namespace fabrisim {
namespace {

using Input = std::string_view;

/// Returns the file's path.
std::string saved(const std::string& name, Input content) {
  static const TemporaryFolder folder("fabrisim-fuzz-");
  std::string path = folder.path() / name;
  std::filesystem::remove(path);  // some file systems flush a file that is overwritten
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

/// Up to eight files, between lines of `--`.
std::vector<Input> rank_parts(Input input) {
  constexpr Input mark = "\n--\n";
  std::vector<Input> parts;
  for (std::size_t end = input.find(mark); end != Input::npos && parts.size() < 7; end = input.find(mark)) {
    parts.push_back(input.substr(0, end));
    input.remove_prefix(end + mark.size());
  }
  parts.push_back(input);
  return parts;
}

void read_through(std::string_view format, const std::string& anchor) {
  const auto workload = entry_named(trace_formats(), format).read(anchor);
  const WorkloadInfo& info = workload->info();
  const auto stream = workload->open();
  for (RankId rank = 0; rank < info.ranks; ++rank) {
    for (Operation operation; stream->next(rank, operation);) {
      if (operation.request != blocking) stream->complete(rank, operation.request);
      if (operation.kind == OpKind::collective)
        stream->collective_call(operation, info.communicators[operation.communicator]);
    }
  }
}

std::string bare_file(Input bytes) { return std::string(bytes); }

/// A DUMPI file around some records, so that a change of their length does not spoil the index.
std::string framed_records(Input records) {
  const auto word = [](std::uint64_t value) {
    std::string bytes;
    for (int shift = 56; shift >= 0; shift -= 8) bytes += static_cast<char>(value >> shift);
    return bytes;
  };
  constexpr std::uint64_t magic = 0xffaadd44554d5049;
  std::string file = word(magic) + '\x0d' + std::string(20, '\0') + std::string(records) + "\x01\x25";
  for (const std::uint64_t value : std::array<std::uint64_t, 8>{magic, 0, 0, 0, 8, 21, 0, 0}) file += word(value);
  return file;
}

template <std::string (*frame)(Input)>
void fuzz_dumpi(Input input) {
  const std::vector<Input> parts = rank_parts(input);
  for (std::size_t rank = 0; rank < parts.size(); ++rank) saved(fmt::format("t-{:04}.bin", rank), frame(parts[rank]));
  read_through("dumpi", saved("t.meta", fmt::format("numprocs={}\nfileprefix=t\n", parts.size())));
}

void fuzz_simgrid(Input input) {
  std::string list;
  int rank = 0;
  for (const Input part : rank_parts(input)) list += saved(fmt::format("{}.txt", rank++), part) + "\n";
  read_through("simgrid", saved("list.txt", list));
}

void fuzz_rank_files(std::string_view format, std::string_view ending, Input input) {
  const std::vector<Input> parts = rank_parts(input);
  std::string first;
  // The files of a longer input must not stay beside these.
  for (std::size_t rank = 8; rank-- > 0;) {
    first = saved(fmt::format("t.{}{}", rank, ending), rank < parts.size() ? parts[rank] : "");
    if (rank >= parts.size()) std::filesystem::remove(first);
  }
  read_through(format, first);
}

template <SiteReader* read>
void fuzz_site(Input input) {
  const std::string path = saved("site.txt", input);
  Settings settings("site");
  is_site_file(path);
  read(path, settings);
}

template <auto... parse>
void fuzz_each(Input input) {
  const auto attempt = [&](auto one) {
    try {
      return show(one(input));
    } catch (const InputError& error) {
      return std::string(error.what());
    }
  };
  (attempt(parse), ...);
}

void fuzz_benchmark(const std::string& name, Input input) {
  read_benchmark_file(saved(name, input), "", {}, [](const std::string& /*warning*/) {});
}

const Topology& small_torus() {
  static const auto torus = [] {
    Settings settings("torus");
    settings.overlay(read_assignment("topology.dims=[2,3]", "torus"));
    return settings.pick({"topology.kind", "torus", ""}, topology_kinds()).read(settings);
  }();
  return *torus;
}

void fuzz_job_log(Input input) { schedule_moment(small_torus(), read_job_log(saved("jobs.txt", input)), {2, 1}); }

void fuzz_hwloc(Input input) {
  Settings settings("node");
  settings.overlay({{"node.hwloc", {{saved("node.xml", input)}, false, Source::file, "node", ""}}});
  apply_hwloc_file(settings, 2);
}

void fuzz_placement(Input input) {
  const std::string path = saved("ranks.txt", input);
  is_map_file(small_torus(), path) ? read_map_file(small_torus(), NodeSpec{4, {}, {}, {}, {}}, path, {4, 2},
                                                   [](std::uint32_t nodes) { return std::vector<NodeId>(nodes); })
                                         .nodes
                                   : read_rank_order(path, 4);
}

template <TuningFormat (*format)()>
void fuzz_tuning(Input input) {
  Settings settings("rules");
  for (const auto& [kind, texts] : format().read(saved("rules.txt", input), settings)) {
    for (const std::string& text : texts) static_cast<void>(Rule(kind, text));
  }
}

/// For two switches, 0x10 and 0x11, each with one host, whose LIDs are 1 and 2.
void fuzz_ibroute(Input input) {
  static const auto fabric = [] {
    Settings settings("site");
    return read_ibnetdiscover(saved("fabric.txt",
                                    "CA 1 1 0xa1 4x QDR - SW 8 1 0x10 ( 'a' - 's0' )\nCA 2 1 0xa2 4x QDR - SW 9 1 0x11 "
                                    "( 'b' - 's1' )\nSW 8 2 0x10 4x QDR - SW 9 2 0x11 ( 's0' - 's1' )\n"),
                              settings);
  }();
  Settings settings("site");
  settings.overlay({{"topology.forwarding", {{saved("routes.txt", input)}, false, Source::file, "site", ""}}});
  const auto routing = read_routing_algorithm(settings, "file").make(*fabric, settings);
  idle_route(fabric->wiring(), *routing, 0, 1);
}

struct Parser {
  std::string_view name;
  void (*read)(Input);
};

constexpr auto parsers = std::to_array<Parser>({
    {"dumpi", fuzz_dumpi<bare_file>},
    {"dumpi-records", fuzz_dumpi<framed_records>},
    {"dumpi-meta", [](Input input) { read_through("dumpi", saved("t.meta", input)); }},
    {"simgrid", fuzz_simgrid},
    {"goal", [](Input input) { read_through("goal", saved("t.goal", input)); }},
    {"kineto", [](Input input) { fuzz_rank_files("kineto", ".pt.trace.json", input); }},
    {"chakra", [](Input input) { fuzz_rank_files("chakra", ".et", input); }},
    {"model",
     [](Input input) {
       const auto model = load_workload(saved("t.yaml", input) + ":ranks=6");
       Operation operation;
       model->open()->next(0, operation);
     }},
    {"ibnetdiscover", fuzz_site<read_ibnetdiscover>},
    {"iblinkinfo", fuzz_site<read_iblinkinfo>},
    {"simgrid-platform", fuzz_site<read_simgrid_platform>},
    {"slurm", fuzz_site<read_slurm_topology>},
    {"host-table", fuzz_site<read_slingshot_table>},
    {"host-list", [](Input input) { expand_host_list(input); }},
    {"units", fuzz_each<parse_time, parse_bytes, parse_bandwidth, parse_rate, parse_number, parse_integer>},
    {"benchmark", [](Input input) { fuzz_benchmark("benchmark.out", input); }},
    {"benchmark-csv", [](Input input) { fuzz_benchmark("pingpong.csv", input); }},
    {"nccl-tests",
     [](Input input) {
       read_benchmark_file(saved("all_gather.log", input), "", {"", true}, [](const std::string& /*warning*/) {});
     }},
    {"nccl-tuner",
     [](Input input) {
       Settings settings("tuner");
       read_tuner_file(saved("tuner.csv", input), settings);
     }},
    {"job-log", fuzz_job_log},
    {"hwloc", fuzz_hwloc},
    {"placement", fuzz_placement},
    {"job-script", [](Input input) { read_job_script(saved("job.sh", input)); }},
    {"open-mpi-rules", fuzz_tuning<open_mpi_tuning>},
    {"mpich-selection", fuzz_tuning<mpich_tuning>},
    {"ibroute", fuzz_ibroute},
    {"yaml", [](Input input) { read_yaml_file(saved("m.yaml", input), Source::file); }},
});

const Parser& chosen_parser() {
  const char* const wanted = std::getenv("FABRISIM_PARSER");
  try {
    return entry_named(parsers, wanted == nullptr ? "" : wanted);
  } catch (const InputError& error) {
    fmt::print(stderr, "FABRISIM_PARSER: {}\n", error.what());
  }
  std::_Exit(2);
}

}  // namespace
}  // namespace fabrisim

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const fabrisim::Parser& parser = fabrisim::chosen_parser();
  try {
    parser.read({reinterpret_cast<const char*>(data), size});
  } catch (const fabrisim::InputError&) {
    return 0;
  }
  return 0;
}
