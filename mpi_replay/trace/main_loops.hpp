#pragma once

#include <cstdint>
#include <functional>
#include <vector>

/// Finds the main loops among the calls of a real program, whose iterations differ in their sizes and even their calls.
/// A stretch belongs to a loop if some three successive calls come back across it twice, at like distances. So calls
/// that only the start and the end share do not join those. A main loop has at least four iterations.
namespace fabrisim {

/// One call, or a few that belong together.
struct LoopSymbol {
  /// The same for two from one place in the program.
  std::uint64_t shape = 0;
  /// Also tells peers apart.
  std::uint64_t identity = 0;
  /// The computing before it.
  double work = 0;
  /// Whatever the caller counts by.
  std::int64_t position = 0;
};

struct MainLoop {
  /// The positions of its first symbol, and of the first after it.
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t iterations = 0;
};

/// How often something happens in a loop, and its part of the loop's calls and of its computing.
struct Frequency {
  std::int64_t count = 0;
  double work = 0;
};

/// A loop's iterations, from how often each of its parts comes: the least count at which the parts have a third of the
/// calls or of the computing. Rarer ones are occasional, and more frequent ones are inner loops.
std::int64_t iterations_among(std::vector<Frequency> parts);

/// Those with a fifth of the symbols or a tenth of the work, in order. `read` shows all symbols to its argument, and is
/// called twice. `end` is the position after the last. Memory grows only with the kinds of symbol.
std::vector<MainLoop> find_main_loops(const std::function<void(const std::function<void(const LoopSymbol&)>&)>& read,
                                      std::int64_t end);

}  // namespace fabrisim
