#include "mpi_replay/scenario/execution.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "sim/text.hpp"

namespace fabrisim {

void print_warning(const std::string& text) { fmt::print(stderr, "fabrisim: warning: {}\n", printable(text)); }

Execution Execution::alone() const {
  Execution single = *this;
  single.threads = 1;
  single.peers = nullptr;
  return single;
}

}  // namespace fabrisim
