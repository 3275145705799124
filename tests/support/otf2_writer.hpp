#pragma once

#include "support/fixtures.hpp"

namespace fabrisim {

/// An OTF2 trace as text. Calls are separated by semicolons; each is a region's name and then its records, such as
/// "MPI_Sendrecv send(1,0,7,64) recv(1,0,7,64)", with the arguments of OTF2's writer functions. Each call takes
/// 1 us, and starts 10 us after the last returned. A `|` starts the calls of a second thread, 5 us later.
struct Otf2Text {
  std::vector<std::string> ranks;
  /// Communicator 0 is the world, and these follow it.
  std::vector<std::vector<std::uint64_t>> communicators{};
  std::string creator = "Score-P 8.4";
  std::uint32_t ranks_per_host = 1;
  /// One on each of the first so many communicators. Communicator N's group is N + 1.
  std::uint32_t windows = 0;
};

/// Returns the anchor's path.
std::string write_otf2(const Folder& folder, const Otf2Text& text);

}  // namespace fabrisim
