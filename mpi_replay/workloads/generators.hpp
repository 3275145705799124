#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "mpi_replay/workloads/skeleton.hpp"
#include "sim/settings/settings.hpp"

/// Generators are workloads that need no trace. A user names one as `NAME:ranks=64,key=value,...` wherever a command
/// takes a workload. docs/extending.md says how to write one.
namespace fabrisim {

/// Reads the generator's own options, and adds its loops to `skeleton`, which already has the number of ranks. Reading
/// an option declares it: any other that the user gave is refused afterwards.
using GeneratorFunction = void(Settings& options, Skeleton& skeleton);

struct Generator {
  /// Lower-case letters, digits, `-` and `_`.
  std::string name;
  /// One line, for `fabrisim list`.
  std::string help;
  std::function<GeneratorFunction> make;
  /// The text of a model file, in place of that.
  std::string model{};
  /// In place of both, for one that decides its own ranks or is no skeleton. It gets all that the user wrote.
  std::function<std::unique_ptr<Workload>(const std::string& text, Settings& options)> load{};
};

/// The built-in ones, and then those that were added.
const std::vector<Generator>& generators();
/// For a program that links the library, before it loads a workload. Throws InputError if the name is taken.
void add_generator(Generator generator);

/// The workload that `NAME:key=value,...` stands for.
std::unique_ptr<Workload> generate(const std::string& text);

/// The `key=value,...` that follow a workload's name, which is `text` up to `colon`.
Settings options_in(const std::string& text, std::size_t colon);

/// The option `iterations`, whose default is `fallback`.
std::uint32_t read_iterations(Settings& options, const std::string& fallback);
/// The option `compute`: the time that a rank computes in each iteration, by default none.
Time read_compute(Settings& options);

/// As MPI_Dims_create: lengths that multiply to `ranks` and are as nearly equal as can be, longest first.
std::vector<std::uint32_t> near_cube(std::uint32_t ranks, std::size_t dimensions);

}  // namespace fabrisim
