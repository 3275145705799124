#pragma once

#include <filesystem>
#include <ostream>
#include <string>
#include <vector>

namespace fabrisim {

/// A real MPI library that tests run programs with.
struct RealMpi {
  /// Names the test, as in "openmpi_5".
  std::string name;
  /// "openmpi" or "mpich".
  std::string family;
  /// Where `tools/dev libraries` puts it; empty for Debian's own.
  std::filesystem::path prefix{};

  [[nodiscard]] bool is_installed() const { return prefix.empty() || exists(prefix / "bin/mpicc"); }
  /// Shell words that compile a C program.
  [[nodiscard]] std::string compiler() const;
  [[nodiscard]] std::string fortran_compiler() const;
  /// A shell word for the shared library that holds its C functions.
  [[nodiscard]] std::string library_file() const;
  /// Assignments that keep a job on this host, and let it start as root and on few cores.
  [[nodiscard]] std::string environment() const;
  /// Shell words to which `-n RANKS PROGRAM` can be added.
  [[nodiscard]] std::string launcher() const;
};

inline std::ostream& operator<<(std::ostream& out, const RealMpi& library) { return out << library.name; }

/// Open MPI 4.1 and 5.0, and MPICH 4.0 and 4.3. A test skips those that are not installed.
std::vector<RealMpi> real_libraries();

}  // namespace fabrisim
