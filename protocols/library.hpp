#pragma once

#include <string>

#include "protocols/collectives/selection.hpp"
#include "protocols/p2p/protocol.hpp"
#include "sim/settings.hpp"

namespace fabrisim {

/// An MPI library's thresholds and software costs: the `mpi` section, with its profile's values beneath.
struct Library {
  std::string name;
  Bytes eager_limit;
  Bytes header;
  Time send_overhead;
  Time receive_overhead;
  CollectiveSelection collectives;

  [[nodiscard]] Protocol protocol_for(Bytes bytes) const {
    return bytes <= eager_limit ? Protocol::eager : Protocol::rendezvous;
  }
};

/// Declares `mpi.library`, which names the profile.
Parameter library_parameter();
Library read_library(Settings& settings);

}  // namespace fabrisim
