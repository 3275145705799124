#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "mpi_replay/formats/recording/definitions_writer.hpp"
#include "mpi_replay/formats/recording/entry.hpp"

namespace fabrisim::recorder {

/// Visits a rank's entries, each with the data that follows it. The first is its start. Throws CutShort.
void read_journal(const std::filesystem::path& journals, std::uint32_t rank,
                  const std::function<void(const Entry&, std::string_view)>& visit);

/// Maps the private ids of one rank's journal to the global ids of the archive.
class RankIds {
 public:
  explicit RankIds(SharedDefinitions& shared) : shared_(shared) {}

  /// Show it every entry. It ignores those that define nothing.
  void define(const Entry& entry, std::string_view data);
  /// The archive's id of a communicator, a group or a window.
  [[nodiscard]] std::uint32_t at(std::uint32_t own) const { return find(definitions_, own).id; }
  [[nodiscard]] std::uint32_t region(std::uint32_t own) const { return find(regions_, own).id; }
  /// The archive's id of a communicator, or of a window's, if it holds every rank. Else `nobody`.
  [[nodiscard]] std::uint32_t spanning_world(std::uint32_t own) const;
  /// The world rank of a peer on a communicator.
  [[nodiscard]] std::uint32_t world_rank(std::uint32_t own, std::uint32_t peer, std::uint32_t rank) const;
  /// Defines a duplicate of a communicator on which the program sends nothing, and returns its private id.
  std::uint32_t private_copy_of(std::uint32_t own);

 private:
  using Members = std::vector<std::uint64_t>;
  struct Definition {
    std::uint32_t id = 0;
    std::uint32_t spanning_world = nobody;
    SharedDefinitions::Origin origin{};
    std::array<const Members*, 2> members{};
  };
  using Table = std::map<std::uint32_t, Definition>;

  static const Definition& find(const Table& table, std::uint32_t own);
  std::pair<std::uint32_t, const Members*> group_of(std::string_view data);
  void define_communicator(const Entry& entry, std::string_view data);

  SharedDefinitions& shared_;
  std::uint32_t ranks_ = 0;
  Table regions_;
  Table definitions_;
  std::map<SharedDefinitions::Origin, std::uint32_t> communicators_made_;
  std::map<std::uint32_t, std::uint32_t> windows_made_;
};

}  // namespace fabrisim::recorder
