#include "support/collective_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <deque>
#include <map>
#include <stdexcept>

#include "protocols/collectives/layout.hpp"
#include "protocols/collectives/node_map.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {
namespace {

class Player {
 public:
  Player(const ScheduleMaker& make, const std::vector<CollectiveCall>& calls, const ScheduleObserver& observer)
      : observer_(observer) {
    for (const CollectiveCall& call : calls) threads_.push_back({make(call), call.me});
  }

  bool play() {
    for (bool moved = true; moved;) {
      moved = false;
      // NOLINTNEXTLINE(modernize-loop-convert): forks are added meanwhile
      for (std::size_t index = 0; index < threads_.size(); ++index) moved = advance(threads_[index]) || moved;
    }
    for (const Thread& thread : threads_) {
      if (!thread.ended || thread.open > 0) return false;
      if (!thread.unread.zero()) throw std::runtime_error("a rank never reads the data of a notice");
    }
    return true;
  }

 private:
  /// A rank's schedule, or a fork of it.
  struct Thread {
    Schedule schedule;
    std::uint32_t rank = 0;
    std::uint8_t lane = 0;
    Thread* parent = nullptr;
    int open = 0;
    bool ended = false;
    Bytes unread{};
  };
  struct Pair {
    std::deque<std::tuple<Thread*, Slice, std::size_t>> sends;
    std::deque<std::tuple<Thread*, Slice, bool>> receives;
  };

  bool advance(Thread& thread) {
    if (thread.open > 0 || (thread.ended && thread.parent == nullptr)) return false;
    if (thread.ended) --std::exchange(thread.parent, nullptr)->open;
    for (bool waits = thread.ended; !waits;) {
      const Step* step = thread.schedule.next();
      thread.ended = step == nullptr;
      waits = thread.ended || step->waits;
      if (step != nullptr) post(thread, *step);
    }
    return true;
  }

  void post(Thread& thread, const Step& step) {
    if (step.lane != 0) {
      ++thread.open;
      threads_.push_back({thread.schedule.take_fork(), thread.rank, step.lane, &thread});
    }
    // The data is followed along with its notice, so the rank must later read just as much.
    if (step.notifies_only && step.receive.happens()) thread.unread += step.receive.slice.bytes;
    if (step.shared_read > thread.unread) throw std::runtime_error("a rank reads data of which it has no notice");
    thread.unread -= step.shared_read;
    // The send's data is taken first, as from a buffer of its own.
    if (step.send.happens()) {
      pairs_[{thread.rank, step.send.peer, thread.lane}].sends.emplace_back(&thread, step.send.slice,
                                                                            observer_.on_send(thread.rank, step.send));
      posted(thread, thread.rank, step.send.peer);
    }
    if (step.receive.happens()) {
      pairs_[{step.receive.peer, thread.rank, thread.lane}].receives.emplace_back(&thread, step.receive.slice,
                                                                                  step.combines);
      posted(thread, step.receive.peer, thread.rank);
    }
  }

  void posted(Thread& thread, std::uint32_t from, std::uint32_t to) {
    if (from == to) throw std::runtime_error("a message to oneself");
    ++thread.open;
    Pair& pair = pairs_[{from, to, thread.lane}];
    if (pair.sends.empty() || pair.receives.empty()) return;
    const auto [sender, sent, snapshot] = pair.sends.front();
    const auto [receiver, received, combines] = pair.receives.front();
    observer_.on_exchange({from, to, sent, received, combines, snapshot});
    pair.sends.pop_front();
    pair.receives.pop_front();
    --sender->open;
    --receiver->open;
  }

  const ScheduleObserver& observer_;
  std::deque<Thread> threads_;
  std::map<std::tuple<std::uint32_t, std::uint32_t, std::uint8_t>, Pair> pairs_;
};

/// The ranks whose data a byte holds.
using Origins = std::bitset<128>;
using Contents = std::vector<Origins>;

void need(bool holds, const char* otherwise) {
  if (!holds) throw std::runtime_error(otherwise);
}

Origins first_ranks(std::uint32_t count) { return ~(~Origins() << count); }

std::vector<CollectiveCall> for_each_rank(CollectiveCall call) {
  std::vector<CollectiveCall> calls;
  for (call.me = 0; call.me < call.size; ++call.me) calls.push_back(call);
  return calls;
}

/// For collectives in which all ranks work on one buffer of the same shape.
class BufferCheck {
 public:
  explicit BufferCheck(const CollectiveCall& call) : call_(call), blocks_(blocks_in_order(call)) {
    using enum Collective;
    const bool one_buffer = kind() == bcast || kind() == reduce || kind() == allreduce || scans();
    length_ = kind() == barrier ? 1 : static_cast<std::size_t>((one_buffer ? call.bytes : call.total()).count());
    for (std::uint32_t rank = 0; rank < call.size; ++rank) {
      Contents& buffer = buffers_.emplace_back(length_);
      if ((kind() == bcast || scatters()) && rank != call.root) continue;
      each_byte(gathers() ? block_of(rank) : all(), [&](std::size_t at) { buffer[at].set(rank); });
    }
    prefixes_.resize(call.size);
  }

