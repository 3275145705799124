#include "tools/studies/point_cache.hpp"

#include <fmt/format.h>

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
std::uint64_t hash_of_point(std::uint64_t start, const PlacedScenario& placed) {
  const Scenario& scenario = placed.scenario;
  const Settings& settings = placed.system->settings;
  const Machine& machine = placed.machine();
  const OtherTraffic& others = placed.others;
  std::uint64_t hash = hash_of_text(fmt::format(
      "{} {} {} {} {} {} {} {} {} {}", start, scenario.jitter, write_yaml(settings), static_cast<int>(machine.model),
      scenario.seed, scenario.compute_scale, scenario.allow_incomplete, static_cast<int>(scenario.buffers),
      others.background_load, others.classes ? (*others.classes)[0].name + " " + (*others.classes)[1].name : ""));
  for (const auto& [key, setting] : settings.values()) {
    if (setting.is_path) hash = hash_of(hash, hash_of_content(setting.words.front()));
  }
  // A site's file may include others.
  for (PortId port = 0; machine.topology->family() == "file" && port < machine.wiring().ports(); ++port)
    hash = hash_of(hash, machine.wiring().peer(port));
  for (const LinkSpec& link : machine.links) hash = hash_of(hash, link.bandwidth.bytes_per_s);
  for (const double scale : scenario.rank_compute_scales) hash = hash_of(hash, 1e9 * scale);
  for (const bool failed : machine.failed) hash = hash_of(hash, failed);
  for (const LinkClass link_class : machine.damaged_classes) hash = hash_of(hash, link_class);
  for (const RankSlot slot : placed.placement()) hash = hash_of(hash, slot.nic, slot.core, slot.gpu);
  for (const PlacedNeighbour& neighbour : others.neighbours) {
    hash = hash_of(hash, neighbour.workload->fingerprint(), 1e9 * neighbour.compute_scale);
    for (const RankSlot slot : neighbour.placement) hash = hash_of(hash, slot.nic, slot.core, slot.gpu);
  }
  return hash;
}

/// Returns false for a file that is missing or damaged, which only means that the point is run again.
bool read_point(const fs::path& path, TrialResult& result) {
  try {
    const auto point = nlohmann::ordered_json::parse(read_bytes(path));
    if (!point.at("time_ps").is_number_integer()) return false;
    TrialResult read = result;
    read.status = point.at("status") == "done" ? TrialResult::Status::done : TrialResult::Status::deadlock;
    point.at("why").get_to(read.why);
    read.time = Time(point.at("time_ps").get<std::int64_t>());
    read.least_real = Time(point.at("least_real_ps").get<std::int64_t>());
    read.most_real = Time(point.at("most_real_ps").get<std::int64_t>());
    read.unexpected = Bytes(point.at("unexpected_bytes").get<std::int64_t>());
    for (std::size_t cause = 0; cause < read.causes.size(); ++cause)
      read.causes.at(cause) = Time(point.at("causes_ps").at(cause).get<std::int64_t>());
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

void write_point(const fs::path& path, const TrialResult& result) {
  std::vector<std::int64_t> causes;
  std::ranges::transform(result.causes, std::back_inserter(causes), &Time::count);
  const nlohmann::ordered_json point{{"status", result.status_name()},
                                     {"why", result.why},
                                     {"time_ps", result.time.count()},
                                     {"least_real_ps", result.least_real.count()},
                                     {"most_real_ps", result.most_real.count()},
                                     {"unexpected_bytes", result.unexpected.count()},
                                     {"causes_ps", causes},
                                     {"approximations", result.approximations},
                                     {"warnings", result.warnings},
                                     {"idle_variables", result.idle_variables},
                                     {"messages", result.messages},
                                     {"messages_between_nodes", result.messages_between_nodes},
                                     {"digest", std::to_string(result.digest)}};
  write_whole(path, point.dump(2, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n");
}

}  // namespace

PointCache::PointCache(fs::path folder, const std::vector<const Workload*>& workloads) : folder_(std::move(folder)) {
  if (folder_.empty()) return;
  program_ = hash_of_content(this_program());
  for (const Workload* const workload : workloads) fingerprints_[workload] = workload->fingerprint();
}

fs::path PointCache::path_of(const PlacedScenario& placed) const {
  const auto known = fingerprints_.find(&placed.workload());
  const std::uint64_t fingerprint = known != fingerprints_.end() ? known->second : placed.workload().fingerprint();
  return folder_ / fmt::format("{:016x}.json", hash_of_point(hash_of(program_, fingerprint), placed));
}

CachedTrial PointCache::run(const std::function<Scenario()>& make, const Execution& execution,
                            const std::function<void(const PlacedScenario&)>& see) const {
  CachedTrial trial;
  fs::path path;
  trial.result = run_trial(make, execution, [&](const PlacedScenario& placed, TrialResult& known) {
    if (see) see(placed);
    if (!folder_.empty()) path = path_of(placed);
    return trial.was_stored = !path.empty() && read_point(path, known);
  });
  if (!path.empty() && !trial.was_stored && trial.result.status != TrialResult::Status::failed)
    write_point(path, trial.result);
  return trial;
}

}  // namespace fabrisim
