#pragma once

#include "protocols/ccl/kernel.hpp"
#include "protocols/ccl/layout.hpp"

/// When a few fat flows may stand for an alltoall's many thin ones. The two load the NICs alike, but not the links
/// between switches, so the sample holds only while those links decide nothing.
///
/// Limits: it sees one communicator, and no other traffic.
namespace fabrisim {

/// The sample loads no NIC more than the whole would. Spread evenly over the shortest routes, it also leaves the links
/// between switches less busy than that NIC.
bool sample_fits_fabric(const CclLayout& layout);

/// Flows that keep to fixed routes collide even in a fabric with room, and fat ones more than thin ones. That does not
/// show if the kernel's packets adapt, or if it waits for its proxy far longer than for its data.
bool hides_collisions(const CclLayout& layout, const CclKernel& kernel);

}  // namespace fabrisim
