#include "mpi_replay/formats/dumpi/communicators.hpp"

#include <algorithm>
#include <tuple>

#include "mpi_replay/formats/dumpi/groups.hpp"
#include "sim/error.hpp"

namespace fabrisim::dumpi {

MaybeCommunicator Handles::find(std::int64_t handle) {
  constexpr std::int64_t world = 2;
  constexpr std::int64_t self = 3;
  if (handle == world) return world_communicator;
  if (handle == self) return builder_->self_communicator(rank_);
  const auto found = bound_.find(handle);
  return found == bound_.end() ? std::nullopt : found->second;
}

bool shapes_communicators(const Record& record) {
  if (record.function().kind == FunctionKind::constructor) return true;
  if (record.has("win")) return record.has("group") || record.has("comm");
  return record.function().kind == FunctionKind::local && (record.has("group") || record.is("MPI_Comm_free"));
}

namespace {

using SharedGroup = std::shared_ptr<const Group>;

class Resolver {
 public:
  Resolver(TraceBuilder& builder, const std::vector<std::vector<Record>>& calls)
      : builder_(builder), calls_(calls), made_(calls.size()) {
    const auto empty = std::make_shared<const Group>();
    for (RankId rank = 0; rank < calls.size(); ++rank) ranks_.push_back({Handles(builder, rank), {{2, empty}}});
  }

  std::vector<std::vector<MaybeCommunicator>> run() {
    for (auto rank = static_cast<RankId>(calls_.size()); rank-- > 0;) runnable_.push_back(rank);
    while (!runnable_.empty()) {
      const RankId rank = runnable_.back();
      runnable_.pop_back();
      at_place(fmt::format("rank {}", rank), [&] { advance(rank); });
    }
    return std::move(made_);
  }

 private:
  struct Rank {
    Handles handles;
    std::map<std::int64_t, SharedGroup> groups;
    std::map<std::int64_t, MaybeCommunicator> windows{};
    std::size_t next = 0;
  };
  /// A rank's arguments to a constructor. Every constructor is treated as MPI_Comm_split: it joins the members of one
  /// colour, in the order of their keys.
  struct Choice {
    std::int64_t colour;
    bool second_group;
    std::int64_t key;
    std::uint32_t position;
    bool operator<(const Choice& other) const {
      return std::tie(colour, second_group, key, position) <
             std::tie(other.colour, other.second_group, other.key, other.position);
    }
  };
  /// What matches the two sides of an MPI_Intercomm_create: their leaders and the tag.
  using Bridge = std::tuple<RankId, RankId, std::int64_t>;

  [[nodiscard]] const Record& current(RankId rank) const { return calls_[rank][ranks_[rank].next]; }

  void advance(RankId rank) {
    for (Rank& state = ranks_[rank]; state.next < calls_[rank].size(); ++state.next) {
      const Record& record = current(rank);
      if (record.function().kind != FunctionKind::constructor) {
        apply_local(rank, record);
        continue;
      }
      const MaybeCommunicator parent = state.handles.find(record.get("comm"));
      if (!parent) {
        finish_constructor(rank, std::nullopt);
      } else if (++arrived_[*parent] == builder_.communicator(*parent).size()) {
        arrived_.erase(*parent);
        record.is("MPI_Intercomm_create") ? bridge(*parent, record) : split(*parent);
      }
      return;
    }
  }

  void finish_constructor(RankId rank, MaybeCommunicator id) {
    ranks_[rank].handles.bind(current(rank).get("newcomm"), id);
    made_[rank].push_back(id);
    ++ranks_[rank].next;
    runnable_.push_back(rank);
  }

  void apply_local(RankId rank, const Record& record) {
    Rank& state = ranks_[rank];
    if (record.has("win")) {
      apply_to_window(rank, record);
    } else if (record.is("MPI_Comm_free")) {
      state.handles.bind(record.get("comm"), std::nullopt);
    } else if (record.has("comm")) {
      const MaybeCommunicator id = state.handles.find(record.get("comm"));
      state.groups[record.get("group")] = id ? group_of(*id, rank, record.is("MPI_Comm_remote_group")) : nullptr;
    } else if (record.has("newgroup")) {
      const SharedGroup first = state.groups[record.get("group")];
      const SharedGroup second = record.has("group2") ? state.groups[record.get("group2")] : first;
      state.groups[record.get("newgroup")] =
          first && second ? std::make_shared<const Group>(derive_group(record, *first, *second)) : nullptr;
    }
  }

  void apply_to_window(RankId rank, const Record& record) {
    Rank& state = ranks_[rank];
    MaybeCommunicator& members = state.windows[record.get("win")];
    if (record.has("comm")) {
      members = state.handles.find(record.get("comm"));
      return;
    }
    SharedGroup& group = state.groups[record.get("group")];
    if (record.is("MPI_Win_get_group")) {
      group = members ? group_of(*members, rank, false) : nullptr;
      return;
    }
    if (group && !epoch_groups_.contains(*group))
      epoch_groups_[*group] = builder_.add_communicator(Communicator::of(*group));
    made_[rank].push_back(group ? MaybeCommunicator(epoch_groups_[*group]) : std::nullopt);
  }

  SharedGroup group_of(CommunicatorId id, RankId rank, bool remote) {
    const Communicator& members = builder_.communicator(id);
    const PositionRange side =
        (remote ? peer_group : local_group)(members.size(), members.split(), builder_.position_in(id, rank));
    SharedGroup& shared = whole_groups_[{id, side.first}];
    if (!shared) {
      Group group;
      for (std::uint32_t i = 0; i < side.size; ++i) group.push_back(members.member(side.first + i));
      shared = std::make_shared<const Group>(std::move(group));
    }
    return shared;
  }

