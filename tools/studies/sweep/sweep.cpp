#include "tools/studies/sweep/sweep.hpp"

#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "sim/error.hpp"
#include "sim/io/files.hpp"
#include "sim/settings/settings_yaml.hpp"

namespace fabrisim {
namespace {

namespace fs = std::filesystem;

/// Of a file, or of a folder's files.
std::uint64_t hash_of_content(const fs::path& path) {
  if (!is_directory(path)) return hash_of_text(read_bytes(path));
  std::uint64_t sum = 0;
  for (const auto& entry : fs::directory_iterator(path)) {
    if (entry.is_regular_file()) sum += hash_of(hash_of_text(entry.path().filename().string()), hash_of_content(entry));
  }
  return sum;
}

/// `start` stands for the program and the workload.
std::uint64_t hash_of_point(std::uint64_t start, const Setup& setup, const Scenario& scenario) {
  const Settings& settings = setup.system().settings;
  const Machine& machine = scenario.machine;
  const Surroundings& around = scenario.surroundings;
  std::uint64_t hash = hash_of_text(fmt::format(
      "{} {} {} {} {} {} {} {} {}", start, write_yaml(settings), static_cast<int>(machine.model), scenario.seed,
      scenario.compute_scale, scenario.allow_incomplete, static_cast<int>(scenario.buffers), around.background_load,
      around.classes ? (*around.classes)[0].name + " " + (*around.classes)[1].name : ""));
  for (const auto& [key, setting] : settings.values()) {
    if (setting.is_path) hash = hash_of(hash, hash_of_content(setting.words.front()));
  }
  // A site's file may include others.
  for (PortId port = 0; machine.topology->family() == "file" && port < machine.wiring().ports(); ++port)
    hash = hash_of(hash, machine.wiring().peer(port));
  for (const LinkSpec& link : machine.links) hash = hash_of(hash, link.bandwidth.bytes_per_s);
  for (const bool failed : machine.failed) hash = hash_of(hash, failed);
  for (const LinkClass link_class : machine.damaged_classes) hash = hash_of(hash, link_class);
  for (const RankSlot slot : scenario.placement) hash = hash_of(hash, slot.nic);
  for (const Neighbour& neighbour : around.neighbours) {
    hash = hash_of(hash, neighbour.workload->fingerprint());
    for (const RankSlot slot : neighbour.placement) hash = hash_of(hash, slot.nic);
  }
  return hash;
}

std::string point_text(const TrialResult& result) {
  const nlohmann::ordered_json point{{"status", result.status_name()},
                                     {"why", result.why},
                                     {"time_ps", result.time.count()},
                                     {"unexpected_bytes", result.unexpected.count()},
                                     {"computing", result.computing},
                                     {"approximations", result.approximations},
                                     {"warnings", result.warnings},
                                     {"idle_variables", result.idle_variables},
                                     {"messages", result.messages},
                                     {"messages_between_nodes", result.messages_between_nodes},
                                     {"digest", std::to_string(result.digest)}};
  return point.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

/// A file that is missing or damaged only means that the point is run again.
bool read_point(const fs::path& path, TrialResult& result) {
  try {
    const auto point = nlohmann::ordered_json::parse(read_bytes(path));
    if (!point.at("time_ps").is_number_integer()) return false;
    TrialResult read = result;
    read.status = point.at("status") == "done" ? TrialResult::Status::done : TrialResult::Status::deadlock;
    point.at("why").get_to(read.why);
    read.time = Time(point.at("time_ps").get<std::int64_t>());
    read.unexpected = Bytes(point.at("unexpected_bytes").get<std::int64_t>());
    read.computing = point.at("computing").is_null() ? std::nan("") : point.at("computing").get<double>();
    point.at("approximations").get_to(read.approximations);
    point.at("warnings").get_to(read.warnings);
    point.at("idle_variables").get_to(read.idle_variables);
    point.at("messages").get_to(read.messages);
    point.at("messages_between_nodes").get_to(read.messages_between_nodes);
    read.digest = std::strtoull(point.at("digest").get<std::string>().c_str(), nullptr, 10);
    result = std::move(read);
    return true;
  } catch (const InputError&) {
    return false;
  } catch (const nlohmann::ordered_json::exception&) {
    return false;
  }
}

}  // namespace

std::vector<SweepResult> run_sweep(const std::vector<SweepPoint>& points, const Workload& workload,
                                   const fs::path& folder, const TrialRunner& runner) {
  if (points.empty()) return {};
  const std::uint64_t start = folder.empty() ? 0 : hash_of(hash_of_content(this_program()), workload.fingerprint());
  const auto run_point = [&](std::size_t index, const Execution& own) {
    SweepResult point;
    fs::path path;
    const auto is_known = [&](const Setup& setup, const Scenario& scenario, TrialResult& result) {
      if (!folder.empty()) path = folder / fmt::format("{:016x}.json", hash_of_point(start, setup, scenario));
      return point.cached = !path.empty() && read_point(path, result);
    };
    point.result = TrialRunner{runner.catalog, own}.run({points[index].choice, &workload}, is_known);
    if (!path.empty() && !point.cached && point.result.status != TrialResult::Status::failed)
      write_whole(path, point_text(point.result));
    return point;
  };
  return hand_out(points.size(), runner.execution, run_point, runner.room_for({points.front().choice, &workload}));
}

}  // namespace fabrisim
