#pragma once

#include <mpi.h>
#include <sched.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <fstream>
#include <map>
#include <string>
#include <vector>

namespace probe {

/// Where the job's ranks run. Making one is a collective call.
class Layout {
 public:
  Layout() {
    int ranks = 0;
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    places_.resize(static_cast<std::size_t>(ranks));
    const Place own = own_place();
    MPI_Allgather(&own, sizeof(Place), MPI_BYTE, places_.data(), sizeof(Place), MPI_BYTE, MPI_COMM_WORLD);
    std::map<std::string, std::size_t> node_of_host;
    for (int rank = 0; rank < ranks; ++rank) {
      const std::size_t node = node_of_host.try_emplace(place_of(rank).host.data(), by_node_.size()).first->second;
      by_node_.resize(std::max(by_node_.size(), node + 1));
      by_node_[node].push_back(rank);
    }
  }

  [[nodiscard]] int nodes() const { return static_cast<int>(by_node_.size()); }
  /// Of the emptiest node.
  [[nodiscard]] int ranks_per_node() const {
    std::size_t least = places_.size();
    for (const std::vector<int>& node : by_node_) least = std::min(least, node.size());
    return static_cast<int>(least);
  }
  /// The first so many ranks of each of the first nodes.
  [[nodiscard]] std::vector<int> ranks(int nodes, int each) const {
    std::vector<int> all;
    for (auto node = by_node_.begin(); node != by_node_.begin() + nodes; ++node)
      all.insert(all.end(), node->begin(), node->begin() + each);
    return all;
  }
  /// For each distance from rank 0 within its node, the first rank that is so far.
  [[nodiscard]] std::map<std::string, int> distances() const {
    std::map<std::string, int> found;
    const Place& first = places_.front();
    for (const int rank : by_node_.front()) {
      const Place& other = place_of(rank);
      if (rank == 0) continue;
      found.try_emplace(other.socket != first.socket   ? "other-socket"
                        : other.domain != first.domain ? "other-numa"
                        : other.cache != first.cache   ? "same-numa"
                                                       : "same-cache",
                        rank);
    }
    return found;
  }

  void print() const {
    std::printf("# fabrisim-probe\n");
    for (std::size_t rank = 0; rank < places_.size(); ++rank)
      std::printf("# rank %zu on %s cpu %u\n", rank, places_[rank].host.data(), places_[rank].cpu);
  }

 private:
  struct Place {
    std::array<char, MPI_MAX_PROCESSOR_NAME> host{};
    unsigned cpu = 0;
    unsigned domain = 0;
    int socket = 0;
    int cache = 0;
  };

  static Place own_place() {
    Place place;
    int length = 0;
    MPI_Get_processor_name(place.host.data(), &length);
    getcpu(&place.cpu, &place.domain);
    const std::string folder = "/sys/devices/system/cpu/cpu" + std::to_string(place.cpu);
    std::ifstream(folder + "/topology/physical_package_id") >> place.socket;
    // The first of the cores that share the third level.
    std::ifstream(folder + "/cache/index3/shared_cpu_list") >> place.cache;
    return place;
  }

  [[nodiscard]] const Place& place_of(int rank) const { return places_[static_cast<std::size_t>(rank)]; }

  std::vector<Place> places_;
  std::vector<std::vector<int>> by_node_;
};

}  // namespace probe
