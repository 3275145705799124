#pragma once

#include "mpi_replay/workloads/program.hpp"

namespace fabrisim {

struct Generated {
  std::uint32_t ranks = 0;
  Program program;
  std::vector<Communicator> communicators{};
  bool needs_gpus = false;
};

struct Generator {
  std::string name;
  std::string help;
  std::function<Generated(Settings& options)> make;
};

const std::vector<Generator>& generators();

/// From `NAME:key=value,...`.
std::unique_ptr<Workload> generate(const std::string& text);

Generated generate_halo(Settings& options, std::size_t dimensions);
Generated generate_fft(Settings& options);
Generated generate_lbann(Settings& options);
Generated generate_wavefront(Settings& options);
Generated generate_nwchem(Settings& options);
Generated generate_genome(Settings& options);
Generated generate_ns3(Settings& options);
Generated generate_collective(Settings& options, Collective kind);

/// Lengths that multiply to `ranks` and are as nearly equal as can be, longest first.
std::vector<std::uint32_t> near_cube(std::uint32_t ranks, std::size_t dimensions);

}  // namespace fabrisim
