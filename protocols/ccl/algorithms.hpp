#pragma once

#include "protocols/ccl/kernel.hpp"
#include "protocols/ccl/layout.hpp"

namespace fabrisim {

/// A member's kernel for one of `ccl_collectives`. `bytes` is the whole buffer.
CclKernel ccl_collective_kernel(const CclLayout& layout, Collective kind, Bytes bytes, std::uint32_t root,
                                CclChoice choice, std::uint32_t position);

/// The parent of a domain in the first or the second of NCCL's two binary trees; nothing for the root. No domain has
/// children in both.
std::optional<std::uint32_t> parent_in_double_tree(std::uint32_t domains, bool second, std::uint32_t domain);

}  // namespace fabrisim
