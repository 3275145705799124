#include <algorithm>
#include <map>

#include "models/topology/dragonfly.hpp"
#include "models/topology/host_list.hpp"
#include "models/topology/site/site_file.hpp"
#include "sim/io/line_reader.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

struct NaturalLess {
  bool operator()(const std::string& a, const std::string& b) const { return natural_less(a, b); }
};
template <class Value>
using NaturalMap = std::map<std::string, Value, NaturalLess>;

/// One NIC.
struct Row {
  std::string host;
  std::string switch_name;
  std::string group;
};

/// A Cray xname: cabinet `x`, chassis `c`, then a switch's slot `r` or a node's slot `s`.
struct Xname {
  std::string cabinet;
  std::string chassis;
  /// Empty for a node's xname.
  std::string switch_slot;
};

std::optional<Xname> parse_xname(std::string_view word) {
  const std::string text = lower(word);
  std::array<std::size_t, 3> ends{};
  std::size_t at = 0;
  for (std::size_t field = 0; field < ends.size(); ++field) {
    const std::string_view letters = std::array{"x", "c", "rs"}[field];
    ends[field] = std::min(text.find_first_not_of("0123456789", at + 1), text.size());
    if (at >= text.size() || letters.find(text[at]) == std::string_view::npos || ends[field] == at + 1) return {};
    at = ends[field];
  }
  return Xname{text.substr(0, ends[0]), text.substr(0, ends[1]), text[ends[1]] == 'r' ? text.substr(0, ends[2]) : ""};
}

using Cells = std::vector<std::string>;

/// Empty cells count, except between blanks. Nothing splits within quotes or a host list's brackets.
Cells cells_of(std::string_view line) {
  for (const char separator : {'\t', ';', ',', ' '}) {
    Cells cells(1);
    bool enclosed = false;
    for (const char character : trim(line.substr(0, line.find('#')))) {
      if (character == '"' || character == '[' || character == ']') enclosed = !enclosed;
      if (character == separator && !enclosed) {
        cells.emplace_back();
      } else if (character != '"') {
        cells.back() += character;
      }
    }
    for (std::string& cell : cells) cell = std::string(trim(cell));
    if (separator == ' ') std::erase(cells, "");
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    if (cells.size() != 1 || separator == ' ') return cells;
  }
  return {};
}

class TableReader {
 public:
  TableReader(std::string path, Settings& settings) : path_(std::move(path)), settings_(settings) {}

  std::vector<Row> read() {
    // Titles may stand above a header.
    std::int64_t above = 0;
    LineReader top(path_);
    for (std::int64_t line = 1; line <= 10 && above == 0 && top.next(); ++line)
      above = read_header(cells_of(top.line())) ? line : 0;
    has_header_ = above > 0;
    for (LineReader lines(path_); lines.next();) {
      if (const Cells cells = cells_of(lines.line()); above-- <= 0 && !cells.empty()) read_row(cells, lines);
    }
    if (!by_chassis_.empty()) guess_switches();
    if (rows_.empty()) throw InputError("{}: the table has no hosts", path_);
    return std::move(rows_);
  }

 private:
  bool read_header(const Cells& cells) {
    const auto column = [&](std::initializer_list<std::string_view> starts) {
      const auto named = [&](const std::string& cell) {
        return cell.find_first_of("0123456789") == std::string::npos &&
               std::any_of(starts.begin(), starts.end(),
                           [&](std::string_view start) { return lower(cell).starts_with(start); });
      };
      return static_cast<std::size_t>(std::find_if(cells.begin(), cells.end(), named) - cells.begin());
    };
    const std::size_t named_switch = column({"switch"});
    const std::array found{column({"host", "node", "nid"}),
                           named_switch < cells.size() ? named_switch : column({"xname"}), column({"group"})};
    if (found[0] == cells.size() || found[1] == cells.size()) return false;
    columns_ = found;
    width_ = cells.size();
    return true;
  }

  void read_row(const Cells& cells, const LineReader& lines) {
    const auto cell = [&](std::size_t which) { return columns_[which] < cells.size() ? cells[columns_[which]] : ""; };
    const auto xname = parse_xname(cell(1));
    const bool like_a_title =
        !has_header_ && (cell(0) + cell(1) + cell(2)).find_first_of("0123456789") == std::string::npos;
    if (cell(0).empty() || cell(1).empty() || (!xname && cell(2).empty()) || like_a_title || cells.size() > width_) {
      lines.refuse(
          "{}expected a host, a switch and a group, or a host and an xname; other columns need a header that names "
          "these",
          has_header_ || !rows_.empty() ? ""
                                        : "this is in no format that is read as a machine. As a Slingshot table: ");
    }
    check_spelling({cell(0), cell(1), cell(2)}, lines);
    const std::string group = xname && cell(2).empty() ? xname->cabinet : cell(2);
    if (xname && xname->switch_slot.empty()) {
      // A NIC's xname is its node's with `h` and a number.
      by_chassis_[xname->chassis][cell(1).substr(0, lower(cell(1)).find('h'))] = {cell(0), "", group};
      return;
    }
    try {
      for (const std::string& host : expand_host_list(cell(0)))
        rows_.push_back({host, xname ? xname->switch_slot : cell(1), group});
    } catch (const InputError& error) {
      lines.refuse("{}", error.what());
    }
    limit_ports(settings_, "topology.path", 2 * static_cast<double>(rows_.size()));
  }

