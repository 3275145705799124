#include "models/topology/site/infiniband.hpp"

#include <algorithm>
#include <charconv>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

/// By custom a description starts with the host's name, unless the driver's default was never replaced.
std::string host_of(const CableEnd& adapter) {
  const auto words = split(adapter.description, " \t");
  const std::string text = lower(adapter.description);
  const auto holds = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  const bool is_default = holds("mellanox technologies") || holds("connectx") || text.starts_with("localhost") ||
                          text.starts_with("qlogic ") || text.starts_with("(none)");
  return words.empty() || is_default ? "" : std::string(words[0]);
}

std::uint32_t small_number(std::string_view text, std::uint32_t most) {
  const std::uint64_t value = leading_number(text, 10);
  if (value > most) throw InputError("{} is past the limit of {}", value, most);
  return static_cast<std::uint32_t>(value);
}

}  // namespace

std::uint64_t leading_number(std::string_view text, int base) {
  text = trim(text);
  if (base == 16 && lower(text).starts_with("0x")) text.remove_prefix(2);
  std::uint64_t value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value, base).ec != std::errc()) {
    throw InputError("expected a number at '{:.20}'; is the line whole?", text);
  }
  return value;
}

std::uint32_t leading_port(std::string_view text) { return small_number(text, 255); }
std::uint32_t leading_lid(std::string_view text) { return small_number(text, 0xffff); }

std::string_view text_after(std::string_view text, std::string_view marker) {
  const std::size_t at = text.find(marker);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + marker.size());
}

// The figures are data rates, after the line code.
SitePlan::Rate infiniband_rate(std::string_view word) {
  static const std::map<std::string, double> gigabits_for_four_lanes{{"sdr", 8},    {"ddr", 16},   {"qdr", 32},
                                                                     {"fdr10", 40}, {"fdr", 54.5}, {"edr", 100},
                                                                     {"hdr", 200},  {"ndr", 400},  {"xdr", 800}};
  const std::string name = lower(word);
  if (name.find('?') != std::string::npos) return {"unknown", {}};
  const auto speed = gigabits_for_four_lanes.find(std::string(text_after(name, "x")));
  if (speed == gigabits_for_four_lanes.end())
    throw InputError("'{}' is not a link rate such as 4xEDR; is the line whole?", word);
  // Each name becomes a class of link, and there is room for only one spelling of each rate.
  const std::uint32_t lanes = std::max(1U, small_number(name, 12));
  return {fmt::format("{}x{}", lanes, speed->first), {speed->second * 1e9 / 8 / 4 * lanes}};
}

void InfinibandCables::add(const CableEnd& near, const CableEnd& far, const SitePlan::Rate& rate) {
  if (near.key() == far.key()) return;  // a loopback plug
  for (const Link& link : {Link{near, far, rate, true}, Link{far, near, rate, false}}) {
    Link& known = links_.try_emplace(link.near.key(), link).first->second;
    if (known.far.key() != link.far.key())
      throw InputError("port {} of '{}' has two different peers", link.near.port, link.near.description);
    known.listed = known.listed || link.listed;
    if (link.near.kind != 's') continue;
    SitePlan::Switch& one = switches_[link.near.guid];
    one = {link.near.description, std::max(one.ports, link.near.port + 1), link.near.guid};
  }
}

SitePlan InfinibandCables::plan(std::string format, const std::string& path, Settings& settings) const {
  SitePlan plan{std::move(format), {}, {}, {}};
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
  if (plan.adapters.empty()) throw InputError("{}: no adapter is plugged into a switch; is the file whole?", path);
  const auto warn = [&](std::int64_t count, std::string_view noun, std::string_view fate) {
    if (count > 0) settings.warn(fmt::format("{}: {} {}", path, counted(count, noun), fate));
  };
  warn(unnamed, "adapter", "without a host name of its own: each is a node of its own, named by its GUID");
  warn(left_out, "link", "to routers or between adapters: left out");
  warn(one_sided, "cable", "listed from one end only: the file may be cut short");
  return plan;
}

}  // namespace fabrisim
