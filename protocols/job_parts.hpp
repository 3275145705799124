#pragma once

#include "models/network/transport.hpp"
#include "models/node/cores.hpp"
#include "protocols/library.hpp"
#include "protocols/message_statistics.hpp"
#include "sim/histogram.hpp"

namespace fabrisim {

/// What all the protocols of one job work with.
struct JobParts {
  Stage& stage;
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
