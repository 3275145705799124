#pragma once

#include <concepts>
#include <filesystem>
#include <memory>
#include <string>

#include "models/machine/damage.hpp"

namespace fabrisim {

struct System;
struct SystemSources;

/// A machine with its MPI library: the values of a machine file, and the changes made to them.
///
/// It is a value that is cheap to copy, and changing a copy leaves the original alone. A machine file and a job script
/// are read when they are named. Keys are checked when the machine is first used, since one may depend on another.
class MachineConfig {
 public:
  /// One that cannot be used.
  MachineConfig();
  /// Without a machine yet. `data` is the folder of presets, share/fabrisim.
  explicit MachineConfig(const std::filesystem::path& data);

  /// Takes a preset, a machine file or a site's fabric description. All other changes are kept.
  MachineConfig& use_machine(const std::string& name);
  /// The same with the file that another configuration has read, and none of its changes.
  MachineConfig& use_machine_of(const MachineConfig& other);
  /// Replaces the machine's own library, and the machine file's `mpi` keys with it, by a profile's name or file.
  MachineConfig& use_library(const std::string& name);
  MachineConfig& use_model(NetworkModel model);
  MachineConfig& set_damage(Damage damage);

  // These override a key of docs/keys.md. The last value given to a key wins.
  MachineConfig& set(const std::string& key, Time time);
  MachineConfig& set(const std::string& key, Bytes bytes);
  MachineConfig& set(const std::string& key, Bandwidth bandwidth);
  MachineConfig& set(const std::string& key, Rate rate);
  MachineConfig& set(const std::string& key, double number);
  MachineConfig& set(const std::string& key, const std::string& word);
  MachineConfig& set(const std::string& key, std::integral auto number) {
    return set(key, std::same_as<decltype(number), bool> ? (number ? "true" : "false") : std::to_string(number));
  }
  /// `KEY=VALUE` as a user types it: the value is YAML, so it may be a list or a section. Errors name `place`.
  MachineConfig& assign(const std::string& assignment, const std::string& place = "--set");

  /// Takes the variables that a job script exports. The script is never run.
  MachineConfig& read_job_script(const std::string& path);
  /// Sets a variable of the real library. It wins over the job script's.
  MachineConfig& set_variable(const std::string& name, const std::string& value);

  /// As given to `use_machine` and `use_library`; empty if nothing was.
  [[nodiscard]] const std::string& machine_name() const;
  [[nodiscard]] const std::string& library_name() const;
  [[nodiscard]] NetworkModel model() const;
  [[nodiscard]] const Damage& damage() const;
  [[nodiscard]] const std::filesystem::path& data() const;
  /// What `set` and `assign` were given, in order.
  [[nodiscard]] const std::vector<Settings::Values>& overrides() const;
  /// The same without those, and with the machine's own library.
  [[nodiscard]] MachineConfig without_overrides() const;

  /// Checks every key, and builds the wiring and the routes. Throws InputError. While the result is held, this
  /// configuration and its unchanged copies return it again without building anything.
  [[nodiscard]] std::shared_ptr<const System> resolve() const;
  /// The hardware of `resolve`.
  [[nodiscard]] std::shared_ptr<const Machine> hardware() const;

 private:
  struct State;
  SystemSources& edit();

  std::shared_ptr<State> state_;
};

}  // namespace fabrisim
