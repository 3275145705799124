#include "models/topology/site/infiniband.hpp"
#include "models/topology/site/site_file.hpp"
#include "sim/io/line_reader.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

constexpr std::string_view blanks = " \t";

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

class Parser {
 public:
  SitePlan parse(const std::string& path, Settings& settings) {
    for (LineReader lines(path); lines.next();) at_place(lines.place(), [&] { parse_line(lines.line()); });
    return cables_.plan("ibnetdiscover", path, settings);
  }

 private:
  static CableEnd end_with_id(std::string_view id) {
    if (id.size() < 3 || id[1] != '-') throw InputError("expected an id such as \"S-0002c90200401234\"");
    return {lower(id)[0], leading_number(id.substr(2), 16)};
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
    if (node_.kind == 0) throw InputError("a port is listed before any Switch or Ca line");
    CableEnd near = node_;
    near.port = leading_port(line.substr(1));
    CableEnd far = end_with_id(quoted(line, 0));
    far.port = leading_port(text_after(text_after(line, "\""), "\"["));
    far.description = quoted(line, 1);
    const auto tail = split(line.substr(line.rfind('"') + 1), blanks);
    if (tail.size() < 3 || lower(tail[0]) != "lid")
      throw InputError("expected the peer's lid and the link's rate; is the line whole?");
    far.lid = leading_lid(tail[1]);
    if (near.kind != 's') near.lid = leading_lid(text_after(lower(text_after(line, "#")), "lid"));
    cables_.add(near, far, infiniband_rate(tail[2]));
  }

  /// `SW 18 1 0x... 4x QDR - CA 182 1 0x... ( 'name' - 'peer name' )`
  void parse_port_list_line(std::string_view line, const std::vector<std::string_view>& words) {
    if (words.size() > 6 && words[6].starts_with('\'')) return;  // nothing is plugged in
    if (words.size() < 12 || words[6] != "-" || !line.ends_with(')'))
      throw InputError("expected both ends of a cable; is the line whole?");
    const auto end_at = [&](std::size_t at, int name) {
      const char kind = lower(words[at])[0];
      return CableEnd{kind == 'c' ? 'h' : kind, leading_number(words[at + 3], 16), leading_port(words[at + 2]),
                      std::string(quoted(line, name, '\'')), leading_lid(words[at + 1])};
    };
    cables_.add(end_at(0, 0), end_at(7, 1), infiniband_rate(fmt::format("{}{}", words[4], words[5])));
  }

  CableEnd node_;
  InfinibandCables cables_;
};

}  // namespace

std::unique_ptr<Topology> read_ibnetdiscover(const std::string& path, Settings& settings) {
  return std::make_unique<SiteFabric>(Parser().parse(path, settings));
}

}  // namespace fabrisim
