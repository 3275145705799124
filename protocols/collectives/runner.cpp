#include "protocols/collectives/runner.hpp"

namespace fabrisim {

void CollectiveRunner::start(const Communicator& communicator, CommunicatorId id, CollectiveCall call, Callback done) {
  const RankId rank = communicator.member(call.me);
  // The tag keeps overlapping collectives apart, and ranks that disagree on the call from matching.
  const std::uint32_t number = started_[pack(rank, id)]++ % (1U << 26U);
  const auto tag = static_cast<std::int32_t>(number * 32 + static_cast<std::uint32_t>(call.kind));
  auto running =
      std::make_unique<Running>(Running{communicator, std::move(call), done, rank, collective_context(id), tag});
  running->schedule = selection_.schedule(running->call);
  advance(running_.add(std::move(running)));
}

void CollectiveRunner::advance(Slot slot) {
  Running& run = *running_[slot];
  const Callback completed = Callback::to<&CollectiveRunner::on_transfer>(this, slot);
  while (const Step* step = run.schedule.next()) {
    if (step->receive.happens()) {
      ++run.outstanding;
      messenger_.receive({run.rank, run.communicator.member(step->receive.peer), run.context, run.tag}, completed);
    }
    if (step->send.happens()) {
      ++run.outstanding;
      const MatchKey key{run.communicator.member(step->send.peer), run.rank, run.context, run.tag};
      messenger_.send({key, step->send.part.bytes}, completed);
    }
    if (step->waits && run.outstanding > 0) return;
  }
  if (run.outstanding > 0) return;
  const auto finished = running_.take(slot);
  cores_.run(finished->rank, {finished->done});
}

void CollectiveRunner::on_transfer(Slot slot) {
  if (--running_[slot]->outstanding == 0) advance(slot);
}

}  // namespace fabrisim
