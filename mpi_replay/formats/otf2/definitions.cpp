#include "mpi_replay/formats/otf2/definitions.hpp"

#include <cstdlib>
#include <span>

namespace fabrisim::otf2 {
namespace {

/// The definitions as they come. They may refer to later ones, so they are joined up at the end.
struct Raw {
  Definitions result;
  std::map<OTF2_StringRef, std::string> strings;
  /// Each with its name and its description.
  std::map<OTF2_RegionRef, std::pair<OTF2_StringRef, OTF2_StringRef>> regions;
  std::map<OTF2_SystemTreeNodeRef, std::pair<OTF2_StringRef, OTF2_SystemTreeNodeRef>> tree;
  std::map<OTF2_SystemTreeNodeRef, bool> shares_memory;
  std::map<OTF2_LocationGroupRef, OTF2_SystemTreeNodeRef> process_parents;
  std::map<OTF2_LocationRef, OTF2_LocationGroupRef> location_processes;
  std::map<OTF2_LocationGroupRef, std::vector<OTF2_LocationRef>> threads;
  std::vector<OTF2_LocationRef> rank_locations;
  std::map<OTF2_GroupRef, std::shared_ptr<const Definitions::Group>> groups;
  std::map<OTF2_CommRef, std::vector<OTF2_GroupRef>> communicators;

  void add_group(OTF2_GroupRef id, OTF2_GroupType type, OTF2_GroupFlag flags, std::span<const std::uint64_t> members) {
    if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS) rank_locations.assign(members.begin(), members.end());
    if (type != OTF2_GROUP_TYPE_COMM_GROUP && type != OTF2_GROUP_TYPE_COMM_SELF) return;
    groups[id] =
        std::make_shared<const Definitions::Group>(Definitions::Group{{members.begin(), members.end()},
                                                                      type == OTF2_GROUP_TYPE_COMM_SELF,
                                                                      (flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0});
  }

  /// The outermost part of the system tree that shares memory, since a process may hang off a socket.
  std::string host_of(OTF2_LocationGroupRef process) {
    if (!process_parents.contains(process)) return {};
    OTF2_SystemTreeNodeRef host = process_parents[process];
    OTF2_SystemTreeNodeRef node = host;
    for (std::size_t depth = 0; depth < tree.size() && tree.contains(node); ++depth, node = tree[node].second) {
      if (shares_memory.contains(node)) host = node;
    }
    return tree.contains(host) ? fmt::format("{} {}", strings[tree[host].first], host) : std::string();
  }

  Definitions join() {
    for (const auto& [id, texts] : regions) {
      result.regions[id] = strings[texts.first];
      result.region_descriptions[id] = strings[texts.second];
    }
    for (const OTF2_LocationRef location : rank_locations) {
      if (!location_processes.contains(location)) throw InputError("a rank's location is not defined");
      const OTF2_LocationGroupRef process = location_processes[location];
      result.processes.push_back({{location}, host_of(process)});
    }
    add_other_threads();
    for (const auto& [id, parts] : communicators) {
      for (const OTF2_GroupRef group : parts) {
        if (groups.contains(group)) result.communicators[id].push_back(groups[group]);
      }
    }
    std::erase_if(result.windows, [&](const auto& window) { return !result.communicators.contains(window.second); });
    result.groups = groups;
    return std::move(result);
  }

