#include "tools/studies/sweep/sweep.hpp"

#include <fmt/format.h>

#include "sim/error.hpp"
#include "sim/io/files.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "tools/report/value.hpp"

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
  return to_json(Object{{"status", result.status_name()},
                        {"why", result.why},
                        {"time_ps", result.time.count()},
                        {"unexpected_bytes", result.unexpected},
                        {"computing", result.computing},
                        {"approximations", result.approximations},
                        {"warnings", result.warnings},
                        {"idle_variables", result.idle_variables},
                        {"messages", result.messages},
                        {"messages_between_nodes", result.messages_between_nodes},
                        {"digest", std::to_string(result.digest)}});
}

/// A file that is missing or damaged only means that the point is run again.
bool read_point(const fs::path& path, TrialResult& result) {
  try {
    const Value point = from_json(read_bytes(path));
    if (!std::holds_alternative<std::int64_t>(point["time_ps"].content())) return false;
    result.status = point["status"].text() == "done" ? TrialResult::Status::done : TrialResult::Status::deadlock;
    result.why = point["why"].text();
    result.time = Time(std::get<std::int64_t>(point["time_ps"].content()));
    result.unexpected = Bytes(std::llround(point["unexpected_bytes"].number()));
    result.computing = point["computing"].number();
    for (const auto& [name, list] :
         {std::pair("approximations", &result.approximations), std::pair("warnings", &result.warnings),
          std::pair("idle_variables", &result.idle_variables)}) {
      for (const Value& sentence : point[name].list()) list->push_back(sentence.text());
    }
    result.messages = std::llround(point["messages"].number());
    result.messages_between_nodes = std::llround(point["messages_between_nodes"].number());
    result.digest = std::strtoull(point["digest"].text().c_str(), nullptr, 10);
    return true;
  } catch (const InputError&) {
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
