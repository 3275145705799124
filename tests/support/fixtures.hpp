#pragma once

#include <filesystem>
#include <functional>

#include "mpi_replay/scenario/simulate.hpp"
#include "mpi_replay/workloads/load.hpp"
#include "mpi_replay/workloads/program.hpp"
#include "sim/io/files.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {

/// Its path has spaces.
class Folder : public Pinned {
 public:
  [[nodiscard]] std::string path(const std::string& name = "") const { return root_.path() / name; }
  /// Returns the file's path.
  std::string write(const std::string& name, std::string_view content) const;

 private:
  TemporaryFolder root_{"fabrisim test "};
};

const Catalog& test_catalog();

/// A machine as the command line's options give one.
struct MachineOptions {
  std::string machine;
  std::vector<std::string> assignments{};
  std::string library{};
  Damage damage{};
  /// Each is `NAME=VALUE`.
  std::vector<std::string> environment{};
  std::string job_script{};
  NetworkModel model = NetworkModel::packet;
};
MachineConfig config_of(const MachineOptions& options);
/// A copy, which a test may change.
System load_system(const MachineOptions& options);

/// Round figures for checks by hand: links of 1 GB/s (a nanosecond a byte) and 100 ns, switches of 50 ns, packets of
/// 1,000 + 24 bytes, one core a node, and the library `ideal`.
System plain_system(const std::string& topology, std::vector<std::string> settings = {}, const Damage& damage = {});
inline constexpr const char* one_switch = "{kind: fat-tree, down: [80]}";
/// On a plain system that is idle.
Time plain_flight(std::int64_t bytes, std::int64_t switches);

struct RandomTopology {
  std::string kind;
  std::string yaml;
  std::shared_ptr<Folder> files{};
};
RandomTopology random_topology(Random& random);
/// Settings for each routing algorithm of that kind of topology, in several variants.
std::vector<std::string> routing_settings(const std::string& kind);
std::uint32_t between(Random& random, std::uint32_t least, std::uint32_t most);

using Script = std::vector<std::vector<Operation>>;
std::unique_ptr<Workload> scripted(Script script, std::vector<Communicator> communicators = {});
Operation after(Time compute, Operation operation = {});

Result run_on(const System& system, const Workload& workload, const Execution& execution = {},
              bool allow_incomplete = false);
Result run_on(const System& system, Script script);
Result run_on(const System& system, const std::string& workload);

/// A rank's operations, without those that only compute.
std::vector<Operation> operations_of(const Workload& workload, RankId rank);
/// A rank's collectives with their sizes filled in.
std::vector<CollectiveCall> collectives_of(const Workload& workload, RankId rank);

/// The text of what `action` throws; empty if it does not.
std::string error_of(const std::function<void()>& action);
/// Empty if the text has all the words; else a complaint that shows it.
std::string lacks(const std::string& text, const std::vector<std::string>& words);

template <class Unit>
std::ostream& operator<<(std::ostream& out, Amount<Unit> amount) {
  return out << amount.count();
}

}  // namespace fabrisim
