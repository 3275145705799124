#include "mpi_replay/workloads/copies.hpp"

#include <fmt/format.h>

#include "protocols/calls.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {
namespace {

class CopiesStream final : public OperationStream {
 public:
  CopiesStream(const Workload& original, std::uint32_t copies) : info_(original.info()) {
    for (std::uint32_t copy = 0; copy < copies; ++copy) streams_.push_back(original.open_one_of(copies));
  }

  bool next(RankId rank, Operation& operation) override {
    const std::uint32_t copy = rank / info_.ranks;
    if (!streams_[copy]->next(rank % info_.ranks, operation)) return false;
    operation.communicator += copy * static_cast<CommunicatorId>(info_.communicators.size());
    if (operation.kind != OpKind::collective && operation.peer != any_source) operation.peer += copy * info_.ranks;
    return true;
  }
  void rewind(RankId rank) override { streams_[rank / info_.ranks]->rewind(rank % info_.ranks); }
  void complete(RankId rank, RequestId request) override {
    streams_[rank / info_.ranks]->complete(rank % info_.ranks, request);
  }
  [[nodiscard]] double share_done(RankId rank, double of_last) const override {
    return streams_[rank / info_.ranks]->share_done(rank % info_.ranks, of_last);
  }

 private:
  void read_sizes(const Operation& operation, CollectiveCall& call) override {
    call = streams_.front()->collective_call(operation,
                                             info_.communicators[operation.communicator % info_.communicators.size()]);
  }

  const WorkloadInfo& info_;
  std::vector<std::unique_ptr<OperationStream>> streams_;
};

class Copies final : public Workload {
 public:
  Copies(WorkloadInfo info, const Workload& original, std::uint32_t copies)
      : Workload(std::move(info)), original_(original), copies_(copies) {}
  [[nodiscard]] std::unique_ptr<OperationStream> open() const override {
    return std::make_unique<CopiesStream>(original_, copies_);
  }
  [[nodiscard]] std::uint64_t fingerprint() const override { return hash_of(original_.fingerprint(), copies_); }

 private:
  const Workload& original_;
  std::uint32_t copies_;
};

}  // namespace

std::unique_ptr<Workload> copies_of(const Workload& original, std::uint32_t copies) {
  const WorkloadInfo& one = original.info();
  WorkloadInfo info = one;
  info.name = fmt::format("{} copies of {}", copies, one.name);
  info.ranks = one.ranks * copies;
  info.approximations.clear();
  info.communicators.clear();
  for (std::uint32_t copy = 0; copy < copies; ++copy) {
    for (const Communicator& communicator : one.communicators) {
      std::array<std::vector<RankId>, 2> groups;
      for (std::uint32_t i = 0; i < communicator.size(); ++i)
        groups.at(i < communicator.split() ? 0 : 1).push_back(communicator.member(i) + copy * one.ranks);
      info.communicators.push_back(Communicator::between(groups[0], groups[1]));
    }
  }
  return std::make_unique<Copies>(std::move(info), original, copies);
}

}  // namespace fabrisim
