#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

struct OTF2_GlobalDefWriter_struct;

namespace fabrisim {

/// Numbers things in the order in which they are first met.
template <class Key>
struct Numbering {
  std::map<Key, std::uint32_t> ids;

  std::uint32_t operator()(const Key& key) { return ids.try_emplace(key, ids.size()).first->second; }
  [[nodiscard]] std::vector<const Key*> in_order() const {
    std::vector<const Key*> keys(ids.size());
    for (const auto& [key, id] : ids) keys[id] = &key;
    return keys;
  }
};

/// The global definitions of the OTF2 archive, collected from the journals of all ranks. Ranks have no common id for a
/// communicator. But its members make the children of a communicator in the same order, whatever their threads do, so
/// each is identified by what it was made from and by how many like it came before.
struct SharedDefinitions {
  /// What identifies a communicator: its two groups, its parent, its constructor's tag, and how many like it came
  /// before.
  using Origin = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t, std::uint64_t, std::uint32_t>;
  struct Rank {
    std::uint32_t host = 0;
    std::uint64_t events = 0;
  };

  Numbering<std::string> regions;
  Numbering<std::string> hosts;
  Numbering<std::vector<std::uint64_t>> groups;
  Numbering<Origin> communicators;
  /// A window is identified by its communicator, and by how many windows were made on that before.
  Numbering<std::pair<std::uint32_t, std::uint32_t>> windows;
  std::vector<Rank> ranks;
  std::uint64_t last_time = 0;

  void write(OTF2_GlobalDefWriter_struct* to) const;
};

}  // namespace fabrisim
