#pragma once

#include <optional>

#include "mpi_replay/scenario/result.hpp"
#include "mpi_replay/scenario/system.hpp"

/// How far a real machine may be from a prediction.
namespace fabrisim {

/// Whether the machine's accuracy was found on this very machine and library, and not on one that it extends.
bool is_the_measured_one(const System& system);

/// What of a job decides whether its like was measured.
struct JobKind {
  std::size_t nodes = 0;
  std::uint32_t ranks_per_node = 1;
  bool has_collectives = false;
  bool on_gpus = false;
  bool is_busy = false;
};

/// For a time of communication: the multiples of it between which a measurement should fall four times in five. They
/// are wider for what was never measured. Nothing for a machine that is made up, or a model without packets.
std::optional<Range<double>> range_factors(const System& system, const JobKind& job);

/// Of a run's time. Computing and recorded calls are taken as they are, unless a model of the GPUs gives them.
std::optional<Range<Time>> range_of(const Result& result);

}  // namespace fabrisim
