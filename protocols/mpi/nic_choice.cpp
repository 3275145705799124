#include "protocols/mpi/nic_choice.hpp"

#include <algorithm>
#include <numeric>

#include "protocols/mpi/library_keys.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

std::uint32_t small_number(const Settings& settings, const std::string& key, std::string_view word) {
  const std::int64_t number = to_integer(trim(word)).value_or(-1);
  if (number < 0 || number > 65535) settings.refuse(key, fmt::format("'{}' is not a number from 0 to 65535", word));
  return static_cast<std::uint32_t>(number);
}

/// "0:0,2;1:1,3-5": each NIC, and its ranks.
std::vector<std::uint32_t> parse_mapping(const Settings& settings, const std::string& text) {
  const std::string key = "mpi.nic.mapping";
  std::vector<std::uint32_t> mapping;
  for (const std::string_view entry : split(text, ";")) {
    const auto sides = split(entry, ":");
    if (sides.size() != 2) settings.refuse(key, fmt::format("'{}' is not NIC:RANKS, as in 0:0-3;1:4,5", entry));
    for (const std::string_view range : split(sides[1], ",")) {
      const std::uint32_t last = small_number(settings, key, range.substr(range.find('-') + 1));
      if (last >= mapping.size()) mapping.resize(last + 1, NicChoice::unmapped);
      for (std::uint32_t rank = small_number(settings, key, range.substr(0, range.find('-'))); rank <= last; ++rank) {
        if (mapping[rank] != NicChoice::unmapped) settings.refuse(key, fmt::format("rank {} has two NICs", rank));
        mapping[rank] = small_number(settings, key, sides[0]);
      }
    }
  }
  return mapping;
}

}  // namespace

NicChoice read_nic_choice(Settings& settings) {
  LibraryKeys keys(settings);
  NicChoice choice{static_cast<NicChoice::Policy>(
      keys.choice("nic.policy", "how ranks choose a NIC", {"block", "round-robin", "numa", "gpu", "user"}))};
  choice.mapping = parse_mapping(settings, keys.text("nic.mapping", "for the policy `user`"));
  const bool by_user = choice.policy == NicChoice::Policy::user;
  if (by_user && choice.mapping.empty())
    settings.refuse("mpi.nic.policy", "USER needs a mapping (MPICH_OFI_NIC_MAPPING)");
  if (!by_user && !choice.mapping.empty()) {
    settings.warn(fmt::format("{}: the NIC mapping has no effect unless the NIC policy is USER",
                              settings.values().at("mpi.nic.mapping").place));
  }
  const std::string key = "mpi.nic.count";
  const std::string count = keys.text("nic.count", "how many NICs to use, or COUNT:INDEX,INDEX");
  const auto words = split(count, ":,");
  if (words.empty()) return choice;
  choice.usable.resize(small_number(settings, key, words[0]));
  // A library that is asked for more rails than a machine's ranks usually get opens more NICs.
  const auto& values = settings.values();
  if (const auto rails = values.find("mpi.rendezvous.rails"); words.size() == 1 && !choice.usable.empty() &&
                                                              rails != values.end() &&
                                                              rails->second.source > values.at(key).source) {
    const std::int64_t wanted = to_integer(join(rails->second.words)).value_or(0);
    choice.usable.resize(static_cast<std::size_t>(std::clamp<std::int64_t>(wanted, std::ssize(choice.usable), 4096)));
  }
  std::iota(choice.usable.begin(), choice.usable.end(), 0);
  if (choice.usable.empty() || (words.size() > 1 && words.size() != choice.usable.size() + 1)) {
    settings.refuse(key, "give a count from 1, or a count and that many NICs, as in 2:1,3");
  }
  for (std::size_t i = 1; i < words.size(); ++i) choice.usable[i - 1] = small_number(settings, key, words[i]);
  return choice;
}

}  // namespace fabrisim
