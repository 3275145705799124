#pragma once

#include "models/node/cores.hpp"
#include "models/transport/transport.hpp"
#include "protocols/message_statistics.hpp"
#include "protocols/mpi/library.hpp"
#include "sim/statistics/histogram.hpp"

namespace fabrisim {

/// What all the protocols of one job work with.
struct JobContext {
  Context& context;
  const Machine& machine;
  const Library& library;
  const Placement& placement;
  Engine& engine;
  Transport& transport;
  Cores& cores;
  MessageCounter& counter;
  /// Added to each send, receive and one-sided call.
  Time lock;
  bool foreign = false;

  [[nodiscard]] bool share_a_node(RankId a, RankId b) const { return placement[a].node == placement[b].node; }
};

}  // namespace fabrisim
