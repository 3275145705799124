#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace fabrisim {

enum class Protocol : std::uint8_t { eager, rendezvous };
inline constexpr auto protocol_names = std::to_array<std::string_view>({"eager", "rendezvous"});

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
