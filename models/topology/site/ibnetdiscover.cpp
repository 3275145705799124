#include <algorithm>
#include <charconv>

#include "models/topology/site/site_fabric.hpp"
#include "models/topology/site/site_file.hpp"
#include "sim/line_reader.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

constexpr std::string_view blanks = " \t";

/// One end of a cable. Its kind is 's' for a switch, 'h' for an adapter and 'r' for a router.
struct End {
  char kind = 0;
  std::uint64_t guid = 0;
  std::uint32_t port = 0;
  std::string description{};
  std::uint32_t lid = 0;

  [[nodiscard]] auto key() const { return std::tuple(kind, guid, port); }
};

/// The text between the `index`th pair of quotes.
std::string_view quoted(std::string_view text, int index, char quote = '"') {
  std::size_t open = text.find(quote);
  for (; index > 0 && open != std::string_view::npos; --index) {
    const std::size_t close = text.find(quote, open + 1);
    open = close == std::string_view::npos ? close : text.find(quote, close + 1);
  }
  if (open == std::string_view::npos) return {};
  return text.substr(open + 1, text.find(quote, open + 1) - open - 1);
}

std::string_view after(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + marker.size());
}

class Parser {
 public:
  explicit Parser(const std::string& path) : path_(path), lines_(path) {}

  SitePlan parse(Settings& settings) {
    while (lines_.next()) parse_line(lines_.line());
    SitePlan plan{"ibnetdiscover", {}, {}, {}};
    std::map<std::uint64_t, SwitchId> ids;
    for (const auto& [guid, one] : switches_) {
      ids[guid] = static_cast<SwitchId>(plan.switches.size());
      plan.switches.push_back(one);
    }
    std::map<std::string, std::uint64_t> first_described;
    std::int64_t left_out = 0;
    std::int64_t unnamed = 0;
    std::int64_t one_sided = 0;
    for (const auto& [key, link] : links_) {
      const auto& [near, far, rate, from_switch] = link;
      const bool inside_switch = lower(far.description).find("aggregation node") != std::string::npos;
      if (near.kind == 's' && far.kind == 's') {
        one_sided += from_switch ? 0 : 1;
        if (near.key() < far.key())
          plan.cables.push_back({{ids.at(near.guid), near.port}, {ids.at(far.guid), far.port}, rate});
      } else if (near.kind == 's' && far.kind == 'h' && !inside_switch) {
        const bool is_copied = first_described.try_emplace(far.description, far.guid).first->second != far.guid;
        const std::string host = is_copied ? "" : host_of(far);
        unnamed += host.empty() ? 1 : 0;
        plan.adapters.push_back({host.empty() ? fmt::format("H-{:016x}", far.guid) : host,
                                 fmt::format("{} {}", far.description, far.port),
                                 {ids.at(near.guid), near.port},
                                 rate,
                                 far.lid});
      } else if (far.kind == 'r' || (near.kind == 'h' && far.kind == 'h')) {
        ++left_out;
      }
    }
    if (plan.adapters.empty()) throw InputError("{}: no adapter is plugged into a switch; is the file whole?", path_);
    const auto warn = [&](std::int64_t count, std::string_view noun, std::string_view fate) {
      if (count > 0) settings.warn(fmt::format("{}: {} {}", path_, counted(count, noun), fate));
    };
    warn(unnamed, "adapter", "without a host name of its own: each is a node of its own, named by its GUID");
    warn(left_out, "link", "to routers or between adapters: left out");
    warn(one_sided, "cable", "listed from one end only: the file may be cut short");
    return plan;
  }

 private:
  struct Link {
    End near;
    End far;
    SitePlan::Rate rate;
    /// Listed under its near end, and not just inferred from the far one.
    bool listed;
  };

  /// By custom a description starts with the host's name, unless the driver's default was never replaced.
  static std::string host_of(const End& adapter) {
    const auto words = split(adapter.description, blanks);
    const std::string text = lower(adapter.description);
    const auto holds = [&](std::string_view word) { return text.find(word) != std::string::npos; };
    const bool is_default = holds("mellanox technologies") || holds("connectx") || text.starts_with("localhost") ||
                            text.starts_with("qlogic ") || text.starts_with("(none)");
    return words.empty() || is_default ? "" : std::string(words[0]);
  }

