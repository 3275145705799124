#include <algorithm>
#include <cmath>
#include <set>

#include "models/topology/site/infiniband.hpp"
#include "models/topology/site/site_file.hpp"
#include "sim/io/line_reader.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// From `4X 25.78125 Gbps`: the lanes, and the signalling rate of one.
SitePlan::Rate rate_in(const std::string& link) {
  constexpr auto speeds = std::to_array<std::pair<double, std::string_view>>({{2.5, "sdr"},
                                                                              {5, "ddr"},
                                                                              {10, "qdr"},
                                                                              {14.0625, "fdr"},
                                                                              {25.78125, "edr"},
                                                                              {53.125, "hdr"},
                                                                              {106.25, "ndr"},
                                                                              {212.5, "xdr"}});
  const auto words = split(link, " \t");
  if (link.find("undefined") != std::string::npos) return infiniband_rate("?");
  const double gigabits = words.size() > 1 ? to_real(words[1]).value_or(0) : 0;
  for (const auto& [signalling, name] : speeds) {
    if (std::abs(gigabits / signalling - 1) < 0.07)
      return infiniband_rate(fmt::format("{}{}", words[0], link.find("fdr10") == std::string::npos ? name : "fdr10"));
  }
  throw InputError("'{:.40}' is not a link's width and speed, such as 4X 25.78125 Gbps", trim(link));
}

/// From `[GUID] ["name"] LID PORT[ ] ["name"]`. What the text lacks is taken from `end`.
CableEnd end_in(std::string_view text, CableEnd end) {
  std::string numbers(text);
  if (const std::size_t open = text.find('"'); open != std::string_view::npos) {
    const std::size_t close = text.rfind('"');
    if (close == open) throw InputError("a name lacks its closing quote; is the line whole?");
    end.description = trim(text.substr(open + 1, close - open - 1));
    numbers.erase(open, close - open + 1);
  }
  const std::size_t bracket = numbers.find('[');
  const auto words = split(std::string_view(numbers).substr(0, bracket), " \t");
  if (bracket == std::string::npos || words.size() < 2 || words.size() > 3)
    throw InputError("expected a LID and a port at each end; is the line whole?");
  if (words.size() == 3) end.guid = leading_number(words.front(), 16);
  end.lid = leading_lid(words[words.size() - 2]);
  end.port = leading_port(words.back());
  return end;
}

/// The default layout gives a far end's LID but not its GUID, and `--line` does not say what is a switch. So ends are
/// identified once all lines are read, by their LIDs.
class LinkInfoReader {
 public:
  explicit LinkInfoReader(const std::string& path) : path_(path), lines_(path) {}

  SitePlan read(Settings& settings) {
    while (lines_.next()) at_place(lines_.place(), [&] { read_line(lines_.line()); });
    InfinibandCables cables;
    std::int64_t unlisted = 0;
    for (const Line& line : links_) {
      at_place(line.place, [&] { cables.add(identified(line.near), identified(line.far), line.rate); });
      unlisted += lists_adapters_ && !devices_.at(line.far.lid).is_listed ? 1 : 0;
    }
    if (inactive_ > 0) {
      settings.warn(fmt::format("{}: {} cabled, but not active: left out", path_, counted(inactive_, "port")));
    }
    if (unlisted > 0) {
      settings.warn(fmt::format("{}: {} to devices that are not listed: the file may be cut short", path_,
                                counted(unlisted, "link")));
    }
    return cables.plan("iblinkinfo", path_, settings);
  }

 private:
  struct Line {
    CableEnd near;
    CableEnd far;
    SitePlan::Rate rate;
    std::string place;
  };
  struct Device {
    char kind = 0;
    std::uint64_t guid = 0;
    std::set<std::uint32_t> ports;
    bool is_listed = false;
  };

  void read_line(std::string_view line) {
    const std::size_t link = line.find("==(");
    if (link == std::string_view::npos) {
      read_heading(line);
      return;
    }
    const std::size_t arrow = line.find("==>", link);
    if (arrow == std::string_view::npos) throw InputError("expected both ends of a cable; is the line whole?");
    const std::string state = lower(line.substr(link + 3, arrow - link - 3));
    const CableEnd near = end_in(line.substr(0, link), heading_);
    if (near.guid == 0) throw InputError("a port is listed before any Switch or CA line");
    const bool is_active = state.find("active") != std::string::npos;
    if (is_active || near.kind == 0) note(near, true);
    const std::string_view rest = line.substr(arrow + 3);
    if (!is_active || lower(rest).find("\"port not available\"") != std::string::npos) {
      inactive_ += state.find("down") == std::string::npos ? 1 : 0;
      return;
    }
    if (rest.find('"') == std::string_view::npos) throw InputError("expected the peer's name; is the line whole?");
    links_.push_back({near, end_in(rest, {}), rate_in(state), lines_.place()});
    note(links_.back().far, false);
  }

  /// `Switch: 0x... name:`, `CA: name:` or `Router: name:`. Anything else is a prompt or a warning.
  void read_heading(std::string_view line) {
    const auto words = split(line, " \t:");
    const std::string first = words.empty() ? "" : lower(words[0]);
    if (first != "switch" && first != "ca" && first != "router") {
      if (lines_.is_unfinished() && line.find_first_of("0123456789") == 0) throw InputError("the line is not whole");
      return;
    }
    heading_ = {first == "ca" ? 'h' : first[0]};
    lists_adapters_ = lists_adapters_ || first == "ca";
    std::string_view name = line.substr(std::min(first.size() + 1, line.size()));
    if (first == "switch") {
      heading_.guid = leading_number(name, 16);
      name = text_after(name, words[1]);
    }
    if (name.ends_with(':')) name.remove_suffix(1);
    heading_.description = trim(name);
  }

  void note(const CableEnd& end, bool is_listed) {
    if (end.lid == 0 || end.lid == 0xffff) return;
    Device& device = devices_[end.lid];
    if (end.guid != 0 && device.guid != 0 && end.guid != device.guid)
      throw InputError("two devices have the LID {}; give one subnet's output, from one time", end.lid);
    device.kind = std::max(device.kind, end.kind);
    device.guid = std::max(device.guid, end.guid);
    device.ports.insert(end.port);
    device.is_listed = device.is_listed || is_listed;
  }

  [[nodiscard]] CableEnd identified(CableEnd end) const {
    if (!devices_.contains(end.lid)) throw InputError("an active port has no LID; is a subnet manager running?");
    const Device& device = devices_.at(end.lid);
    // Each port of an adapter has a LID of its own, and an adapter has at most two.
    const bool is_switch = device.ports.size() > 1 || *device.ports.begin() > 2;
    end.kind = device.kind != 0 ? device.kind : is_switch ? 's' : 'h';
    end.guid = device.guid != 0 ? device.guid : end.lid;
    return end;
  }

  std::string path_;
  LineReader lines_;
  CableEnd heading_;
  std::vector<Line> links_;
  std::map<std::uint32_t, Device> devices_;  // by LID
  std::int64_t inactive_ = 0;
  bool lists_adapters_ = false;
};

}  // namespace

std::unique_ptr<Topology> read_iblinkinfo(const std::string& path, Settings& settings) {
  return std::make_unique<SiteFabric>(LinkInfoReader(path).read(settings));
}

}  // namespace fabrisim
