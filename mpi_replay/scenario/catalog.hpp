#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace fabrisim {

/// A folder of YAML files that are known by their names: the machine presets, or the library profiles.
class Presets {
 public:
  Presets(std::filesystem::path folder, std::string noun) : folder_(std::move(folder)), noun_(std::move(noun)) {}

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::vector<std::string> names() const;
  /// A preset's line of help.
  [[nodiscard]] std::string about(const std::string& name) const;
  /// The file that `word` names, seen from `folder`, or else the preset. Throws InputError without a place.
  [[nodiscard]] std::filesystem::path find(const std::string& word, const std::filesystem::path& folder = {}) const;

 private:
  std::filesystem::path folder_;
  std::string noun_;
};

struct Catalog {
  explicit Catalog(const std::filesystem::path& configs)
      : folder(configs), machines(configs / "machines", "machine"), libraries(configs / "mpi", "library") {}

  /// Of the tree that `folder` is share/fabrisim of. The build tree and an installed one have the same shape.
  [[nodiscard]] std::filesystem::path root() const { return (folder / "../..").lexically_normal(); }

  std::filesystem::path folder;
  Presets machines;
  Presets libraries;
};

}  // namespace fabrisim
