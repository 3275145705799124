#pragma once

#include <array>

#include "mpi_replay/scenario/system.hpp"

/// Advice must not hang on a value that is only assumed.
namespace fabrisim {

/// Factors above 1 make times longer and rates lower.
struct Worsening {
  double times;
  double rates;
};

/// The system's machine, with each time and rate changed that is assumed or defaulted.
MachineConfig with_assumed_values(const System& system, Worsening by);

/// One with longer times and higher rates, and one the other way round. Most tuning trades the ones for the others.
std::array<MachineConfig, 2> machines_in_doubt(const System& system);

}  // namespace fabrisim
