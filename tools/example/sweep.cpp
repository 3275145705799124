// Sweeps a workload over the latency of a machine's links, and stores the quickest run.

#include <algorithm>
#include <iostream>
#include <thread>

#include "tools/api/fabrisim.hpp"

namespace {

using namespace fabrisim;

void sweep_and_store(const std::filesystem::path& folder) {
  Scenario scenario{.machine = load_machine("example-torus"),
                    .workload = load_workload("halo3d:ranks=64,size=4KiB,iterations=2"),
                    .layout = {.ranks_per_node = 1}};
  scenario.machine.set("switch.latency", nanoseconds(80));

  const std::vector latencies{nanoseconds(20), nanoseconds(200), nanoseconds(2000)};
  const Sweep grid = sweep(scenario, {.axes = {vary("links.latency", latencies)}},
                           {.threads = std::max(std::thread::hardware_concurrency(), 1U)});
  std::cout << View(grid).text();

  // A result is a typed value. `required` throws if that point failed or deadlocked.
  const auto quickest = std::min_element(grid.points.begin(), grid.points.end(), [](const auto& a, const auto& b) {
    return a.result.required().time < b.result.required().time;
  });
  scenario.machine.set("links.latency", latencies[quickest->values[0]]);
  View(run(scenario, {.detailed = true})).store(folder);

  const StoredResult stored = load_result(folder);
  std::cout << "\nStored a run of " << show(stored.time()) << " in " << folder.string() << "\n";
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::cerr << "usage: fabrisim-sweep FOLDER\n";
    return 2;
  }
  try {
    sweep_and_store(argv[1]);
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
  return 0;
}
