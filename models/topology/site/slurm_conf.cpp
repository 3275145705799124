#include <filesystem>

#include "models/topology/site/site_file.hpp"
#include "models/topology/site/slurm.hpp"
#include "sim/io/line_reader.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// A line without its comment, joined with those that backslashes add.
std::string whole_line(LineReader& lines) {
  std::string text;
  do {
    if (!text.empty()) text.pop_back();
    text += trim(lines.line().substr(0, lines.line().find('#')));
  } while (text.ends_with('\\') && lines.next());
  return text;
}

std::string_view unquoted(std::string_view text) {
  return text.size() > 1 && text.starts_with('"') && text.ends_with('"') ? text.substr(1, text.size() - 2) : text;
}

void read_conf_line(const std::string& text, const LineReader& lines, SlurmTopology& topology) {
  std::map<std::string, std::string_view> fields;
  for (const std::string_view word : split(text, " \t")) {
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos) lines.refuse("'{:.40}' is not Key=value", word);
    if (!fields.emplace(lower(word.substr(0, equals)), unquoted(word.substr(equals + 1))).second)
      lines.refuse("{:.40} is given twice", word.substr(0, equals));
  }
  const std::string place = lines.place();
  if (fields.contains("ringname"))
    lines.refuse("RingName: a ring topology does not say what joins its rings, and is not read");
  if (!fields["switchname"].empty()) {
    topology.add_switch(place, fields["switchname"], fields["nodes"], fields["switches"]);
    return;
  }
  // scontrol gives each block its size, and lists the larger ones too.
  const std::string_view sizes = fields.contains("blocksizes") ? fields["blocksizes"] : fields["blocksize"];
  if (fields["blockname"].empty() && sizes.empty())
    lines.refuse("expected SwitchName=, BlockName=, BlockSizes= or Include");
  if (!fields["blockname"].empty()) topology.add_block(place, fields["blockname"], fields["nodes"]);
  topology.add_block_sizes(place, sizes);
}

/// Every relative `Include` starts from `folder`, which stands for Slurm's own.
void read_conf_file(const std::string& path, const std::filesystem::path& folder, SlurmTopology& topology, int& files) {
  for (LineReader lines(path); lines.next();) {
    const std::string text = whole_line(lines);
    const auto words = split(text, " \t");
    if (words.size() > 1 && lower(words[0]) == "include") {
      const std::filesystem::path included = folder / unquoted(trim(std::string_view(text).substr(words[0].size())));
      if (!is_regular_file(included)) lines.refuse("Include: there is no file {}", included.string());
      if (++files > 256) lines.refuse("Include: past the limit of 256 files; does one include itself?");
      read_conf_file(included, folder, topology, files);
    } else if (!topology.empty() || text.find('=') != std::string::npos) {  // or else a prompt above the output
      read_conf_line(text, lines, topology);
    }
  }
}

}  // namespace

std::unique_ptr<Topology> read_slurm_topology(const std::string& path, Settings& settings) {
  SlurmTopology topology(settings);
  int files = 0;
  read_conf_file(path, std::filesystem::path(path).parent_path(), topology, files);
  return topology.build(path);
}

}  // namespace fabrisim
