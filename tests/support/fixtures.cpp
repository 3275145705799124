#include "support/fixtures.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <fstream>

#include "models/routing/algorithms.hpp"
#include "sim/text.hpp"

namespace fabrisim {

Folder::Folder() {
  std::string name = std::filesystem::temp_directory_path() / "fabrisim test XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("no scratch folder");
  root_ = name;
}

Folder::~Folder() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string Folder::write(const std::string& name, std::string_view content) const {
  std::filesystem::create_directories((root_ / name).parent_path());
  std::ofstream(root_ / name, std::ios::binary) << content;
  return path(name);
}

const Catalog& test_catalog() {
  static const Catalog catalog(FABRISIM_SOURCE "/configs");
  return catalog;
}

System plain_system(const std::string& topology, std::vector<std::string> settings) {
  const Folder folder;
  const std::string file = folder.write("plain.yaml", "topology: " + topology + R"(
links: {bandwidth: 1 GB/s, latency: 100 ns}
switch: {latency: 50 ns, buffer: 16 KiB}
packet: {payload: 1000, overhead: 24}
node: {cores: 1, flops: 1 G/s, latency: 200 ns, copy_bandwidth: 1 GB/s, memory_bandwidth: 100 GB/s}
nic: {latency: 0 ns, message_rate: 1000 G/s}
mpi: {library: ideal, eager_limit: 4000}
)");
  return load_system({file, std::move(settings)}, test_catalog());
}

Time plain_flight(std::int64_t bytes, std::int64_t switches) {
  const std::int64_t packets = std::max<std::int64_t>(1, divide_up(bytes, 1000));
  return nanoseconds(100 * (switches + 1) + 50 * switches + bytes + 24 * packets);
}

std::uint32_t between(Random& random, std::uint32_t least, std::uint32_t most) {
  return least + random.below(most - least + 1);
}

RandomTopology random_topology(Random& random) {
  const auto list = [&](std::uint32_t length, std::uint32_t least, std::uint32_t most) {
    std::vector<std::string> items(length);
    for (std::string& item : items) item = std::to_string(between(random, least, most));
    return "[" + join(items) + "]";
  };
  const std::uint32_t depth = between(random, 1, 3);
  switch (random.below(3)) {
    case 0: {
      std::vector<std::string> wraps(depth);
      for (std::string& wrap : wraps) wrap = random.below(4) == 0 ? "false" : "true";
      return {"torus", fmt::format("{{kind: torus, dims: {}, wrap: [{}]}}", list(depth, 2, 12 / depth), join(wraps))};
    }
    case 1: {
      const std::string down = list(depth, 2, 4);
      return {"fat-tree", fmt::format("{{kind: fat-tree, down: {}, up: {}}}", down, list(depth - 1, 1, 4))};
    }
    default: {
      const std::array sizes{between(random, 1, 7), between(random, 1, 4), between(random, 2, 3),
                             between(random, 1, 5)};
      return {"dragonfly", fmt::format("{{kind: dragonfly, groups: {}, switches_per_group: {}, nics_per_switch: {}, "
                                       "links_per_group_pair: {}}}",
                                       sizes[0], sizes[1], sizes[2], sizes[3])};
    }
  }
}

std::vector<std::string> routing_settings(const std::string& kind) {
  std::vector<std::string> settings;
  for (const RoutingAlgorithm& algorithm : routing_algorithms()) {
    if (algorithm.topology == kind) settings.push_back(fmt::format("routing.algorithm={}", algorithm.name));
  }
  return settings;
}

namespace {

class WithWildcards final : public Workload {
 public:
  explicit WithWildcards(std::unique_ptr<Workload> inner) : Workload(marked(inner->info())), inner_(std::move(inner)) {}
  [[nodiscard]] std::unique_ptr<OperationStream> open() const override { return inner_->open(); }

 private:
  static WorkloadInfo marked(WorkloadInfo info) {
    info.has_wildcards = true;
    return info;
  }
  std::unique_ptr<Workload> inner_;
};

}  // namespace

std::unique_ptr<Workload> scripted(Script script, std::vector<Communicator> communicators) {
  const auto ranks = static_cast<std::uint32_t>(script.size());
  Program program = [script = std::move(script)](RankId rank, std::int64_t index) {
    return index < std::ssize(script[rank]) ? std::optional(script[rank][static_cast<std::size_t>(index)])
                                            : std::nullopt;
  };
  return std::make_unique<WithWildcards>(make_program("script", ranks, std::move(program), std::move(communicators)));
}

Operation after(Time compute, Operation operation) {
  operation.compute = compute;
  return operation;
}

Result run_on(const System& system, const Workload& workload, const Execution& execution, bool allow_incomplete) {
  const Job job = place_job(system.machine, workload.info(), {});
  return simulate({system.machine, system.library, workload, job.placement, 1, 1, allow_incomplete}, execution);
}

Result run_on(const System& system, Script script) { return run_on(system, *scripted(std::move(script))); }
Result run_on(const System& system, const std::string& workload) { return run_on(system, *load_workload(workload)); }

std::vector<Operation> operations_of(const Workload& workload, RankId rank) {
  std::vector<Operation> operations;
  const auto stream = workload.open();
  for (Operation operation; stream->next(rank, operation);) {
    if (operation.kind != OpKind::nothing) operations.push_back(operation);
  }
  return operations;
}

std::vector<CollectiveCall> collectives_of(const Workload& workload, RankId rank) {
  std::vector<CollectiveCall> calls;
  for (const Operation& operation : operations_of(workload, rank)) {
    if (operation.kind != OpKind::collective || operation.internal) continue;
    calls.push_back(workload.open()->collective_call(operation, workload.info().communicators[operation.communicator]));
  }
  return calls;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "";
}

std::string lacks(const std::string& text, const std::vector<std::string>& words) {
  for (const std::string& word : words) {
    if (text.find(word) == std::string::npos) return fmt::format("no '{}' in: {}", word, text);
  }
  return "";
}

}  // namespace fabrisim
