#include "protocols/mpi/collective_loops.hpp"

#include <bit>

#include "protocols/collectives/selection.hpp"
#include "sim/containers/hash_map.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {
namespace {

/// The pieces of a buffer that does not divide evenly differ by an element. Within 0.2% they count as equal.
std::uint64_t roughly(Bytes bytes) {
  const auto count = static_cast<std::uint64_t>(bytes.count());
  const std::size_t shift = std::max<std::size_t>(std::bit_width(count), 10) - 10;
  return count >> shift << shift;
}

LoopItem item_of(const Step& step, std::uint32_t me) {
  const StepMessage& send = step.send;
  const StepMessage& receive = step.receive;
  LoopItem item{
      hash_of(pack(send.peer, receive.peer), roughly(send.slice.bytes), roughly(receive.slice.bytes),
              step.blocks << 3U | (step.combines ? 4U : 0U) | (step.waits ? 2U : 0U) | (step.notifies_only ? 1U : 0U),
              step.shared_read.count())};
  if (send.happens()) item.balance += balance_of({send.peer, me});
  if (receive.happens()) item.balance -= balance_of({me, receive.peer});
  item.opens = step.waits ? LoopItem::waits_for_all : 1;
  return item;
}

std::vector<RankLoop> loops_of_member(CollectiveCall call, std::uint32_t member) {
  call.me = member;
  Schedule schedule = call.selection->schedule(call);
  bool forks = false;
  std::vector<RankLoop> loops = find_rank_loops([&](LoopItem& item) {
    const Step* const step = schedule.next();
    forks = step != nullptr && step->lane != 0;
    if (step == nullptr || forks) return false;
    item = item_of(*step, member);
    return true;
  });
  if (forks) loops.clear();
  return loops;
}

}  // namespace

std::span<const JobLoop> CollectiveLoops::of(const CollectiveCall& call, CommunicatorId communicator) {
  if (call.non_blocking || call.split != 0 || !call.sizes.empty() || has_sizes_by_pair(call.kind) ||
      has_sizes_by_rank(call.kind))
    return {};
  const auto [entry, is_new] =
      known_.try_emplace(hash_of(communicator, call.kind, call.root, call.bytes.count(), call.element.count(),
                                 call.user_operator, call.commutes, call.buffer.on_gpu));
  if (is_new) entry->second = find_job_loops(call.size, [&](RankId member) { return loops_of_member(call, member); });
  return entry->second;
}

}  // namespace fabrisim
