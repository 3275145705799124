#pragma once

#include <mutex>

#include "mpi_replay/scenario/machine_config.hpp"
#include "tools/cli/command.hpp"

namespace fabrisim {

/// A machine that serves many commands. Its file is read once, and its wiring and routes are kept for as long as the
/// commands make the same changes to it.
class LoadedMachine {
 public:
  explicit LoadedMachine(MachineConfig plain) : plain_(std::move(plain)) {}

  [[nodiscard]] const MachineConfig& plain() const { return plain_; }
  /// `change` makes the `changes` in the plain machine. It is called only if they differ from the last ones.
  MachineConfig with(Arguments::Values changes, const std::function<MachineConfig(const MachineConfig&)>& change) {
    const std::lock_guard lock(mutex_);
    if (resolved_ && changes == changes_) return changed_;
    resolved_.reset();
    changes_ = std::move(changes);
    changed_ = change(plain_);
    try {
      resolved_ = changed_.resolve();
    } catch (const InputError&) {
      // A sweep may supply what it lacks. Any other command meets the same error.
    }
    return changed_;
  }

 private:
  std::mutex mutex_;
  MachineConfig plain_;
  Arguments::Values changes_;
  MachineConfig changed_;
  std::shared_ptr<const System> resolved_;
};

}  // namespace fabrisim
