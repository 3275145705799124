#pragma once

#include <memory>

#include "models/node/nodes.hpp"
#include "protocols/ccl/profile.hpp"
#include "protocols/communication_library.hpp"
#include "protocols/message_counter.hpp"

namespace fabrisim {

/// NCCL or RCCL on these nodes. As in a real job, `mpi` serves the calls that they lack. Their receives name one
/// sender, and nothing probes, so a program that does more leaves them none of its sends (`takes_sends`).
std::unique_ptr<CommunicationLibrary> make_ccl_library(Context& context, Nodes& nodes, MessageCounter& counter,
                                                       const CclProfile& profile,
                                                       std::unique_ptr<CommunicationLibrary> mpi, bool takes_sends);

}  // namespace fabrisim
