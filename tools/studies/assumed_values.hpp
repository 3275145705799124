#pragma once

#include <array>

#include "mpi_replay/scenario/system.hpp"

/// Advice must not hang on a value that is only assumed.
namespace fabrisim {

/// What `calibrate` writes as the source of its tag `!loose`. Settings keep a tag's source, and not its name.
inline constexpr std::string_view loose_source = "fitted too, but the measurements could not determine it on its own";

/// Factors above 1 make times longer and rates lower.
struct Worsening {
  double times;
  double rates;
};

/// It is assumed or defaulted, or a fit could not determine it on its own.
bool is_in_doubt(const Setting& setting);
/// It changes the bill, and no time.
bool is_of_bill(std::string_view key);

/// The system's machine, with each time and rate changed that is in doubt.
MachineConfig with_assumed_values(const System& system, Worsening by);

/// One with longer times and higher rates, and one the other way round. Most tuning trades the ones for the others.
std::array<MachineConfig, 2> machines_in_doubt(const System& system);

/// The system's machine, with one price, wattage or other figure of its bill multiplied by a factor above 1.
MachineConfig with_dearer(const System& system, const std::string& key, double factor);

}  // namespace fabrisim
