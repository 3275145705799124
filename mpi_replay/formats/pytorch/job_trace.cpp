#include "mpi_replay/formats/pytorch/job_trace.hpp"

#include <algorithm>
#include <numeric>

#include "mpi_replay/formats/pytorch/collective_row.hpp"
#include "mpi_replay/formats/pytorch/rank_clocks.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim::pytorch {
namespace {

/// A process group as all the files show it.
struct SharedGroup {
  /// By rank, of all that use the group.
  std::map<RankId, std::vector<RankCall>> collectives;
  struct Channel {
    std::vector<RankCall> sends;
    std::vector<RankCall> receives;
  };
  /// By sender, receiver and tag.
  std::map<std::tuple<RankId, RankId, std::int32_t>, Channel> channels;
};

std::string report_name(const Communication& call) {
  switch (call.kind) {
    case OpKind::send: return "send";
    case OpKind::receive: return "recv";
    case OpKind::collective:
      return std::string(
          name_of(call.collective == Collective::reduce_scatter_block ? Collective::reduce_scatter : call.collective));
    default: return printable(call.name);
  }
}

class JobTrace {
 public:
  JobTrace(const std::string& name, std::string_view format, std::vector<RankTrace> traces)
      : traces_(std::move(traces)) {
    info_.name = name;
    info_.format = format;
    info_.needs_gpus = true;
    info_.call_names = {"compute"};
    count_ranks();
    clocks_ = RankClocks(info_.ranks);
  }

  std::unique_ptr<Workload> finish() {
    for (RankTrace& trace : traces_) collect(trace);
    for (const auto& [description, group] : groups_) join_group(description, group);
    if (!missing_.empty() && !lost_to_missing_)
      info_.incomplete["missing ranks"] = {info_.ranks - std::ssize(traces_), missing_};
    if (!missing_.empty()) info_.approximations.push_back("Ranks without a file do nothing: " + missing_ + ".");
    if (traces_.front().recording) clocks_.place_starts(traces_, info_);
    for (const auto& [sentence, count] : approximations_)
      info_.approximations.push_back(fmt::format(fmt::runtime(sentence), with_commas(count)));
    std::vector<TaskGraph> graphs(info_.ranks);
    for (RankTrace& trace : traces_) {
      trace.graph.connect(std::exchange(trace.edges, {}));
      graphs[*trace.rank] = std::move(trace.graph);
    }
    return make_schedule(std::move(info_), std::move(graphs), std::move(sizes_));
  }

 private:
  void count_ranks() {
    std::ranges::stable_sort(traces_, {}, &RankTrace::rank);
    if (const auto twin = std::ranges::adjacent_find(traces_, {}, &RankTrace::rank); twin != traces_.end())
      throw InputError("{} and {} are both of rank {}; put each recording in a folder of its own", twin->path,
                       twin[1].path, *twin->rank);
    const RankTrace& widest = *std::ranges::max_element(traces_, {}, &RankTrace::world_size);
    knows_size_ = widest.world_size != 0;
    info_.ranks = knows_size_ ? widest.world_size : *traces_.back().rank + 1;
    for (const RankTrace& trace : traces_) {
      if (trace.world_size != 0 && trace.world_size != info_.ranks)
        throw InputError("{} is of a job of {}, and {} of one of {}; put each recording in a folder of its own",
                         trace.path, counted(trace.world_size, "rank"), widest.path, info_.ranks);
      if (*trace.rank >= info_.ranks)
        throw InputError("{}: it is of rank {}, but the job has {}", trace.path, *trace.rank, info_.ranks);
      for (const ProcessGroup& group : trace.groups) {
        if (knows_size_) continue;
        least_ranks_ = std::max(least_ranks_, group.size);
        for (const RankId member : group.members) least_ranks_ = std::max(least_ranks_, member + 1);
      }
    }
    info_.ranks = std::max(info_.ranks, least_ranks_);
    info_.communicators = {Communicator::world(info_.ranks)};
    if (!knows_size_ && info_.ranks > 1)
      info_.approximations.push_back(
          fmt::format("The files do not say how many ranks the job had; it is taken to be {}.", info_.ranks));
    if (traces_.size() == info_.ranks) return;
    RankId first = 0;
    while (has_file(first)) ++first;
    const std::int64_t others = info_.ranks - std::ssize(traces_) - 1;
    missing_ =
        fmt::format("the trace has no file for rank {}{}, of {}", first,
                    others == 0 ? "" : fmt::format(" and {} more", with_commas(others)), counted(info_.ranks, "rank"));
  }

