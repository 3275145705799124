#include "mpi_replay/workloads/load.hpp"

#include <filesystem>

#include "mpi_replay/formats/formats.hpp"
#include "mpi_replay/workloads/generators.hpp"
#include "mpi_replay/workloads/model_file/model_file.hpp"
#include "sim/io/text_file.hpp"
#include "sim/statistics/random.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// Where the name of a model file ends in the text; 0 if it names none.
std::size_t end_of_model_name(const std::string& text) {
  const std::string plain = lower(text) + ":";
  for (const std::string_view ending : {".yaml:", ".yml:"}) {
    if (const std::size_t at = plain.rfind(ending); at != std::string::npos) return at + ending.size() - 1;
  }
  return 0;
}

std::string absolute_path(const std::string& path) {
  return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
}

std::string read_model(const std::string& path) { return read_text(path, mebibytes(16)); }

bool names_trace(const std::string& text) {
  std::error_code ignored;
  return std::filesystem::is_directory(text, ignored) ||
         (std::filesystem::exists(text, ignored) && end_of_model_name(text) == 0);
}

}  // namespace

std::unique_ptr<Workload> load_workload(const std::string& text, const std::string& region) {
  std::unique_ptr<Workload> workload;
  const std::size_t end = end_of_model_name(text);
  if (names_trace(text) || (!region.empty() && end == 0)) {
    workload = read_trace(text, region);
    workload->source = {absolute_path(text), region};
  } else if (end != 0) {
    if (!region.empty()) throw InputError("--region, --from and --to need a trace, and not a model file");
    const std::string path = text.substr(0, end);
    Settings options = options_in(text, end);
    const std::string model = read_model(path);
    workload = model_file::load(model, path, text, options);
    workload->source = {absolute_path(path) + text.substr(end), "", hash_of_text(model)};
  } else {
    workload = generate(text);
    workload->source.text = text;
  }
  return workload;
}

void require_unchanged(const Workload& workload) {
  const std::string& text = workload.source.text;
  const std::size_t end = end_of_model_name(text);
  if (end == 0 || names_trace(text)) return;
  const std::string path = text.substr(0, end);
  if (hash_of_text(read_model(path)) != workload.source.file_hash)
    throw InputError("{} has changed since it was loaded; load it again", path);
}

std::string with_option(const std::string& text, const std::string& key, const std::string& value) {
  if (text.empty() || names_trace(text))
    throw InputError(
        "only a generator or a model file has options such as {}; `fabrisim scale` makes a model of a trace", key);
  const std::size_t end =
      end_of_model_name(text) != 0 ? end_of_model_name(text) : std::min(text.find(':'), text.size());
  std::vector<std::string> options;
  for (const std::string_view option : split(std::string_view(text).substr(std::min(end + 1, text.size())), ",")) {
    if (lower(trim(option.substr(0, option.find('=')))) != lower(key)) options.emplace_back(option);
  }
  options.push_back(key + "=" + value);
  return text.substr(0, end) + ":" + join(options, ",");
}

}  // namespace fabrisim
