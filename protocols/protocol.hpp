#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace fabrisim {

/// How a library sent a message; docs/mpi.md has each protocol's sequence. Results count messages by it.
enum class Protocol : std::uint8_t { immediate, short_message, eager, segmented, rendezvous, one_sided };
inline constexpr auto protocol_names =
    std::to_array<std::string_view>({"immediate", "short", "eager", "sar", "rendezvous", "one-sided"});

}  // namespace fabrisim
