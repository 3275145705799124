#include "support/hybrid_trials.hpp"

#include <fmt/format.h>

#include <cmath>

#include "tools/api/run.hpp"

namespace fabrisim {
namespace {

struct TrialMachine {
  std::string name;
  std::vector<std::string> settings;
  std::uint32_t most_ranks_a_node;
  /// On a typical route.
  double switches;
};

struct TrialPattern {
  std::string start;
  /// A rank's messages of the given size in one iteration: so many, times the ranks to this power.
  double messages;
  double power;
};

template <class Item>
const Item& one_of(Random& random, const std::vector<Item>& items) {
  return items[random.below(static_cast<std::uint32_t>(items.size()))];
}

std::string draw_workload(Random& random, std::uint32_t ranks, double packets_a_rank, Bytes payload, bool is_large) {
  static const std::vector<TrialPattern> patterns{
      {"halo3d:", 6, 0},    {"halo2d:overlap=true,", 4, 0}, {"halo1d:", 2, 0},    {"alltoall:", 1, 1},
      {"allreduce:", 2, 0}, {"allgather:", 1, 1},           {"bcast:", 2, 0},     {"gather:", 3, 0},
      {"fft:", 2, 0.5},     {"reduce_scatter:", 1, 1},      {"wavefront:", 16, 0}};
  TrialPattern pattern = one_of(random, patterns);
  while (4 * std::pow(ranks, pattern.power) > packets_a_rank) pattern = one_of(random, patterns);
  const double each = packets_a_rank / pattern.messages / std::pow(ranks, pattern.power);
  std::int64_t iterations = between(random, 1, 2);
  auto size = static_cast<std::int64_t>(each / static_cast<double>(iterations) * payload.real()) / 8 * 8;
  if (random.below(is_large ? 4 : 2) == 0) {
    size = one_of<std::int64_t>(random, {8, 1000, 9000, 40'000, 130'000});
    // A message costs the simulator as much as several packets.
    iterations =
        std::clamp<std::int64_t>(std::llround(each / (8 + static_cast<double>(size) / payload.real())), 1, 5000);
  }
  // In a large job it is in proportion to the traffic, since that decides how long trains may be.
  const std::int64_t compute_us =
      is_large ? std::llround(one_of<double>(random, {0, 0.5, 2, 8}) * packets_a_rank / static_cast<double>(iterations))
               : one_of<int>(random, {0, 0, 5, 50});
  return fmt::format("{}ranks={},size={},iterations={},compute={}us", pattern.start, ranks, size, iterations,
                     compute_us);
}

double busiest_link(const Result& result) {
  double most = 0;
  for (PortId port = 0; port < result.network.link_bytes.size(); ++port) {
    most =
        std::max(most, result.network.link_bytes[port].real() / result.machine().link_at(port).bandwidth.bytes_per_s);
  }
  return most / to_seconds(result.time);
}

HybridTrial try_out(const MachineOptions& options, const std::string& workload, const JobLayout& layout,
                    std::uint64_t seed) {
  std::string words = fmt::format("{} --on {} --ppn {} --placement {} --allocation {} --seed {}", workload,
                                  options.machine, layout.ranks_per_node, layout.placement, layout.allocation, seed);
  for (const std::string& setting : options.assignments) words += fmt::format(" --set '{}'", setting);
  if (!options.library.empty()) words += " --mpi " + options.library;
  if (options.damage.any()) words += options.damage.slow_links.empty() ? " --fail-links 1%" : " --slow-links 5%:0.5";
  return {
      BothModels({.machine = config_of(options), .workload = load_workload(workload), .layout = layout, .seed = seed}),
      words};
}

HybridTrial crowded_trial(std::uint64_t seed, double crossings) {
  Random random(seed, for_workload, 0);
  const auto machine = one_of<std::string>(random, {"frontier", "lumi", "lumi-c", "archer2", "polaris", "alps"});
  const JobLayout layout{one_of<std::uint32_t>(random, {2, 4, 4}),
                         one_of<std::string>(random, {"random", "random", "random", "block"}), "first"};
  const std::uint32_t nodes = one_of<std::uint32_t>(random, {128, 160, 216, 256, 400, 512, 768, 1024});
  const std::uint32_t ranks = layout.ranks_per_node * std::min(nodes, machine == "polaris" ? 512U : nodes);
  const std::int64_t dimensions = between(random, 1, 3);
  const std::int64_t iterations = one_of<int>(random, {1, 1, 2, 4});
  // Packets have about 2 KiB, and cross four switches. Shorter messages than these take no trains.
  const double size_kib = crossings / 4 / ranks / static_cast<double>(dimensions * iterations);
  const std::string workload = fmt::format("halo{}d:ranks={},size={}KiB,iterations={},compute={}us", dimensions, ranks,
                                           std::max<std::int64_t>(64, std::llround(size_kib) / between(random, 1, 4)),
                                           iterations, one_of<int>(random, {0, 0, 0, 20, 100}));
  return try_out({machine}, workload, layout, seed);
}

}  // namespace

BothModels::BothModels(System system, const Workload& workload, const Execution& execution)
    : exact(run_on(system, workload, execution)) {
  system.machine.model = NetworkModel::hybrid;
  quick = run_on(system, workload, execution);
}

BothModels::BothModels(Scenario scenario) {
  const auto run_as = [&](NetworkModel model) {
    scenario.machine.use_model(model);
    return run(scenario, {.warn = [](const std::string&) {}});
  };
  exact = run_as(NetworkModel::packet);
  quick = run_as(NetworkModel::hybrid);
}

double BothModels::median_latency_error() const {
  return quick.messages.latency.percentile(50).real() / exact.messages.latency.percentile(50).real() - 1;
}

double BothModels::busiest_link_error() const { return busiest_link(quick) / busiest_link(exact) - 1; }

HybridTrial hybrid_trial(std::uint64_t seed, double crossings, TrialKind kind) {
  if (kind == TrialKind::crowded) return crowded_trial(seed, crossings);
  const bool is_large = kind == TrialKind::large;
  static const std::vector<TrialMachine> machines{
      {"frontier", {}, 8, 3},
      {"lumi", {}, 8, 3},
      {"archer2", {}, 8, 3},
      {"leonardo", {}, 4, 3},
      {"lassen", {}, 4, 4},
      {"example-torus", {"routing.algorithm=deterministic"}, 1, 6},
      {"example-torus", {"routing.algorithm=adaptive"}, 1, 6},
      {"example-dragonfly", {"routing.algorithm=deterministic"}, 1, 4},
      {"example-dragonfly", {"routing.algorithm=adaptive"}, 2, 4},
      {"example-fat-tree", {"topology.up=[2,8]"}, 1, 4},
      {"example-fat-tree", {"topology.up=[4,4]", "routing.algorithm=adaptive"}, 2, 4},
      {"example-fat-tree", {"topology={kind: hyperx, dims: [8, 8], nics_per_switch: 8}"}, 2, 3},
      {"example-fat-tree", {"topology={kind: slim-fly, q: 7, nics_per_switch: 6}"}, 2, 3},
      {"example-ndr", {}, 4, 3},
      {"example-ndr", {"routing.algorithm=adaptive", "congestion_control.kind=infiniband"}, 4, 3},
      {"example-roce", {}, 4, 3},
      {"example-ultra-ethernet", {}, 4, 6},
      {"dgx-h100", {}, 8, 2}};
  Random random(seed, for_workload, 0);
  const TrialMachine& machine = one_of(random, machines);
  MachineOptions options{machine.name, machine.settings,
                         one_of<std::string>(random, {"", "", "", "openmpi-ucx", "ideal"})};
  std::vector<std::string>& settings = options.assignments;
  if (is_large && random.below(2) == 0) settings.emplace_back("mpi.collectives.alltoall=pairwise");
  options.damage.seed = seed;
  if (const std::uint32_t draw = random.below(10); draw == 0) {
    options.damage.failed_links = "1%";
  } else if (draw == 1) {
    options.damage.slow_links = {"5%:0.5"};
  }
  const std::uint32_t ranks_per_node = std::min(machine.most_ranks_a_node, one_of<std::uint32_t>(random, {1, 4, 8}));
  const std::uint32_t ranks =
      ranks_per_node * (is_large ? one_of<std::uint32_t>(random, {100, 128, 216, 256, 400, 512})
                                 : one_of<std::uint32_t>(random, {4, 8, 12, 16, 27, 32, 48, 64}));
  const JobLayout layout{ranks_per_node, one_of<std::string>(random, {"block", "block", "random"}),
                         one_of<std::string>(random, {"first", "random", "spread"})};
  const Bytes payload = config_of(options).hardware()->packet.payload;
  return try_out(options, draw_workload(random, ranks, crossings / machine.switches / ranks, payload, is_large), layout,
                 seed);
}

}  // namespace fabrisim
