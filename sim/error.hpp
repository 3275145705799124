#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace fabrisim {

/// A fault in what the user gave us. Its text names the place, the cause and the mend.
class InputError : public std::runtime_error {
 public:
  template <class... Args>
  explicit InputError(fmt::format_string<Args...> text, Args&&... args)
      : std::runtime_error(fmt::format(text, std::forward<Args>(args)...)) {}
};

}  // namespace fabrisim
