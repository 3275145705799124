#pragma once

#include "mpi_replay/formats/pytorch/kineto_events.hpp"

namespace fabrisim::pytorch {

/// Turns a rank's timeline into a graph of what waited for what, so that it can be timed again with other collectives.
///
/// The host's threads become one chain of work, less the time that they were blocked on the GPU. A kernel waits for its
/// launch, for its stream and for other streams. Only `cuda_sync` events name those. Without them they follow from how
/// PyTorch uses streams, and from what ended just before a kernel that had been held up. No dependency is made that
/// the recorded times contradict.
RankTrace graph_of_timeline(const KinetoEvents& events);

}  // namespace fabrisim::pytorch
