#include "mpi_replay/scenario/machine_config.hpp"

#include <fmt/format.h>

#include <mutex>

#include "mpi_replay/scenario/system.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "sim/text.hpp"

namespace fabrisim {

/// Copies of a configuration share this until one of them is changed.
struct MachineConfig::State {
  explicit State(SystemSources its_sources) : sources(std::move(its_sources)) {}

  SystemSources sources;
  std::mutex resolving;
  /// Weak, since a study may keep many configurations, and a large machine takes hundreds of megabytes.
  std::weak_ptr<const System> resolved;
};

MachineConfig::MachineConfig() : MachineConfig(std::filesystem::path()) {}

MachineConfig::MachineConfig(const std::filesystem::path& data)
    : state_(std::make_shared<State>(SystemSources{Catalog(data)})) {}

SystemSources& MachineConfig::edit() {
  state_ = std::make_shared<State>(state_->sources);
  return state_->sources;
}

MachineConfig& MachineConfig::use_machine(const std::string& name) {
  auto file = std::make_shared<const Settings>(read_machine_file(name, state_->sources.catalog));
  SystemSources& sources = edit();
  sources.machine = name;
  sources.machine_file = std::move(file);
  return *this;
}

MachineConfig& MachineConfig::use_machine_of(const MachineConfig& other) {
  SystemSources& sources = edit();
  sources.machine = other.state_->sources.machine;
  sources.machine_file = other.state_->sources.machine_file;
  return *this;
}

MachineConfig& MachineConfig::use_library(const std::string& name) {
  edit().library = name;
  return *this;
}

MachineConfig& MachineConfig::use_model(NetworkModel model) {
  edit().model = model;
  return *this;
}

MachineConfig& MachineConfig::set_damage(Damage damage) {
  edit().damage = std::move(damage);
  return *this;
}

MachineConfig& MachineConfig::set(const std::string& key, Time time) {
  return set(key, fmt::format("{} ps", time.count()));
}

MachineConfig& MachineConfig::set(const std::string& key, Bytes bytes) { return set(key, bytes.count()); }

MachineConfig& MachineConfig::set(const std::string& key, Bandwidth bandwidth) {
  return set(key, fmt::format("{} B/s", bandwidth.bytes_per_s));
}

MachineConfig& MachineConfig::set(const std::string& key, Rate rate) {
  return set(key, fmt::format("{} /s", rate.per_s));
}

MachineConfig& MachineConfig::set(const std::string& key, double number) { return set(key, fmt::format("{}", number)); }

MachineConfig& MachineConfig::set(const std::string& key, const std::string& word) {
  edit().overrides.push_back({{lower(key), {{word}, false, Source::command_line, "--set", ""}}});
  return *this;
}

MachineConfig& MachineConfig::assign(const std::string& assignment, const std::string& place) {
  Settings::Values values = read_assignment(assignment, place);
  edit().overrides.push_back(std::move(values));
  return *this;
}

MachineConfig& MachineConfig::read_job_script(const std::string& path) {
  JobScript script = fabrisim::read_job_script(path);
  SystemSources& sources = edit();
  sources.job_script = std::move(script);
  sources.job_folder = std::filesystem::path(path).parent_path();
  return *this;
}

MachineConfig& MachineConfig::set_variable(const std::string& name, const std::string& value) {
  edit().variables.push_back({name, value, "--env"});
  return *this;
}

const std::string& MachineConfig::machine_name() const { return state_->sources.machine; }
const std::string& MachineConfig::library_name() const { return state_->sources.library; }
NetworkModel MachineConfig::model() const { return state_->sources.model; }
const Damage& MachineConfig::damage() const { return state_->sources.damage; }
const std::filesystem::path& MachineConfig::data() const { return state_->sources.catalog.folder; }
const std::vector<Settings::Values>& MachineConfig::overrides() const { return state_->sources.overrides; }

MachineConfig MachineConfig::without_overrides() const {
  MachineConfig plain = *this;
  SystemSources& sources = plain.edit();
  sources.overrides.clear();
  sources.library.clear();
  return plain;
}

std::shared_ptr<const System> MachineConfig::resolve() const {
  const std::lock_guard lock(state_->resolving);
  if (auto held = state_->resolved.lock()) return held;
  if (!state_->sources.machine_file) throw InputError("the scenario has no machine; give it one from load_machine");
  auto system = std::make_shared<System>(build_system(state_->sources));
  system->config = *this;
  state_->resolved = system;
  return system;
}

std::shared_ptr<const Machine> MachineConfig::hardware() const {
  const std::shared_ptr<const System> system = resolve();
  return {system, &system->machine};
}

}  // namespace fabrisim
