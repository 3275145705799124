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
    const Value& summary;
  };

  Replacing(const Command& command, const Arguments& arguments) : command_(command), arguments_(arguments) {}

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
};

}  // namespace fabrisim
