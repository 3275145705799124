#pragma once

#include <filesystem>

#include "tools/cli/command.hpp"

namespace fabrisim {

/// Every page that we write holds this.
inline constexpr std::string_view page_signature = "\"documents\":";

/// The one rule for an output whose place is taken. An input is never replaced, and with `--force` anything else is.
/// Otherwise the command's own earlier output moves aside under a numbered name, and any other file is refused.
class Replacing {
 public:
  struct Output {
    std::string_view content;
    /// The command's JSON.
    const Json& summary;
  };

  /// `read` holds the inputs that no argument names, such as a trace's parts.
  Replacing(const Command& command, const Arguments& arguments, std::vector<std::filesystem::path> read = {})
      : command_(command), arguments_(arguments), read_(std::move(read)) {}

  /// Throws InputError. `output` is null before the work, which a refusal then saves.
  void check(const std::filesystem::path& path, const Output* output = nullptr) const;
  /// Moves what is there aside if it would be lost. Call it once every output has passed `check`.
  void make_room(const std::filesystem::path& path, const Output& output) const;

 private:
  enum class Occupant : std::uint8_t { nothing_to_lose, earlier_output, other };

  [[nodiscard]] Occupant occupant_of(const std::filesystem::path& path, const Output* output) const;
  [[nodiscard]] bool is_input(const std::filesystem::path& path) const;
  [[nodiscard]] bool continues_sweep_in(const std::filesystem::path& folder) const;

  const Command& command_;
  const Arguments& arguments_;
  std::vector<std::filesystem::path> read_;
};

}  // namespace fabrisim
