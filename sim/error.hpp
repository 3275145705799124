#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <string_view>
#include <utility>

namespace fabrisim {

/// A fault in what the user gave us. Its text names the place, the cause and the mend.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

/// Runs `action`, and puts `place` in front of any InputError that it throws.
template <class Action>
decltype(auto) at_place(std::string_view place, Action action) {
  try {
    return action();
  } catch (const InputError& error) {
    throw InputError("{}: {}", place, error.what());
  }
}

}  // namespace fabrisim
