#pragma once

#include "mpi_replay/trace/workload.hpp"
#include "mpi_replay/workloads/model_file/grid.hpp"

namespace fabrisim::model_file {

/// A formula's values. Most are the same for all ranks, and take no room.
struct ByRank {
  std::vector<double> values{0};

  [[nodiscard]] double operator[](RankId rank) const { return values[values.size() == 1 ? 0 : rank]; }
};

/// All ranks, or those of one role.
struct Group {
  static constexpr std::uint32_t outside = ~std::uint32_t{0};

  /// Empty for all ranks.
  std::vector<RankId> members;
  std::vector<std::uint32_t> positions;
  std::uint32_t size = 0;
  /// A letter for each of the grid's axes.
  std::string axes;
  Grid grid;

  [[nodiscard]] std::uint32_t position(RankId rank) const { return positions.empty() ? rank : positions[rank]; }
  [[nodiscard]] RankId member(std::uint32_t position) const { return members.empty() ? position : members[position]; }
  [[nodiscard]] bool holds(RankId rank) const { return position(rank) != outside; }
};

/// Who sends to whom in one step. Each message is known to both its ends, so a step always matches itself.
class Peers : public Pinned {
 public:
  struct Message {
    RankId peer = 0;
    std::int32_t tag = 0;
    Bytes bytes{};
  };

  /// A rank's messages are numbered below this. Some numbers may have none.
  [[nodiscard]] virtual std::uint32_t slots(RankId rank, bool sends) const = 0;
  [[nodiscard]] virtual std::optional<Message> message(RankId rank, bool sends, std::uint32_t slot) const = 0;
};

/// How often a step runs each time that its loop goes round. A fraction is spread evenly.
struct Repeat {
  std::int64_t times = 1;
  std::int64_t per = 1;

  /// The step's runs in so many of its loop's.
  [[nodiscard]] std::int64_t within(std::int64_t outer) const {
    return per == 1 ? outer * times : (2 * outer * times + per) / (2 * per);
  }
  /// The run of the loop that this run of the step belongs to.
  [[nodiscard]] std::int64_t outer_of(std::int64_t run) const { return divide_up(per * (2 * run + 1), 2 * times) - 1; }
};

/// A rank's communicator in one split of a group.
struct Membership {
  CommunicatorId communicator = world_communicator;
  std::uint32_t position = Group::outside;
};

struct Step {
  enum class Kind : std::uint8_t { loop, compute, exchange, pipeline, collective, wait };

  Kind kind = Kind::loop;
  Repeat repeat;
  const Group* group = nullptr;
  SiteId site = 0;
  /// Before the calls, in seconds. A pipeline computes between its receives and its sends.
  ByRank compute;
  ByRank flops;

  /// Of an exchange or a pipeline.
  std::shared_ptr<const Peers> peers;
  /// Computing between an exchange's sends and its waits.
  ByRank overlap;
  /// Of the sends of an exchange or a pipeline, or of a collective.
  bool blocks = false;
  /// An exchange waits for each slot's messages before it starts the next.
  bool in_turn = false;

  /// But for the rank's communicator.
  Operation collective;
  /// By rank; null for the world.
  const std::vector<Membership>* split = nullptr;

  /// Of a loop.
  std::vector<Step> body;
};

/// A model file for one number of ranks, with all its formulas evaluated.
struct Model {
  WorkloadInfo info;
  std::uint64_t fingerprint = 0;
  std::uint32_t seed = 1;
  /// A factor on each rank's computing.
  ByRank paces{{1}};
  /// The steps point into these two.
  std::map<std::string, Group> groups;
  std::map<std::string, std::vector<Membership>> splits;
  /// A loop that runs once.
  Step program;
};

}  // namespace fabrisim::model_file
