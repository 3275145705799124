#include "protocols/mpi/collective_loops.hpp"

#include <bit>

#include "protocols/collectives/selection.hpp"
#include "protocols/repeats/varied_loops.hpp"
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
  const std::uint64_t shape = hash_of(
      roughly(send.slice.bytes), roughly(receive.slice.bytes), step.shared_read.count(),
      pack(step.blocks, (send.happens() ? 16U : 0U) | (receive.happens() ? 8U : 0U) | (step.combines ? 4U : 0U) |
                            (step.waits ? 2U : 0U) | (step.notifies_only ? 1U : 0U)));
  LoopItem item{.fingerprint = hash_of(shape, pack(send.peer, receive.peer)), .shape = shape};
  if (send.happens()) item.balance += balance_of({send.peer, me});
  if (receive.happens()) item.balance -= balance_of({me, receive.peer});
  item.opens = step.waits ? LoopItem::waits_for_all : 1;
  return item;
}

/// Of a schedule that forks, it finds none.
std::vector<JobLoop> loops_in(CollectiveCall call) {
  Schedule schedule;
  bool forks = false;
  const auto items_of = [&](RankId member) -> ItemReader {
    call.me = member;
    schedule = call.selection->schedule(call);
    return [&](LoopItem& item) {
      const Step* const step = schedule.next();
      forks = forks || (step != nullptr && step->lane != 0);
      if (step == nullptr || forks) return false;
      item = item_of(*step, call.me);
      return true;
    };
  };
  std::vector<JobLoop> loops =
      find_job_loops(call.size, [&](RankId member) { return find_rank_loops(items_of(member)); });
  if (loops.empty()) loops = find_varied_loops(call.size, items_of);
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
  if (is_new) entry->second = loops_in(call);
  return entry->second;
}

}  // namespace fabrisim
