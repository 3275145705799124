#include "support/mpi_libraries.hpp"

#include <fmt/format.h>

#include <cstdlib>

#include "support/shell.hpp"

namespace fabrisim {
namespace {

std::filesystem::path prefix_of(const char* variable, const char* folder) {
  const char* const given = std::getenv(variable);
  return given != nullptr ? given : std::filesystem::path(FABRISIM_SOURCE) / "build/mpi" / folder;
}

}  // namespace

std::string RealMpi::compiler() const {
  if (prefix.empty()) return "mpicc." + family;
  return fmt::format("OMPI_CC=cc MPICH_CC=cc '{0}/bin/mpicc' '-Wl,-rpath,{0}/lib'", prefix.string());
}

std::string RealMpi::fortran_compiler() const {
  if (prefix.empty()) return "mpif90." + family;
  return fmt::format("OMPI_FC=gfortran MPICH_FC=gfortran '{0}/bin/mpif90' '-Wl,-rpath,{0}/lib'", prefix.string());
}

std::string RealMpi::library_file() const {
  if (!prefix.empty()) return fmt::format("'{}/lib/libmpi.so'", prefix.string());
  return fmt::format("\"$({} -print-file-name={})\"", compiler(), family == "mpich" ? "libmpich.so" : "libmpi.so.40");
}

std::string RealMpi::environment() const {
  std::string on_this_host = "UCX_TLS=self,sm FI_PROVIDER=tcp FI_TCP_IFACE=lo ";
  if (family == "mpich") return on_this_host;
  return on_this_host + open_mpi_anywhere + "OMPI_MCA_pml=ob1 " + (prefix.empty() ? "" : "OMPI_MCA_btl=self,sm ");
}

std::string RealMpi::launcher() const {
  const std::string program = prefix.empty() ? "mpirun." + family : fmt::format("'{}/bin/mpirun'", prefix.string());
  return program +
         (family == "mpich" ? " -launcher fork -hosts 127.0.0.1 -iface lo" : " --oversubscribe --bind-to none");
}

std::vector<RealMpi> real_libraries() {
  return {{"openmpi_4", "openmpi"},
          {"openmpi_5", "openmpi", prefix_of("OPENMPI5_PREFIX", "openmpi-5.0")},
          {"mpich_4_0", "mpich"},
          {"mpich_4_3", "mpich", prefix_of("MPICH4_PREFIX", "mpich-4.3")}};
}

}  // namespace fabrisim
