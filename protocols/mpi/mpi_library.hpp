#pragma once

#include <memory>

#include "models/node/nodes.hpp"
#include "protocols/communication_library.hpp"
#include "protocols/message_counter.hpp"
#include "protocols/mpi/library.hpp"
#include "protocols/repeats/repeats.hpp"

namespace fabrisim {

/// What an MPI library has to know of a program before it starts.
struct MpiUsage {
  /// Some receive names `any_source` or `any_tag`.
  bool wildcards = false;
  /// Several threads of a rank call MPI, so each call takes the library's lock.
  bool threads = false;
  /// Where collectives report their loops; null unless those may be skipped.
  Repeats* repeats = nullptr;
};

/// MPI on these nodes, with a profile's thresholds and costs. All the arguments must outlive it.
std::unique_ptr<CommunicationLibrary> make_mpi_library(Context& context, Nodes& nodes, MessageCounter& counter,
                                                       const Library& profile, MpiUsage usage);

}  // namespace fabrisim
