#pragma once

#include "mpi_replay/trace/workload.hpp"

namespace fabrisim {

/// A workload's calls of one collective, of one size, on communicators of one size.
struct CollectiveUse {
  /// The largest of these calls. Only its kind, sizes and operator are set, and for a form such as MPI_Gatherv its
  /// `bytes` are the mean block.
  CollectiveCall call;
  /// The size of the smallest. A collective that is called with many sizes has one use for each power of two.
  Bytes least;
  /// How many calls there are on each communicator. A call counts once, however many ranks make it.
  std::map<CommunicatorId, std::int64_t> calls;

  [[nodiscard]] std::int64_t all_calls() const;
};

struct CollectiveUses {
  /// By kind, rank count and size. The library's own calls, which make communicators and windows, are left out.
  std::vector<CollectiveUse> uses;
  /// What the trace proves of the whole program: all operators commute, or are even MPI's own, and in each broadcast
  /// all ranks' datatypes have one size.
  bool operators_commute = false;
  bool operators_predefined = false;
  bool same_datatypes = false;
};

/// Reads through the whole workload to list its collectives, for `inspect` and `tune collectives`.
CollectiveUses collective_uses(const Workload& workload);

}  // namespace fabrisim