  [[nodiscard]] bool has_file(RankId rank) const {
    return std::ranges::binary_search(traces_, std::optional(rank), {}, &RankTrace::rank);
  }

  /// One spelling for each group, so that its members' files give the same.
  void normalise(ProcessGroup& group, const RankTrace& trace) const {
    if (group.members.empty() && group.size == info_.ranks) group.members = everyone();
    if (group.members.empty() && group.size == 1) group.members = {*trace.rank};
    if (!group.members.empty()) group.size = static_cast<std::uint32_t>(group.members.size());
    std::vector<RankId> sorted = group.members;
    std::ranges::sort(sorted);
    if (group.size > info_.ranks || (!sorted.empty() && sorted.back() >= info_.ranks))
      throw InputError("{}: the process group '{:.40}' has ranks beyond the job's {}", trace.path, group.name,
                       info_.ranks);
    if (std::ranges::adjacent_find(sorted) != sorted.end())
      throw InputError("{}: the process group '{:.40}' lists a rank twice", trace.path, group.name);
    if (!sorted.empty() && !std::ranges::binary_search(sorted, *trace.rank))
      throw InputError("{}: rank {} uses the process group '{:.40}', but is not in it", trace.path, *trace.rank,
                       group.name);
  }

  [[nodiscard]] std::vector<RankId> everyone() const {
    std::vector<RankId> ranks(info_.ranks);
    std::iota(ranks.begin(), ranks.end(), 0);
    return ranks;
  }

  void collect(RankTrace& trace) {
    const RankId rank = *trace.rank;
    for (const auto& [sentence, count] : trace.approximations) approximations_[sentence] += count;
    for (const auto& [name, lost] : trace.incomplete) {
      info_.calls[name] += lost.calls;
      info_.incomplete[name] = {info_.incomplete[name].calls + lost.calls, lost.reason};
    }
    std::vector<SharedGroup*> shared(trace.groups.size());
    for (const Communication& call : trace.communications) {
      const RankCall own{&trace, &call};
      ++info_.calls[report_name(call)];
      if (call.kind == OpKind::collective) ++info_.collectives[report_name(call)];
      if (call.kind == OpKind::nothing) {
        lose(own, "the trace does not say what it sends, or to whom");
        continue;
      }
      if (shared[call.group] == nullptr) {
        ProcessGroup description = std::move(trace.groups[call.group]);
        normalise(description, trace);
        members_held_ += std::ssize(description.members);
        const auto [place, is_new] = groups_.try_emplace(description);
        if (!is_new) members_held_ -= std::ssize(description.members);
        require_room(members_held_, "the members of all process groups");
        shared[call.group] = &place->second;
      }
      std::vector<RankCall>& collectives = shared[call.group]->collectives[rank];
      if (call.kind == OpKind::collective) {
        collectives.push_back(own);
      } else if (!call.peer) {
        lose(own, "the trace does not name its peer");
      } else if (*call.peer >= info_.ranks && knows_size_) {
        throw InputError("{}: a {} names rank {}, but the job has {}", trace.path, report_name(call), *call.peer,
                         info_.ranks);
      } else if (call.kind == OpKind::send) {
        shared[call.group]->channels[{rank, *call.peer, call.tag}].sends.push_back(own);
      } else {
        shared[call.group]->channels[{*call.peer, rank, call.tag}].receives.push_back(own);
      }
    }
  }

  void require_room(std::int64_t count, std::string_view what) const {
    constexpr std::int64_t limit = std::int64_t{1} << 27;
    if (count > limit) throw InputError("{}: {} pass the limit of {}", info_.name, what, with_commas(limit));
  }

  void lose(const RankCall& member, const std::string& reason) {
    IncompleteCalls& lost = info_.incomplete[report_name(*member.call)];
    if (lost.calls++ == 0 || reason == missing_) lost.reason = reason;
    lost_to_missing_ = lost_to_missing_ || reason == missing_;
  }

