#pragma once

#include "models/node/nodes.hpp"
#include "protocols/message_counter.hpp"
#include "protocols/mpi/library.hpp"
#include "protocols/repeats/repeats.hpp"

namespace fabrisim {

/// What all the MPI protocols of one job work with, in one partition of a run.
struct JobContext {
  Context& context;
  const Library& library;
  const Placement& placement;
  const Engine& engine;
  Nodes& nodes;
  /// The nodes' cores, which do most of the library's work.
  Cores& cores;
  MessageCounter& counter;
  /// For the library's lock under MPI_THREAD_MULTIPLE, or 0. It is added to each send, receive and one-sided call.
  Time lock_overhead;
  /// Null unless loops may be skipped.
  Repeats* repeats = nullptr;

  [[nodiscard]] bool share_a_node(RankId a, RankId b) const { return placement[a].node == placement[b].node; }
};

}  // namespace fabrisim
