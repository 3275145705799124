#pragma once

#include <array>

/// What `fabrisim record` adds to OTF2, beside the parameters of entry.hpp; docs/recording.md has the format.
namespace fabrisim::recorder {

/// The archive's "creator" in each version of the format, from 1.
inline constexpr std::array our_creators{"fabrisim recording 1", "fabrisim recording 2"};

/// Facts about the whole recording. Each is stored as the name of a region that is defined, but never entered.
inline constexpr const char* threads_remark = "fabrisim: several threads";
inline constexpr const char* workers_remark = "fabrisim: busiest thread";
inline constexpr const char* cpu_clock_remark = "fabrisim: CPU clock";
inline constexpr const char* nccl_remark = "fabrisim: NCCL";
inline constexpr const char* oversubscribed_remark = "fabrisim: more ranks than cores";
inline constexpr const char* crowded_remark = "fabrisim: more threads than cores";
/// A number follows: the ranks for each core of the fullest host.
inline constexpr const char* load_remark = "fabrisim: ranks a core ";

/// How a trace's approximation ends if its compute times include waiting for a core.
inline constexpr const char* stretched_times = "were recorded by the wall clock, so compute times are stretched.";

}  // namespace fabrisim::recorder