  /// A name that is only spelt differently would make a switch or a group of its own.
  void check_spelling(const Cells& names, const LineReader& lines) {
    for (const std::string& name : names) {
      if (std::any_of(name.begin(), name.end(), [](unsigned char character) { return character >= 0x80; }))
        lines.refuse("'{}' has a letter or digit that is not ASCII", name);
    }
    if (names[2].empty()) return;
    const bool is_number = to_integer(names[2]).has_value();
    if (numbers_groups_.value_or(is_number) != is_number)
      lines.refuse("the group is '{:.40}', but the groups above have {}", names[2], is_number ? "names" : "numbers");
    numbers_groups_ = is_number;
  }

  /// A node's xname gives its chassis but not its switches, so the chassis's nodes fill them in slot order.
  void guess_switches() {
    const std::uint32_t nics = read_nics_per_node(settings_);
    const std::uint32_t ports =
        settings_.count({"topology.nics_per_switch", "16", "host ports on a switch"}, {1, 1024});
    settings_.warn(
        fmt::format("{}: node xnames do not name switches; each cabinet is taken as a group, and each chassis's "
                    "nodes fill switches of {} ports in slot order, with {} each",
                    path_, ports, counted(nics, "NIC")));
    for (const auto& [chassis, nodes] : by_chassis_) {
      std::uint32_t index = 0;
      for (const auto& [xname, row] : nodes) {
        for (std::uint32_t nic = 0; nic < nics; ++nic) {
          rows_.push_back({row.host, fmt::format("{}.s{}", chassis, index / ports * nics + nic), row.group});
        }
        ++index;
      }
    }
  }

  std::string path_;
  Settings& settings_;
  std::array<std::size_t, 3> columns_{0, 1, 2};
  std::size_t width_ = 3;
  bool has_header_ = false;
  std::optional<bool> numbers_groups_;
  std::vector<Row> rows_;
  NaturalMap<NaturalMap<Row>> by_chassis_;
};

}  // namespace

std::unique_ptr<Topology> read_slingshot_table(const std::string& path, Settings& settings) {
  const std::vector<Row> rows = TableReader(path, settings).read();
  NaturalMap<NaturalMap<Wiring::Socket>> groups;
  std::map<std::string, std::size_t> groups_with;
  HostPorts ports{};
  for (const Row& row : rows) {
    auto& members = groups[row.group];
    groups_with[row.switch_name] += members.contains(row.switch_name) ? 0 : 1;
    ports.ports_each = std::max(ports.ports_each, ++members[row.switch_name].port);
    ports.switches_per_group = std::max(ports.switches_per_group, static_cast<std::uint32_t>(members.size()));
  }
  ports.groups = static_cast<std::uint32_t>(groups.size());
  const Parameter global_key{"topology.links_per_group_pair", "1", "links between two groups"};
  if (ports.groups > 1 && !settings.has(global_key)) {
    settings.warn(
        fmt::format("{}: the table has no link counts, so one link between each two groups is assumed; set {}", path,
                    global_key.key));
  }
  const Dragonfly::Shape size = Dragonfly::read_links(settings, ports);

  std::vector<std::string> switch_names;
  for (auto& [group, members] : groups) {
    const std::size_t end = switch_names.size() + ports.switches_per_group;
    for (auto& [name, socket] : members) {
      socket = {static_cast<SwitchId>(switch_names.size()), 0};
      switch_names.push_back(groups_with[name] > 1 ? fmt::format("{}.{}", group, name) : name);
    }
    switch_names.resize(end);
  }
  NaturalMap<std::vector<Wiring::Socket>> sockets;
  for (const Row& row : rows) {
    Wiring::Socket& next = groups[row.group][row.switch_name];
    sockets[row.host].push_back({next.owner, next.port++});
  }
  Attachments attachments;
  std::vector<std::string> hosts;
  for (const auto& [host, its_sockets] : sockets) {
    hosts.push_back(host);
    attachments.push_back(its_sockets);
  }
  auto dragonfly = std::make_unique<Dragonfly>(size, attachments, std::move(switch_names));
  dragonfly->name_hosts(std::move(hosts));
  return dragonfly;
}

}  // namespace fabrisim