  /// A grid's sub-grids are told apart by the coordinates that they drop.
  std::int64_t subgrid_of(CommunicatorId parent, const Record& record, std::int64_t position) {
    const std::vector<std::int64_t>& dims = grids_[parent];
    const auto remain = record.list("remain");
    if (remain.size() != dims.size()) throw InputError("MPI_Cart_sub does not fit its grid");
    std::int64_t colour = 0;
    for (std::size_t d = dims.size(); d-- > 0; position /= dims[d]) {
      if (remain[d] == 0) colour = colour * dims[d] + position % dims[d];
    }
    return colour;
  }

  std::optional<Choice> choice_of(CommunicatorId parent, std::uint32_t position) {
    const Communicator& members = builder_.communicator(parent);
    const RankId rank = members.member(position);
    const Record& record = current(rank);
    if (record.get("newcomm") == null_handle) return std::nullopt;
    Choice choice{0, members.split() != 0 && position >= members.split(), 0, position};
    if (record.has("color")) {
      choice.colour = record.get("color");
      choice.key = record.get("key");
    } else if (record.has("high")) {
      choice.second_group = false;
      choice.key = record.get("high") != 0 ? 1 : 0;
    } else if (record.has("remain")) {
      choice.colour = subgrid_of(parent, record, position);
    } else if (record.has("group")) {
      const SharedGroup group = ranks_[rank].groups[record.get("group")];
      if (!group || group->empty()) return std::nullopt;
      choice.colour = members.split() == 0 ? group->front() : 0;
      choice.key = std::find(group->begin(), group->end(), rank) - group->begin();
    }
    return choice;
  }

  void remember_grid(CommunicatorId id, CommunicatorId parent, const Record& record) {
    const auto dims = record.list("dims");
    std::int64_t places = 1;
    for (const std::int64_t length : dims) {
      if (length < 1) throw InputError("MPI_Cart_create has an empty dimension");
      places *= length;
      if (places > builder_.ranks()) throw InputError("MPI_Cart_create has more places than there are ranks");
    }
    std::vector<std::int64_t> grid(dims.begin(), dims.end());
    const auto remain = record.list("remain");
    for (std::size_t d = 0; d < remain.size(); ++d) {
      if (remain[d] != 0) grid.push_back(grids_[parent][d]);
    }
    if (record.is("MPI_Comm_dup") && grids_.contains(parent)) grid = grids_[parent];
    if (!grid.empty()) grids_[id] = grid;
  }

  void split(CommunicatorId parent) {
    const Communicator members = builder_.communicator(parent);
    std::vector<Choice> choices;
    for (std::uint32_t position = 0; position < members.size(); ++position) {
      if (const auto choice = choice_of(parent, position)) {
        choices.push_back(*choice);
      } else {
        finish_constructor(members.member(position), std::nullopt);
      }
    }
    std::sort(choices.begin(), choices.end());
    for (auto first = choices.begin(); first != choices.end();) {
      const auto last = std::find_if(first, choices.end(), [&](const Choice& c) { return c.colour != first->colour; });
      std::array<Group, 2> groups;
      for (auto at = first; at != last; ++at) groups[at->second_group ? 1 : 0].push_back(members.member(at->position));
      const CommunicatorId id = builder_.add_communicator(Communicator::between(groups[0], groups[1]));
      remember_grid(id, parent, current(members.member(first->position)));
      admit(id);
      first = last;
    }
  }

  void bridge(CommunicatorId local, const Record& any_member) {
    const Communicator& members = builder_.communicator(local);
    const auto leader_index = static_cast<std::uint64_t>(any_member.get("localleader"));
    if (leader_index >= members.size()) throw InputError("MPI_Intercomm_create has no such leader");
    const RankId leader = members.member(static_cast<std::uint32_t>(leader_index));
    const Record& record = current(leader);
    const MaybeCommunicator link = ranks_[leader].handles.find(record.get("remotecomm"));
    if (!link) return;  // these ranks stay stuck, so all that they make from here on is unknown
    const SharedGroup peers = group_of(*link, leader, true);
    const auto remote_index = static_cast<std::uint64_t>(record.get("remoteleader"));
    if (remote_index >= peers->size()) throw InputError("MPI_Intercomm_create has no such remote leader");
    const RankId remote = (*peers)[remote_index];
    const SharedGroup own = group_of(local, leader, false);
    const auto other = half_bridges_.extract({remote, leader, record.get("tag")});
    if (other.empty()) {
      half_bridges_[{leader, remote, record.get("tag")}] = own;
      return;
    }
    const auto [first, second] = std::minmax(*own, *other.mapped());
    admit(builder_.add_communicator(Communicator::between(first, second)));
  }

  void admit(CommunicatorId id) {
    const Communicator& members = builder_.communicator(id);
    for (std::uint32_t i = 0; i < members.size(); ++i) finish_constructor(members.member(i), id);
  }

  TraceBuilder& builder_;
  const std::vector<std::vector<Record>>& calls_;
  std::vector<std::vector<MaybeCommunicator>> made_;
  std::vector<Rank> ranks_;
  std::vector<RankId> runnable_;
  std::map<CommunicatorId, std::uint32_t> arrived_;
  std::map<std::pair<CommunicatorId, std::uint32_t>, SharedGroup> whole_groups_;
  std::map<CommunicatorId, std::vector<std::int64_t>> grids_;
  std::map<Group, CommunicatorId> epoch_groups_;
  std::map<Bridge, SharedGroup> half_bridges_;
};

}  // namespace

std::vector<std::vector<MaybeCommunicator>> resolve_communicators(TraceBuilder& builder,
                                                                  const std::vector<std::vector<Record>>& calls) {
  return Resolver(builder, calls).run();
}

}  // namespace fabrisim::dumpi