  void run(const ScheduleMaker& make) {
    const ScheduleObserver observer{[&](auto rank, auto& transfer) { return take_snapshot(rank, transfer); },
                                    [&](const Exchange& exchange) { deliver(exchange); }};
    need(play_schedules(make, for_each_rank(call_), observer), "the schedules deadlock");
    for (std::uint32_t rank = 0; rank < call_.size; ++rank) verify(rank);
  }

 private:
  /// Algorithms that know the nodes lay the blocks out in node order.
  static Layout blocks_in_order(CollectiveCall call) {
    const std::vector<Bytes> sizes = call.sizes;
    for (std::uint32_t rank = 0; call.nodes != nullptr && rank < sizes.size(); ++rank)
      call.sizes[call.nodes->place_of[rank]] = sizes[rank];
    return Layout::by_rank(call);
  }
  [[nodiscard]] Slice block_of(std::uint32_t rank) const {
    return blocks_.slice(call_.nodes != nullptr ? call_.nodes->place_of[rank] : rank);
  }
  [[nodiscard]] Collective kind() const { return call_.kind; }
  [[nodiscard]] bool named(std::string_view word) const { return name_of(kind()).find(word) != std::string_view::npos; }
  [[nodiscard]] bool scans() const { return named("scan"); }
  [[nodiscard]] bool gathers() const { return named("gather"); }
  [[nodiscard]] bool scatters() const { return name_of(kind()).starts_with("scatter"); }
  [[nodiscard]] Slice all() const { return {Bytes(), Bytes(static_cast<std::int64_t>(length_))}; }

  template <class Visit>
  void each_byte(Slice part, Visit visit) const {
    need(part.bytes <= all().bytes, "a part is larger than the buffer");
    for (std::int64_t i = 0; i < part.bytes.count(); ++i)
      visit(static_cast<std::size_t>(part.offset.count() + i) % length_);
  }

  std::size_t take_snapshot(std::uint32_t rank, const StepMessage& transfer) {
    Contents& snapshot = snapshots_.emplace_back();
    each_byte(kind() == Collective::barrier ? all() : transfer.slice, [&](std::size_t at) {
      need(buffers_[rank][at].any(), "a rank sends data that it does not have");
      snapshot.push_back(buffers_[rank][at]);
    });
    return snapshots_.size() - 1;
  }

  void deliver(const Exchange& exchange) {
    const Slice part = exchange.received;
    const Slice sent = exchange.sent;
    need(sent.bytes == part.bytes && (part.bytes.zero() || sent.offset == part.offset),
         "the two sides name different data");
    const Contents snapshot = std::move(snapshots_[exchange.snapshot]);
    const bool barrier = kind() == Collective::barrier;
    std::size_t next = 0;
    each_byte(barrier ? all() : part, [&](std::size_t at) {
      Origins& byte = buffers_[exchange.to][at];
      need(!exchange.combines || (byte & snapshot[next]).none(), "a rank's data is reduced twice");
      byte = exchange.combines || barrier ? byte | snapshot[next] : snapshot[next];
      ++next;
    });
    if (scans() && !exchange.combines && call_.nodes != nullptr) {
      prefixes_[exchange.to] |=
          prefixes_[exchange.from] & first_ranks(call_.nodes->starts[call_.nodes->node_at(exchange.to)]);
    } else if (scans() && exchange.from < exchange.to) {
      prefixes_[exchange.to] |= snapshot.front();
    }
  }

  void verify(std::uint32_t rank) const {
    if (scans()) return need(prefixes_[rank] == first_ranks(rank), "a scan's prefix is wrong");
    if ((kind() == Collective::reduce || (gathers() && is_rooted(kind()))) && rank != call_.root) return;
    const auto holds = [&](Slice part, Origins wanted) {
      each_byte(part, [&](std::size_t at) { need(buffers_[rank][at] == wanted, "a rank ends with the wrong data"); });
    };
    for (std::uint32_t block = 0; gathers() && block < call_.size; ++block)
      holds(block_of(block), Origins().set(block));
    if (gathers()) return;
    const bool from_root = kind() == Collective::bcast || scatters();
    holds(named("scatter") ? block_of(rank) : all(), from_root ? Origins().set(call_.root) : first_ranks(call_.size));
  }

