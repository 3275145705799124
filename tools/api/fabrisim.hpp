#pragma once

// fabrisim's C++ interface; docs/api.md explains it. The headers of this folder only declare it. tools/studies,
// tools/calibration and tools/report implement it, and the command line is one of its clients.
//
// Bad input throws InputError, and a simulated program that can go no further throws Deadlock. Where a message names
// an option of the command line, it means the field that has the same name.

#include "models/routing/algorithms.hpp"
#include "models/topology/dragonfly.hpp"
#include "models/topology/fat_tree.hpp"
#include "models/topology/registry.hpp"
#include "models/topology/torus.hpp"
#include "mpi_replay/workloads/generators.hpp"
#include "mpi_replay/workloads/load.hpp"
#include "sim/units/quantity.hpp"
#include "tools/api/views.hpp"

namespace fabrisim {

// The CMake target fabrisim::fabrisim defines FABRISIM_DATA for the programs that link it.
#ifdef FABRISIM_DATA

/// A preset such as "frontier", a machine file, or a site's description of its fabric.
inline MachineConfig load_machine(const std::string& name) { return MachineConfig(FABRISIM_DATA).use_machine(name); }

/// A result.h5, or the folder that holds one.
inline StoredResult load_result(const std::filesystem::path& path) { return {path, FABRISIM_DATA}; }

#endif

}  // namespace fabrisim
