#pragma once

#include <cstdint>

/// What `fabrisim record` adds to OTF2; docs/recording.md has the format.
namespace fabrisim::otf2 {

inline constexpr const char* our_creator = "fabrisim recording 1";
/// Parameters 0 and 1 list the bytes to and from each peer.
inline constexpr std::uint32_t unrecorded_parameter = 2;
inline constexpr std::uint32_t mode_parameter = 3;
inline constexpr std::uint32_t element_parameter = 4;
inline constexpr std::uint32_t user_operator_parameter = 5;
inline constexpr std::uint32_t file_wait_parameter = 6;

/// Regions that are defined, but never entered.
inline constexpr const char* threads_remark = "fabrisim: several threads";
inline constexpr const char* cpu_clock_remark = "fabrisim: CPU clock";
inline constexpr const char* nccl_remark = "fabrisim: NCCL";
inline constexpr const char* oversubscribed_remark = "fabrisim: more ranks than cores";

}  // namespace fabrisim::otf2
