#pragma once

#include "protocols/ccl/kernel.hpp"
#include "protocols/ccl/layout.hpp"

/// The calls that NCCL makes of sends and receives.
namespace fabrisim {

/// A member's kernel for an alltoall, a gather or a scatter, with or without a size for each rank. If it `may_sample`,
/// an alltoall with many peers has flows to only some.
CclKernel ccl_exchange_kernel(const CclLayout& layout, const CollectiveCall& call, bool may_sample);
/// Those flows, for blocks of one byte.
std::vector<CclFlow> ccl_sampled_flows(const CclLayout& layout, std::uint32_t position);

/// The sender's, where the layout has it and then the receiver.
CclKernel ccl_send_kernel(const CclLayout& layout, Bytes bytes);
/// A send of up to so much fits the connection's buffers, and so ends without its receiver.
Bytes ccl_send_buffer(const CclLayout& layout);

}  // namespace fabrisim
