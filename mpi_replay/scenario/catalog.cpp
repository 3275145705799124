#include "mpi_replay/scenario/catalog.hpp"

#include <algorithm>

#include "sim/error.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "sim/text.hpp"

namespace fabrisim {

std::vector<std::string> Presets::names() const {
  std::vector<std::string> all;
  for (const auto& entry : std::filesystem::directory_iterator(folder_)) {
    if (entry.path().extension() == ".yaml") all.push_back(entry.path().stem());
  }
  std::sort(all.begin(), all.end());
  return all;
}

std::string Presets::about(const std::string& name) const {
  return join(read_yaml_file(folder_ / (name + ".yaml"), Source::file)["about"].words);
}

std::filesystem::path Presets::find(const std::string& word, const std::filesystem::path& folder) const {
  std::error_code ignored;
  std::filesystem::path file = folder / word;
  if (std::filesystem::exists(file, ignored) && !std::filesystem::is_directory(file, ignored)) return file;
  const std::vector<std::string> known = names();
  if (std::binary_search(known.begin(), known.end(), lower(word))) return folder_ / (lower(word) + ".yaml");
  if (word.find_first_of("/.") != std::string::npos)
    throw InputError("'{}' is neither a file nor a known {}: there is no file {}", word, noun_,
                     std::filesystem::absolute(file).lexically_normal().string());
  throw InputError("'{}' is neither a file nor a known {}; the nearest known one is {}, and `fabrisim list` has all",
                   word, noun_, nearest(lower(word), known));
}

}  // namespace fabrisim