  [[nodiscard]] std::uint64_t number(std::string_view text, int base) const {
    text = trim(text);
    if (base == 16 && lower(text).starts_with("0x")) text.remove_prefix(2);
    std::uint64_t value = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), value, base).ec != std::errc()) {
      lines_.refuse("expected a number at '{:.20}'; is the line whole?", text);
    }
    return value;
  }

  [[nodiscard]] std::uint32_t small_number(std::string_view text, std::uint32_t most) const {
    const std::uint64_t value = number(text, 10);
    if (value > most) lines_.refuse("{} is past the limit of {}", value, most);
    return static_cast<std::uint32_t>(value);
  }

  /// From a word such as "4xEDR". The figures are data rates, after the line code.
  [[nodiscard]] SitePlan::Rate rate_of(std::string_view word) const {
    static const std::map<std::string, double> gigabits_for_four_lanes{{"sdr", 8},    {"ddr", 16},   {"qdr", 32},
                                                                       {"fdr10", 40}, {"fdr", 54.5}, {"edr", 100},
                                                                       {"hdr", 200},  {"ndr", 400},  {"xdr", 800}};
    const std::string name = lower(word);
    if (name.find('?') != std::string::npos) return {"unknown", {}};
    const auto speed = gigabits_for_four_lanes.find(std::string(after(name, "x")));
    if (speed == gigabits_for_four_lanes.end())
      lines_.refuse("'{}' is not a link rate such as 4xEDR; is the line whole?", word);
    // Each name becomes a class of link, and there is room for only one spelling of each rate.
    const std::uint32_t lanes = std::max(1U, small_number(name, 12));
    return {fmt::format("{}x{}", lanes, speed->first), {speed->second * 1e9 / 8 / 4 * lanes}};
  }

  [[nodiscard]] End end_with_id(std::string_view id) const {
    if (id.size() < 3 || id[1] != '-') lines_.refuse("expected an id such as \"S-0002c90200401234\"");
    return {lower(id)[0], number(id.substr(2), 16)};
  }

  void parse_line(std::string_view line) {
    const auto words = split(line, blanks);
    const std::string first = lower(words[0]);
    const bool has_id = line.find('"') != std::string_view::npos;
    if (line.starts_with('[') && has_id) {
      parse_port(line);
    } else if ((first == "sw" || first == "ca" || first == "rt") && words.size() > 3 &&
               lower(words[3]).starts_with("0x")) {
      parse_port_list_line(line, words);
    } else if (first == "switch" || first == "ca" || first == "rt") {
      node_ = end_with_id(quoted(line, 0));
      node_.description = quoted(line, 1);
    }
  }

  /// `[1]  "H-..."[1](guid)  # "host mlx5_0" lid 7 4xEDR`; under an adapter, its own lid comes first after the `#`.
  void parse_port(std::string_view line) {
    if (node_.kind == 0) lines_.refuse("a port is listed before any Switch or Ca line");
    End near = node_;
    near.port = small_number(line.substr(1), 255);
    End far = end_with_id(quoted(line, 0));
    far.port = small_number(after(after(line, "\""), "\"["), 255);
    far.description = quoted(line, 1);
    const auto tail = split(line.substr(line.rfind('"') + 1), blanks);
    if (tail.size() < 3 || lower(tail[0]) != "lid")
      lines_.refuse("expected the peer's lid and the link's rate; is the line whole?");
    far.lid = small_number(tail[1], 0xffff);
    if (near.kind != 's') near.lid = small_number(after(lower(after(line, "#")), "lid"), 0xffff);
    add(near, far, rate_of(tail[2]));
  }

  /// `SW 18 1 0x... 4x QDR - CA 182 1 0x... ( 'name' - 'peer name' )`
  void parse_port_list_line(std::string_view line, const std::vector<std::string_view>& words) {
    if (words.size() > 6 && words[6].starts_with('\'')) return;  // nothing is plugged in
    if (words.size() < 12 || words[6] != "-" || !line.ends_with(')'))
      lines_.refuse("expected both ends of a cable; is the line whole?");
    const auto end_at = [&](std::size_t at, int name) {
      const char kind = lower(words[at])[0];
      return End{kind == 'c' ? 'h' : kind, number(words[at + 3], 16), small_number(words[at + 2], 255),
                 std::string(quoted(line, name, '\'')), small_number(words[at + 1], 0xffff)};
    };
    add(end_at(0, 0), end_at(7, 1), rate_of(fmt::format("{}{}", words[4], words[5])));
  }

  void add(const End& near, const End& far, const SitePlan::Rate& rate) {
    if (near.key() == far.key()) return;  // a loopback plug
    for (const Link& link : {Link{near, far, rate, true}, Link{far, near, rate, false}}) {
      Link& known = links_.try_emplace(link.near.key(), link).first->second;
      if (known.far.key() != link.far.key())
        lines_.refuse("port {} of '{}' has two different peers", link.near.port, link.near.description);
      known.listed = known.listed || link.listed;
      if (link.near.kind != 's') continue;
      SitePlan::Switch& one = switches_[link.near.guid];
      one = {link.near.description, std::max(one.ports, link.near.port + 1), link.near.guid};
    }
  }

  std::string path_;
  LineReader lines_;
  End node_;
  std::map<std::uint64_t, SitePlan::Switch> switches_;
  std::map<std::tuple<char, std::uint64_t, std::uint32_t>, Link> links_;
};

}  // namespace

std::unique_ptr<Topology> read_ibnetdiscover(const std::string& path, Settings& settings) {
  return std::make_unique<SiteFabric>(Parser(path).parse(settings));
}

}  // namespace fabrisim
