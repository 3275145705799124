#include "mpi_replay/trace/collective_uses.hpp"

#include "protocols/message_statistics.hpp"

namespace fabrisim {
namespace {

/// The uses of one collective on one rank count.
class UsesBySize {
 public:
  void add(const CollectiveUse& use) {
    const auto [place, is_new] = by_size_.try_emplace(is_coarse_ ? size_class(use.call.bytes) : use.call.bytes, use);
    if (!is_new) {
      CollectiveUse& known = place->second;
      if (use.call.bytes > known.call.bytes) known.call = use.call;
      known.least = std::min(known.least, use.least);
      for (const auto& [id, calls] : use.calls) known.calls[id] += calls;
    }
    constexpr std::size_t most_sizes = 16;
    if (by_size_.size() <= most_sizes || std::exchange(is_coarse_, true)) return;
    for (const auto& [bytes, exact] : std::exchange(by_size_, {})) add(exact);
  }

  [[nodiscard]] const std::map<Bytes, CollectiveUse>& all() const { return by_size_; }

 private:
  std::map<Bytes, CollectiveUse> by_size_;
  bool is_coarse_ = false;
};

class UseSurvey {
 public:
  explicit UseSurvey(const Workload& workload) : info_(workload.info()), stream_(workload.open()) {
    found_.operators_commute = found_.operators_predefined = info_.records_operators && info_.incomplete.empty();
    found_.same_datatypes = info_.records_datatypes && info_.incomplete.empty();
  }

  CollectiveUses run() {
    for (RankId rank = 0; rank < info_.ranks; stream_->rewind(rank++)) add_rank(rank);
    for (const auto& [key, sizes] : groups_) {
      for (const auto& [bytes, use] : sizes.all()) found_.uses.push_back(use);
    }
    return found_;
  }

 private:
  void add_rank(RankId rank) {
    std::map<CommunicatorId, std::uint64_t> datatypes;
    for (Operation operation; stream_->next(rank, operation);) {
      // A graph of dependencies goes on only as its requests complete.
      if (operation.request != blocking) stream_->complete(rank, operation.request);
      if (operation.kind != OpKind::collective || operation.internal) continue;
      found_.operators_commute = found_.operators_commute && operation.commutes;
      found_.operators_predefined = found_.operators_predefined && !operation.user_operator;
      if (operation.collective == Collective::bcast) {
        found_.same_datatypes = found_.same_datatypes && operation.element_bytes < element_limit;
        datatypes[operation.communicator] = hash_of(datatypes[operation.communicator], operation.element_bytes);
      }
      const Communicator& members = info_.communicators[operation.communicator];
      // Only the root is sure to know all the blocks.
      const bool has_root = is_rooted(operation.collective) && members.split() == 0;
      if (operation.position == (has_root ? operation.peer : 0)) add_call(operation, members);
    }
    for (const auto& [id, hash] : datatypes)
      found_.same_datatypes = found_.same_datatypes && first_datatypes_.try_emplace(id, hash).first->second == hash;
  }

  void add_call(const Operation& operation, const Communicator& members) {
    CollectiveCall call = stream_->collective_call(operation, members);
    if (!call.sizes.empty() && operation.collective > Collective::exscan) call.bytes = call.total() / call.size;
    call.sizes = call.receive_sizes = {};
    call.me = call.root = 0;
    groups_[{call.kind, call.non_blocking, call.split != 0, call.size}].add(
        {call, call.bytes, {{operation.communicator, 1}}});
  }

  const WorkloadInfo& info_;
  std::unique_ptr<OperationStream> stream_;
  std::map<std::tuple<Collective, bool, bool, std::uint32_t>, UsesBySize> groups_;
  std::map<CommunicatorId, std::uint64_t> first_datatypes_;
  CollectiveUses found_;
};

}  // namespace

std::int64_t CollectiveUse::all_calls() const {
  std::int64_t sum = 0;
  for (const auto& [id, count] : calls) sum += count;
  return sum;
}

CollectiveUses collective_uses(const Workload& workload) {
  if (!workload.info().is_generated && workload.info().collectives.empty()) return {};
  return UseSurvey(workload).run();
}

}  // namespace fabrisim