  const CollectiveCall& call_;
  Layout blocks_;
  std::size_t length_ = 0;
  std::vector<Contents> buffers_;
  std::vector<Contents> snapshots_;
  std::vector<Origins> prefixes_;
};

/// A message carries, of the blocks that its sender holds, the one for its receiver if that is all it has room for
/// and the sender's own; otherwise, as Bruck's do, all that still have its distance among the bits of their way.
void check_alltoall(const ScheduleMaker& make, const CollectiveCall& call) {
  const std::uint32_t ranks = call.size;
  const auto size_of = [&](std::uint32_t from, std::uint32_t to) {
    return has_sizes_by_pair(call.kind) ? call.bytes * pick_below(hash_of(from, to), 3) : call.bytes;
  };
  std::vector<CollectiveCall> calls = for_each_rank(call);
  using Block = std::pair<std::uint32_t, std::uint32_t>;
  std::vector<std::vector<Block>> held(ranks);
  for (std::uint32_t pair = 0; pair < ranks * ranks; ++pair) {
    const auto [from, to] = Block(pair / ranks, pair % ranks);
    if (!size_of(from, to).zero()) held[from].emplace_back(from, to);
    if (!has_sizes_by_pair(call.kind)) continue;
    calls[from].sizes.push_back(size_of(from, to));
    calls[to].receive_sizes.push_back(size_of(from, to));
  }
  std::vector<std::vector<Block>> snapshots;
  const auto on_send = [&](std::uint32_t rank, const StepMessage& transfer) {
    const std::uint32_t distance = (transfer.peer + ranks - rank) % ranks;
    const bool direct = transfer.slice.bytes == size_of(rank, transfer.peer);
    const auto stays = [&](Block block) {
      if (!direct && transfer.slice.bytes.zero()) return true;  // a barrier's
      return direct ? block != Block(rank, transfer.peer) : ((block.second + ranks - rank) % ranks & distance) == 0;
    };
    const auto leaving = std::partition(held[rank].begin(), held[rank].end(), stays);
    Bytes bytes;
    for (const auto& [from, to] : snapshots.emplace_back(leaving, held[rank].end())) bytes += size_of(from, to);
    held[rank].erase(leaving, held[rank].end());
    need(bytes == transfer.slice.bytes, "a message's size is not that of its blocks");
    return snapshots.size() - 1;
  };
  const auto on_exchange = [&](const Exchange& exchange) {
    for (const Block& block : snapshots[exchange.snapshot]) held[exchange.to].push_back(block);
  };
  need(play_schedules(make, calls, {on_send, on_exchange}), "the schedules deadlock");
  for (std::uint32_t rank = 0; rank < ranks; ++rank) {
    for (const Block& block : held[rank]) need(block.second == rank, "a block ends at the wrong rank");
  }
}

/// Stands a star round the root in for the switches.
Schedule without_switches(Schedule schedule, const CollectiveCall& call) {
  while (const Step* const next = schedule.next()) {
    Step step = *next;
    if (step.lane != 0) {
      Fork fork(step.lane, schedule.take_fork());
      co_yield fork;
      continue;
    }
    const bool offloaded = step.send.peer == StepMessage::switches || step.receive.peer == StepMessage::switches;
    if (!offloaded) {
      co_yield step;
      continue;
    }
    const Slice all{Bytes(), call.bytes};
    if (call.me != call.root) {
      co_yield Step{.send = step.send.happens() ? StepMessage{call.root, all} : StepMessage{}};
      co_yield Step{.receive = step.receive.happens() ? StepMessage{call.root, all} : StepMessage{}};
      continue;
    }
    const NodeMap& map = *call.nodes;
    for (std::uint32_t turn = 0; turn < 2 * map.nodes(); ++turn) {
      const std::uint32_t node = turn % map.nodes();
      if (node == map.node_at(map.place_of[call.root])) continue;
      const StepMessage leader{map.position_at[map.starts[node]], all};
      if (turn < map.nodes() && step.receive.happens()) co_yield Step{.receive = leader, .combines = step.combines};
      if (turn >= map.nodes() && call.kind != Collective::reduce) co_yield Step{.send = leader};
    }
  }
}

}  // namespace

bool play_schedules(const ScheduleMaker& make, const std::vector<CollectiveCall>& calls,
                    const ScheduleObserver& observer) {
  return Player(make, calls, observer).play();
}

std::string check_delivery(const ScheduleMaker& make, const CollectiveCall& call) {
  try {
    name_of(call.kind).starts_with("alltoall")
        ? check_alltoall(make, call)
        : BufferCheck(call).run([&](const CollectiveCall& own) { return without_switches(make(own), own); });
  } catch (const std::exception& error) {
    return fmt::format("{} on {} ranks, root {}: {}", name_of(call.kind), call.size, call.root, error.what());
  }
  return "";
}

}  // namespace fabrisim
