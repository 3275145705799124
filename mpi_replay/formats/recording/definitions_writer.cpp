#include "mpi_replay/formats/recording/definitions_writer.hpp"

#include <otf2/otf2.h>

#include <numeric>

#include "mpi_replay/formats/recording/entry.hpp"
#include "mpi_replay/formats/recording/site_names.hpp"

namespace fabrisim {

void SharedDefinitions::write(OTF2_GlobalDefWriter* to) const {
  constexpr std::uint32_t none = OTF2_UNDEFINED_UINT32;
  OTF2_StringRef strings = 0;
  const auto text = [&](const std::string& value) {
    OTF2_GlobalDefWriter_WriteString(to, strings, value.c_str());
    return strings++;
  };
  OTF2_GlobalDefWriter_WriteClockProperties(to, 1'000'000'000, 0, last_time, OTF2_UNDEFINED_TIMESTAMP);
  const OTF2_StringRef empty = text("");
  OTF2_ParameterRef parameter = 0;
  for (const char* const name : recorder::detail_names)
    OTF2_GlobalDefWriter_WriteParameter(to, parameter++, text(name), OTF2_PARAMETER_TYPE_UINT64);
  SiteNames sites;
  for (const std::string* region : regions.in_order()) {
    const std::size_t frames = std::min(region->find('\n'), region->size());
    const OTF2_StringRef name = text(region->substr(0, frames));
    const OTF2_StringRef site = text(sites.name_of(region->substr(frames)));
    OTF2_GlobalDefWriter_WriteRegion(to, regions.ids.at(*region), name, name, site, OTF2_REGION_ROLE_FUNCTION,
                                     OTF2_PARADIGM_MPI, 0, empty, 0, 0);
  }
  const OTF2_StringRef machine = text("machine");
  const OTF2_StringRef node = text("node");
  OTF2_GlobalDefWriter_WriteSystemTreeNode(to, 0, machine, machine, none);
  for (const std::string* name : hosts.in_order())
    OTF2_GlobalDefWriter_WriteSystemTreeNode(to, 1 + hosts.ids.at(*name), text(*name), node, 0);
  for (std::uint32_t rank = 0; rank < ranks.size(); ++rank) {
    const OTF2_StringRef name = text("rank " + std::to_string(rank));
    OTF2_GlobalDefWriter_WriteLocationGroup(to, rank, name, OTF2_LOCATION_GROUP_TYPE_PROCESS, 1 + ranks[rank].host,
                                            none);
    OTF2_GlobalDefWriter_WriteLocation(to, rank, name, OTF2_LOCATION_TYPE_CPU_THREAD, ranks[rank].events, rank);
  }
  // Group 0 lists the ranks' locations, so the others' numbers are one more than their ids.
  OTF2_GroupRef group = 0;
  const auto write_group = [&](OTF2_GroupType type, const std::vector<std::uint64_t>& members) {
    OTF2_GlobalDefWriter_WriteGroup(to, group++, empty, type, OTF2_PARADIGM_MPI, 0,
                                    static_cast<std::uint32_t>(members.size()), members.data());
  };
  std::vector<std::uint64_t> locations(ranks.size());
  std::iota(locations.begin(), locations.end(), 0);
  write_group(OTF2_GROUP_TYPE_COMM_LOCATIONS, locations);
  for (const auto* members : groups.in_order()) write_group(OTF2_GROUP_TYPE_COMM_GROUP, *members);
  for (const Origin* origin : communicators.in_order()) {
    const auto [first, second, parent, key, earlier] = *origin;
    const std::uint32_t id = communicators.ids.at(*origin);
    second == none ? OTF2_GlobalDefWriter_WriteComm(to, id, empty, 1 + first, none, 0)
                   : OTF2_GlobalDefWriter_WriteInterComm(to, id, empty, 1 + first, 1 + second, none, 0);
  }
  for (const auto* origin : windows.in_order())
    OTF2_GlobalDefWriter_WriteRmaWin(to, windows.ids.at(*origin), empty, origin->first, 0);
}

}  // namespace fabrisim
