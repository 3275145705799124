#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

namespace fabrisim::recorder {

/// Numbers the places from which the program calls MPI. A call from C or C++ costs one look-up. One through a language
/// binding, or with `record --callers`, also unwinds the top of the stack.
class CallSites {
 public:
  static constexpr std::uint32_t unknown = 0;

  CallSites();
  /// Call it within the wrapper that returns to `address`.
  std::uint32_t find(std::uintptr_t address);
  /// As the journal holds it after a function's name: for each frame a line break, its offset in hexadecimal, a space,
  /// and the path of its program or library.
  [[nodiscard]] const std::string& text(std::uint32_t site) const { return texts_[site]; }

 private:
  struct Frame {
    std::string text;
    bool is_in_binding = false;
    /// Of the site that is this frame alone.
    std::uint32_t site = unknown;
  };

  Frame& frame_at(std::uintptr_t address);
  std::uint32_t add(std::string text);
  std::uint32_t unwind(std::uintptr_t address);

  std::size_t depth_ = 1;
  std::unordered_map<std::uintptr_t, Frame> frames_;
  std::map<std::vector<std::uintptr_t>, std::uint32_t> stacks_;
  std::vector<std::uintptr_t> stack_;
  std::vector<std::string> texts_{""};
};

}  // namespace fabrisim::recorder
