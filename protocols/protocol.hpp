#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace fabrisim {

enum class Protocol : std::uint8_t { immediate, short_message, eager, segmented, rendezvous, one_sided };
inline constexpr auto protocol_names =
    std::to_array<std::string_view>({"immediate", "short", "eager", "sar", "rendezvous", "one-sided"});

/// What the library must know of a send's or a receive's buffer.
struct Buffer {
  bool contiguous : 1 = true;
  bool on_gpu : 1 = false;
  /// The host prepared the call beforehand, and the GPU starts it.
  bool triggered : 1 = false;
};

enum class SendMode : std::uint8_t {
  standard,
  /// Completes only once a receive has matched it.
  synchronous,
  /// Completes at once; the message goes on in the background.
  buffered,
  /// Eager whatever its size, for a trace that lacks the receive which would answer a request.
  unanswered,
};

}  // namespace fabrisim