  void add_other_threads() {
    std::map<OTF2_LocationGroupRef, int> ranks_in;
    for (const OTF2_LocationRef location : rank_locations) ++ranks_in[location_processes[location]];
    for (Definitions::Process& process : result.processes) {
      const OTF2_LocationRef main = process.threads.front();
      if (ranks_in[location_processes[main]] > 1) continue;
      for (const OTF2_LocationRef thread : threads[location_processes[main]]) {
        if (thread != main) process.threads.push_back(thread);
      }
    }
  }
};

Raw& raw(void* data) { return *static_cast<Raw*>(data); }

void set_callbacks(OTF2_GlobalDefReaderCallbacks* on) {
  OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(on, [](void* data, std::uint64_t ticks_per_s, auto...) {
    raw(data).result.ticks_per_s = ticks_per_s;
    return OTF2_CALLBACK_SUCCESS;
  });
  OTF2_GlobalDefReaderCallbacks_SetStringCallback(on, [](void* data, OTF2_StringRef id, const char* text) {
    raw(data).strings[id] = text;
    return OTF2_CALLBACK_SUCCESS;
  });
  OTF2_GlobalDefReaderCallbacks_SetRegionCallback(
      on, [](void* data, OTF2_RegionRef id, OTF2_StringRef name, auto, OTF2_StringRef description, auto...) {
        raw(data).regions[id] = {name, description};
        return OTF2_CALLBACK_SUCCESS;
      });
  OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(on, [](void* data, auto id, auto name, auto, auto parent) {
    raw(data).tree[id] = {name, parent};
    return OTF2_CALLBACK_SUCCESS;
  });
  OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeDomainCallback(on, [](void* data, auto id, auto domain) {
    if (domain == OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY) raw(data).shares_memory[id] = true;
    return OTF2_CALLBACK_SUCCESS;
  });
  OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(on, [](void* data, auto id, auto, auto, auto parent, auto) {
    raw(data).process_parents[id] = parent;
    return OTF2_CALLBACK_SUCCESS;
  });
  OTF2_GlobalDefReaderCallbacks_SetLocationCallback(
      on, [](void* data, auto id, auto, auto type, auto events, auto process) {
        raw(data).location_processes[id] = process;
        raw(data).result.declared_events[id] = events;
        if (type == OTF2_LOCATION_TYPE_CPU_THREAD && events > 0) raw(data).threads[process].push_back(id);
        return OTF2_CALLBACK_SUCCESS;
      });
  OTF2_GlobalDefReaderCallbacks_SetGroupCallback(on, [](void* data, auto id, auto, auto type, auto paradigm, auto flags,
                                                        auto count, const std::uint64_t* members) {
    if (paradigm == OTF2_PARADIGM_MPI) raw(data).add_group(id, type, flags, {members, count});
    return OTF2_CALLBACK_SUCCESS;
  });
  OTF2_GlobalDefReaderCallbacks_SetCommCallback(on, [](void* data, auto id, auto, auto group, auto, auto) {
    raw(data).communicators[id] = {group};
    return OTF2_CALLBACK_SUCCESS;
  });
  OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(on, [](void* data, auto id, auto, auto communicator, auto) {
    raw(data).result.windows[id] = communicator;
    return OTF2_CALLBACK_SUCCESS;
  });
  OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(
      on, [](void* data, auto id, auto, auto first, auto second, auto, auto) {
        raw(data).communicators[id] = {first, second};
        return OTF2_CALLBACK_SUCCESS;
      });
}

}  // namespace

Definitions read_definitions(OTF2_Reader* reader) {
  Raw definitions;
  char* creator = nullptr;
  check(OTF2_Reader_GetCreator(reader, &creator), "the anchor file");
  const std::unique_ptr<char, void (*)(void*)> owned_creator(creator, std::free);
  if (creator != nullptr) definitions.result.creator = creator;

  OTF2_GlobalDefReader* const global = OTF2_Reader_GetGlobalDefReader(reader);
  if (global == nullptr) throw InputError("the .def file beside it is missing or damaged; copy the whole archive");
  const std::unique_ptr<OTF2_GlobalDefReaderCallbacks, void (*)(OTF2_GlobalDefReaderCallbacks*)> callbacks(
      OTF2_GlobalDefReaderCallbacks_New(), OTF2_GlobalDefReaderCallbacks_Delete);
  set_callbacks(callbacks.get());
  check(OTF2_Reader_RegisterGlobalDefCallbacks(reader, global, callbacks.get(), &definitions), "the definitions");
  std::uint64_t count = 0;
  check(OTF2_Reader_ReadAllGlobalDefinitions(reader, global, &count), "the definitions");
  OTF2_Reader_CloseGlobalDefReader(reader, global);
  if (definitions.result.ticks_per_s == 0) throw InputError("the definitions are cut short: there is no clock");
  return definitions.join();
}

}  // namespace fabrisim::otf2
