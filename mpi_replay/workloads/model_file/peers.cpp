#include "mpi_replay/workloads/model_file/peers.hpp"

#include <cmath>
#include <set>
#include <span>

namespace fabrisim::model_file {
namespace {

class GridPeers final : public Peers {
 public:
  GridPeers(const Group& group, std::vector<GridMessage> messages, std::uint32_t each)
      : group_(group), messages_(std::move(messages)), each_(each) {}

  [[nodiscard]] std::uint32_t slots(RankId rank, bool /*sends*/) const override {
    return group_.holds(rank) ? static_cast<std::uint32_t>(messages_.size()) * each_ : 0;
  }

  [[nodiscard]] std::optional<Message> message(RankId rank, bool sends, std::uint32_t slot) const override {
    const auto& [direction, bytes] = messages_[slot % messages_.size()];
    const auto peer = group_.grid.neighbour(group_.position(rank), sends ? direction : opposite(direction));
    if (!peer) return std::nullopt;
    return Message{group_.member(*peer), static_cast<std::int32_t>(slot), Bytes(std::llround((*bytes)[rank]))};
  }

 private:
  const Group& group_;
  std::vector<GridMessage> messages_;
  std::uint32_t each_;
};

/// So many different distances ahead round a ring, or all that are within reach. Each is followed by its opposite.
std::vector<std::uint32_t> random_distances(std::uint32_t size, double count, std::uint32_t reach, Random random) {
  std::vector<std::uint32_t> distances;
  std::set<std::uint32_t> taken;
  const std::uint32_t furthest = std::min(reach, size / 2);
  while (static_cast<double>(distances.size()) < count && taken.size() < furthest) {
    const std::uint32_t distance = 1 + random.below(furthest);
    if (!taken.insert(distance).second) continue;
    distances.push_back(distance);
    if (2 * distance != size) distances.push_back(size - distance);
  }
  return distances;
}

/// In each slot all members send the same distance ahead, so a receiver knows its sender.
class ScatteredPeers final : public Peers {
 public:
  ScatteredPeers(const Group& group, ByRank bytes, double count, std::uint32_t reach, std::uint64_t seed)
      : group_(group), bytes_(std::move(bytes)), count_(group.size > 1 ? count : 0), seed_(seed) {
    if (count < group.size - 1 || reach < group.size / 2)
      distances_ = random_distances(group.size, count, reach, Random(seed, for_workload, 0));
  }

  [[nodiscard]] std::uint32_t slots(RankId rank, bool /*sends*/) const override {
    return group_.holds(rank) ? static_cast<std::uint32_t>(std::ceil(count_)) : 0;
  }

  [[nodiscard]] std::optional<Message> message(RankId rank, bool sends, std::uint32_t slot) const override {
    const std::uint32_t distance =
        distances_.empty() ? 1 + slot % (group_.size - 1) : distances_[slot % distances_.size()];
    const RankId peer =
        group_.member((group_.position(rank) + (sends ? distance : group_.size - distance)) % group_.size);
    // Only some members use the last slot of a fractional count.
    if (slot + Random(seed_, slot, sends ? rank : peer).fraction() > count_) return std::nullopt;
    return Message{peer, static_cast<std::int32_t>(slot), Bytes(std::llround(bytes_[rank]))};
  }

 private:
  const Group& group_;
  ByRank bytes_;
  double count_;
  std::uint64_t seed_;
  /// Empty if it goes to all others in turn.
  std::vector<std::uint32_t> distances_;
};

class ListedPeers final : public Peers {
 public:
  explicit ListedPeers(std::vector<ListedMessage> messages) : by_sender_(messages), by_receiver_(std::move(messages)) {
    std::ranges::stable_sort(by_sender_, {}, &ListedMessage::from);
    std::ranges::stable_sort(by_receiver_, {}, &ListedMessage::to);
  }

  [[nodiscard]] std::uint32_t slots(RankId rank, bool sends) const override {
    return static_cast<std::uint32_t>(of(rank, sends).size());
  }

  [[nodiscard]] std::optional<Message> message(RankId rank, bool sends, std::uint32_t slot) const override {
    const ListedMessage& listed = of(rank, sends)[slot];
    return Message{sends ? listed.to : listed.from, 0, listed.bytes};
  }

 private:
  [[nodiscard]] std::span<const ListedMessage> of(RankId rank, bool sends) const {
    const std::vector<ListedMessage>& all = sends ? by_sender_ : by_receiver_;
    const auto end = sends ? &ListedMessage::from : &ListedMessage::to;
    return {std::ranges::lower_bound(all, rank, {}, end), std::ranges::upper_bound(all, rank, {}, end)};
  }

  std::vector<ListedMessage> by_sender_;
  std::vector<ListedMessage> by_receiver_;
};

}  // namespace

std::shared_ptr<const Peers> grid_peers(const Group& group, std::vector<GridMessage> messages, std::uint32_t each) {
  return std::make_shared<GridPeers>(group, std::move(messages), each);
}

std::shared_ptr<const Peers> scattered_peers(const Group& group, ByRank bytes, double count, std::uint32_t reach,
                                             std::uint64_t seed) {
  return std::make_shared<ScatteredPeers>(group, std::move(bytes), count, reach, seed);
}

std::shared_ptr<const Peers> listed_peers(std::vector<ListedMessage> messages) {
  return std::make_shared<ListedPeers>(std::move(messages));
}

}  // namespace fabrisim::model_file
