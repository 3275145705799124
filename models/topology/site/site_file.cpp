#include "models/topology/site/site_file.hpp"

#include <algorithm>
#include <filesystem>

#include "sim/io/format_names.hpp"
#include "sim/io/line_reader.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

SiteReader* reader_for_line(std::string_view line) {
  const std::string text = lower(line);
  const auto starts = [&](std::initializer_list<std::string_view> words) {
    return std::any_of(words.begin(), words.end(), [&](std::string_view word) { return text.starts_with(word); });
  };
  if (starts({"switchname=", "blockname=", "blocksizes=", "ringname=", "include ", "include\t"}))
    return read_slurm_topology;
  if (text.find("] ==(") != std::string::npos || text.find("]\t==(") != std::string::npos) return read_iblinkinfo;
  const bool port_line = starts({"sw ", "ca ", "sw\t", "ca\t"}) && text.find("0x") != std::string::npos;
  return port_line || starts({"vendid=", "dr path", "switchguid=", "caguid="}) || text.find("\"s-") != std::string::npos
             ? read_ibnetdiscover
             : nullptr;
}

/// It is a list of topologies, and a machine file is never a list.
bool is_slurm_yaml(const std::string& path) {
  LineReader lines(path);
  while (lines.next() && (lines.line().starts_with("---") || lines.line().starts_with('%'))) {
  }
  if (!lines.line().starts_with('-')) return false;
  do {
    const auto words = split(lines.line(), "-{:, \t\"'");
    if (!words.empty() && lower(words.front()) == "topology") return true;
  } while (lines.next());
  return false;
}

/// Null for a machine file. A prompt or a banner may stand above a tool's output, so several lines are tried.
SiteReader* reader_for(const std::string& path) {
  if (is_slurm_yaml(path)) return read_slurm_yaml;
  LineReader lines(path);
  bool only_columns = true;
  bool saw_key = false;
  bool saw_header = false;
  int count = 0;
  for (; count < 50 && lines.next(); ++count) {
    if (count == 0 && lines.line().starts_with('<')) return read_simgrid_platform;
    if (SiteReader* const reader = reader_for_line(lines.line())) return reader;
    const std::string text = lower(lines.line());
    const bool is_header = (text.find("host") != std::string::npos || text.find("node") != std::string::npos) &&
                           text.find(':') == std::string::npos &&
                           (text.find("switch") != std::string::npos || text.find("xname") != std::string::npos);
    saw_header = saw_header || (is_header && count < 10 && !saw_key && split(text, " \t,;").size() >= 2);
    if (lines.line().find_first_not_of(" \t,;") == std::string_view::npos) continue;  // a spreadsheet's empty row
    saw_key = saw_key || text.find(": ") != std::string::npos || text.ends_with(':');
    const bool in_columns =
        split(lines.line(), " \t,;").size() >= 2 && lines.line().find(": ") == std::string_view::npos;
    only_columns = only_columns && in_columns;
  }
  return saw_header || (only_columns && count > 0) ? read_slingshot_table : nullptr;
}

}  // namespace

bool is_site_file(const std::string& path) {
  const std::string extension = lower(std::filesystem::path(path).extension().string());
  return extension == ".yaml" || extension == ".yml" ? is_slurm_yaml(path) : reader_for(path) != nullptr;
}

std::unique_ptr<Topology> read_site_file(Settings& settings) {
  const std::string path = settings.path({"topology.path", "", "a site's own description of its fabric"});
  if (!std::filesystem::is_regular_file(path))
    settings.refuse("topology.path", fmt::format("there is no file {}", path));
  SiteReader* const reader = reader_for(path);
  if (reader == nullptr) {
    refuse_known_format(path, "a site's fabric");
    throw InputError(
        "{}: this is not the output of ibnetdiscover or iblinkinfo, a Slurm topology, a SimGrid platform, or a table "
        "of host, switch and group",
        path);
  }
  // Much else looks like a table at first.
  if (reader == read_slingshot_table)
    return naming_other_formats(path, "a machine", [&] { return reader(path, settings); });
  return reader(path, settings);
}

}  // namespace fabrisim