  /// Makes the library run a call, in place of its recorded time.
  void simulate(const RankCall& member, Operation operation) {
    operation.call = info_.call_id(report_name(*member.call));
    operation.buffer.on_gpu = true;
    TaskGraph& graph = member.trace->graph;
    graph.tasks[member.call->task] = {.amount = std::ssize(graph.operations), .kind = TaskGraph::Kind::operation};
    graph.operations.push_back(operation);
  }

  /// Partners match calls by their order, so no change of timing may swap two.
  static void keep_order(const RankCall& earlier, const RankCall& later) {
    later.trace->edges.push_back({earlier.call->task, {later.call->task, true}});
  }

  CommunicatorId add_communicator(const std::vector<RankId>& members) {
    if (members.size() == info_.ranks && std::ranges::is_sorted(members) && !std::exchange(world_is_taken_, true))
      return world_communicator;
    info_.communicators.push_back(Communicator::of(members));
    return static_cast<CommunicatorId>(info_.communicators.size() - 1);
  }

  void join_group(const ProcessGroup& description, const SharedGroup& group) {
    const bool is_unnamed = description == ProcessGroup();
    std::vector<RankId> members = is_unnamed ? everyone() : description.members;
    const bool is_inferred = members.empty();
    if (is_inferred) {
      for (const auto& [rank, calls] : group.collectives) members.push_back(rank);
    }
    const CommunicatorId id = add_communicator(members);
    for (const auto& [key, channel] : group.channels) join_messages(id, channel);

    std::string fault;
    const bool may_lack_members = is_inferred && description.size != members.size();
    if (!std::ranges::all_of(members, [&](RankId rank) { return has_file(rank); }) ||
        (may_lack_members && !missing_.empty())) {
      fault = missing_;
    } else if (info_.ranks == 1 && !knows_size_ && description.size == 0) {
      fault = "the trace has the file of only one rank, and does not say how many there were";
    } else if (may_lack_members && description.size != 0) {
      fault = "the trace does not list the members of its process group";
    }
    const std::vector<Row> rows = fault.empty() ? rows_of(group, members) : std::vector<Row>();
    if (is_unnamed && hides_groups(rows))
      fault = "the trace names no process groups, and its streams and times show that there were several";
    const std::size_t matched = fault.empty() ? rows.size() : 0;
    join_collectives(id, members, std::span(rows).first(matched), is_unnamed);
    if (is_unnamed && matched > 0)
      ++approximations_["The trace names no process groups, so every collective is taken to be on all the ranks."];
    if (fault.empty()) fault = "the members of its process group do not all record the same calls, with the same sizes";
    for (const auto& [rank, calls] : group.collectives) {
      for (const RankCall& member : std::span(calls).subspan(matched)) lose(member, fault);
    }
  }

  /// Without names, each stream stands for a group, so that its collectives need not wait for another's.
  void join_collectives(CommunicatorId id, const std::vector<RankId>& members, std::span<const Row> rows,
                        bool by_stream) {
    std::map<std::int64_t, std::pair<CommunicatorId, const Row*>> last_by_stream;
    for (const Row& row : rows) {
      const auto [last, is_first] = last_by_stream.try_emplace(by_stream ? row.front().call->stream : 0, id, &row);
      auto& [communicator, earlier] = last->second;
      if (is_first && last_by_stream.size() > 1) communicator = add_communicator(members);
      for (std::size_t i = 0; !is_first && i < row.size(); ++i) keep_order((*earlier)[i], row[i]);
      earlier = &row;
      join_collective(communicator, row);
    }
  }

  /// The group's collectives, for as long as its members agree on them.
  static std::vector<Row> rows_of(const SharedGroup& group, const std::vector<RankId>& members) {
    std::vector<const std::vector<RankCall>*> lists;
    for (const RankId rank : members) {
      const auto found = group.collectives.find(rank);
      if (found == group.collectives.end()) return {};
      lists.push_back(&found->second);
    }
    for (std::vector<Row> rows;;) {
      Row row;
      for (const auto* const list : lists) {
        if (rows.size() == list->size()) return rows;
        row.push_back((*list)[rows.size()]);
      }
      if (!fits_together(row)) return rows;
      rows.push_back(std::move(row));
    }
  }

