#pragma once

#include "support/fixtures.hpp"

namespace fabrisim {

/// Writes DUMPI traces from text. A call is its id and then its fields, spelt with their widths so that this does
/// not lean on the reader's table: "8 i1 h9 i1 i1337 h2 i2". `i[1,2]` is a list, `S` a block of no statuses, and
/// `S1/7/0` one status (source, tag, cancelled), to which `,2/7/0` adds another. Each call takes 1 us, and starts
/// 10 us after the last returned. Calls are separated by semicolons; MPI_Init and MPI_Finalize are added.
std::string write_dumpi(const Folder& folder, const std::vector<std::string>& ranks, std::uint32_t ranks_per_host = 1);

}  // namespace fabrisim
