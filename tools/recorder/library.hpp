#pragma once

#include <mpi.h>

#include <cstdint>
#include <string>
#include <vector>

/// The recorder links no MPI. It finds everything in the one that the program has loaded, which may be a later release
/// than our headers, and may come with dlopen, as Python's does.
namespace fabrisim::recorder {

/// The paths of the shared libraries that the process has loaded.
std::vector<std::string> loaded_libraries();
/// A function of the library, and never our wrapper of it. Null if there is none.
void* find_function(const char* name);
/// Ends the program if there is none.
void* require_function(const char* name);
void* require_variable(const char* name);
/// Ends the program with a message if this recorder was built for another MPI, and so would crash it or lose its calls.
void require_fitting_library();

/// MPI_Session, which older headers lack. Each library has one representation for all its handles.
using Session = MPI_Comm;

/// The size of `count` elements of a datatype.
std::uint64_t bytes_of(MPI_Count count, MPI_Datatype type);
/// Whether `count` elements are anything but one run of bytes, in order. `communicator` may be any valid one.
bool needs_packing(MPI_Count count, MPI_Datatype type, MPI_Comm communicator);
/// Call it when a datatype is freed, since its handle may be reused for another.
void forget_type(MPI_Datatype type);

}  // namespace fabrisim::recorder

/// Evaluates an expression on first use, and remembers the result.
#define FABRISIM_ONCE(...)                  \
  [] {                                      \
    static const auto cached = __VA_ARGS__; \
    return cached;                          \
  }()

/// The library's own MPI_NAME.
#define FABRISIM_REAL(NAME) \
  FABRISIM_ONCE(reinterpret_cast<decltype(&PMPI_##NAME)>(fabrisim::recorder::require_function("PMPI_" #NAME)))

// Open MPI's constant handles are the addresses of its variables.
#ifdef OMPI_PREDEFINED_GLOBAL
#undef OMPI_PREDEFINED_GLOBAL
#define OMPI_PREDEFINED_GLOBAL(TYPE, NAME) static_cast<TYPE>(FABRISIM_ONCE(fabrisim::recorder::require_variable(#NAME)))
#endif