  /// PyTorch gives each group a stream. Several may all span the job, but then their kernels run together.
  static bool hides_groups(const std::vector<Row>& rows) {
    const auto stream_of = [](const Row& row) { return row.front().call->stream; };
    return std::ranges::adjacent_find(rows, std::not_equal_to(), stream_of) != rows.end() &&
           std::ranges::any_of(rows, [](const Row& row) { return !ran_together(row).value_or(true); });
  }

  void join_messages(CommunicatorId id, const SharedGroup::Channel& channel) {
    const std::size_t matched = std::min(channel.sends.size(), channel.receives.size());
    for (std::size_t i = 0; i < matched; ++i) {
      const RankCall& send = channel.sends[i];
      const RankCall& receive = channel.receives[i];
      if (!send.call->bytes && !receive.call->bytes) {
        for (const RankCall& end : {send, receive}) lose(end, "the trace does not give its size");
        continue;
      }
      if (send.call->bytes && receive.call->bytes && input_of(send) != input_of(receive)) {
        for (const RankCall& end : {send, receive}) lose(end, "its peer records another size");
        continue;
      }
      Operation operation{.bytes = input_of(send.call->bytes ? send : receive),
                          .communicator = id,
                          .peer = *receive.trace->rank,
                          .tag = send.call->tag,
                          .kind = OpKind::send};
      info_.count_send(operation.bytes);
      simulate(send, operation);
      simulate(receive, {.communicator = id, .peer = *send.trace->rank, .tag = operation.tag, .kind = OpKind::receive});
    }
    for (const auto* const calls : {&channel.sends, &channel.receives}) {
      for (std::size_t i = 1; i < matched; ++i) keep_order((*calls)[i - 1], (*calls)[i]);
      for (const RankCall& end : std::span(*calls).subspan(matched))
        lose(end, has_file(*end.call->peer) || missing_.empty() ? "its peer does not record the other end" : missing_);
    }
  }

  void join_collective(CommunicatorId id, const Row& row) {
    const Communication& first = *row.front().call;
    const auto is_sized = [](const RankCall& member) { return member.call->bytes.has_value(); };
    clocks_.compare(row);
    if (first.collective != Collective::barrier && !std::ranges::all_of(row, is_sized)) {
      for (const RankCall& member : row)
        lose(member, "the trace does not give its size; record with record_shapes=True, and without CUDA graphs");
      return;
    }
    Operation operation{.bytes = block_of(row, approximations_),
                        .communicator = id,
                        .peer = is_rooted(first.collective) ? root_of(row, approximations_) : 0,
                        .element_bytes = first.element_bytes,
                        .kind = OpKind::collective,
                        .collective = first.collective};
    const std::int64_t first_size = std::ssize(sizes_);
    const bool is_uneven = first.collective == Collective::alltoall && has_uneven_blocks(row, approximations_);
    if (is_uneven) {
      require_room(first_size + 2 * std::ssize(row) * std::ssize(row), "the blocks of all uneven alltoalls");
      list_blocks(row, sizes_);
    }
    for (; operation.position < row.size(); ++operation.position) {
      if (is_uneven) {
        operation.collective = Collective::alltoallv;
        operation.sizes = Sizes::listed;
        operation.amount = first_size + 2 * std::ssize(row) * operation.position;
      }
      simulate(row[operation.position], operation);
    }
  }

  std::vector<RankTrace> traces_;
  WorkloadInfo info_;
  bool knows_size_ = false;
  std::uint32_t least_ranks_ = 0;
  /// Which ranks have no file, in words; empty if all have one.
  std::string missing_;
  bool lost_to_missing_ = false;
  std::map<ProcessGroup, SharedGroup> groups_;
  std::int64_t members_held_ = 0;
  bool world_is_taken_ = false;
  std::vector<Bytes> sizes_;
  ApproximationCounts approximations_;
  RankClocks clocks_;
};

}  // namespace

std::unique_ptr<Workload> join_ranks(const std::string& name, std::string_view format, std::vector<RankTrace> traces) {
  return JobTrace(name, format, std::move(traces)).finish();
}

}  // namespace fabrisim::pytorch
