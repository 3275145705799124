#include "mpi_replay/workloads/skeleton.hpp"

#include <algorithm>
#include <map>

#include "mpi_replay/trace/program_loops.hpp"
#include "mpi_replay/workloads/call_queue.hpp"
#include "mpi_replay/workloads/program.hpp"
#include "sim/containers/prefetch.hpp"
#include "sim/error.hpp"
#include "sim/statistics/random.hpp"

namespace fabrisim {

/// One run of a skeleton. It calls a rank's next body whenever that rank has no calls left.
class Skeleton::Stream final : public OperationStream {
 public:
  Stream(const Skeleton& skeleton, const std::string& name)
      : skeleton_(skeleton), name_(name), blocks_(skeleton.ranks() / block_size + 1) {}

  bool next(RankId rank, Operation& operation) override {
    Cursor& cursor = cursor_of(rank);
    CallQueue queue(cursor.calls, entries_, operation);
    queue.take_stored();
    while (!queue.has_result()) {
      if (cursor.loop == skeleton_.loops_.size()) return false;
      const Loop& loop = skeleton_.loops_[cursor.loop];
      at_place(name_, [&] { skeleton_.call(loop.steps[cursor.step], queue, rank, cursor.iteration, cursor.index); });
      cursor.advance(loop);
    }
    return true;
  }

  void prefetch_after(RankId rank, RequestId /*request*/) const override {
    prefetch(blocks_[rank / block_size][rank % block_size]);
  }

  void rewind(RankId rank) override {
    Cursor& cursor = cursor_of(rank);
    while (!cursor.calls.entries.empty()) entries_.remove(cursor.calls.entries.pop(entries_));
    cursor = {};
  }

  void skip(RankId rank, const LoopBody& body, std::int64_t iterations) override {
    Cursor& cursor = cursor_of(rank);
    if (!body.is_declared) {
      OperationStream::skip(rank, body, iterations);
    } else {
      cursor.leave_out(iterations, skeleton_.loops_[cursor.loop]);
    }
  }

  /// The skeleton's own loops, from three iterations of each. Nothing if its iterations may differ.
  std::optional<std::vector<RankLoop>> declared_loops(RankId rank, const WorkloadInfo& info) {
    std::vector<RankLoop> loops;
    std::int64_t position = 0;
    std::vector<LoopItem> items;
    for (const Loop& loop : skeleton_.loops_) {
      // A waitall may cover requests from before the loop, so the first iteration can differ.
      std::array<std::int64_t, 3> lengths{};
      RequestId requests_before = 0;
      const std::int64_t tried = loop.iterations < least_iterations ? loop.iterations : std::ssize(lengths);
      for (std::int64_t iteration = 0; iteration < tried; ++iteration) {
        requests_before = cursor_of(rank).calls.requests;
        read_iteration(rank, loop, iteration, info, items);
        position += lengths.at(static_cast<std::size_t>(std::min<std::int64_t>(iteration, 2))) = std::ssize(items);
      }
      if (cursor_of(rank).calls.varies) return std::nullopt;
      if (tried == loop.iterations) continue;
      // The length of a later waitall would depend on this loop's iterations.
      if (cursor_of(rank).calls.requests != requests_before || lengths[1] != lengths[2]) return std::nullopt;
      const std::int64_t alike = lengths[0] == lengths[1] ? 3 : 2;
      auto found = loop_of(items, position - alike * lengths[2], loop.iterations - tried + alike);
      position += (loop.iterations - tried) * lengths[2];
      if (!found || items.empty()) continue;
      found->body.is_declared = true;
      loops.push_back(*found);
    }
    return loops;
  }

  /// Counts bodies, since the calls that later ones will make are not known yet.
  [[nodiscard]] double share_done(RankId rank, double of_last) const override {
    const std::vector<Cursor>& block = blocks_[rank / block_size];
    const Cursor cursor = block.empty() ? Cursor() : block[rank % block_size];
    double called = cursor.index;
    double total = 0;
    for (std::size_t number = 0; number < skeleton_.loops_.size(); ++number) {
      const auto& [iterations, steps] = skeleton_.loops_[number];
      for (std::size_t step = 0; step < steps.size(); ++step) {
        const std::int64_t so_far = cursor.iteration + (step < cursor.step ? 1 : 0);
        const auto count = static_cast<double>(steps[step].count);
        if (number <= cursor.loop) called += count * static_cast<double>(number < cursor.loop ? iterations : so_far);
        total += count * static_cast<double>(iterations);
      }
    }
    return total == 0 ? 1 : std::max(called - 1 + of_last, 0.0) / total;
  }

 private:
  /// The body that a rank calls next, and what is left of its last one.
  struct Cursor {
    std::int64_t iteration = 0;
    std::uint32_t loop = 0;
    std::uint32_t step = 0;
    std::uint32_t index = 0;
    CallQueue::State calls;

    void advance(const Loop& current) {
      if (++index < current.steps[step].count) return;
      index = 0;
      if (++step < current.steps.size()) return;
      step = 0;
      leave_out(1, current);
    }
    void leave_out(std::int64_t iterations, const Loop& current) {
      iteration += iterations;
      if (iteration < current.iterations) return;
      iteration = 0;
      ++loop;
    }
  };

  void read_iteration(RankId rank, const Loop& loop, std::int64_t iteration, const WorkloadInfo& info,
                      std::vector<LoopItem>& items) {
    items.clear();
    CallQueue::State& calls = cursor_of(rank).calls;
    Operation operation;
    for (const Step& step : loop.steps) {
      for (std::uint32_t index = 0; index < step.count; ++index) {
        CallQueue queue(calls, entries_, operation);
        at_place(name_, [&] { skeleton_.call(step, queue, rank, iteration, index); });
        for (bool has_call = queue.has_result(); has_call;) {
          items.push_back(loop_item_of(operation, rank, info, info.has_wildcards));
          CallQueue rest(calls, entries_, operation);
          rest.take_stored();
          has_call = rest.has_result();
        }
      }
    }
  }

  /// Each partition of a parallel run has a stream, but runs only some ranks. So cursors are made on first use.
  Cursor& cursor_of(RankId rank) {
    std::vector<Cursor>& block = blocks_[rank / block_size];
    if (block.empty()) block.resize(block_size);
    return block[rank % block_size];
  }

  static constexpr std::uint32_t block_size = 64;

  const Skeleton& skeleton_;
  const std::string& name_;
  std::vector<std::vector<Cursor>> blocks_;
  Pool<CallQueue::Entry> entries_;
};

class Skeleton::Built final : public Workload {
 public:
  Built(WorkloadInfo info, Skeleton skeleton) : Workload(std::move(info)), skeleton_(std::move(skeleton)) {}
  [[nodiscard]] std::unique_ptr<OperationStream> open() const override {
    return std::make_unique<Stream>(skeleton_, info().name);
  }
  [[nodiscard]] std::uint64_t fingerprint() const override { return hash_of_text(info().name); }

 protected:
  [[nodiscard]] std::vector<RankLoop> loops_of(RankId rank, OperationStream& stream) const override {
    const auto is_long = [](const Loop& loop) { return loop.iterations >= least_iterations; };
    if (std::ranges::none_of(skeleton_.loops_, is_long)) return {};
    if (auto declared = dynamic_cast<Stream&>(stream).declared_loops(rank, info())) return std::move(*declared);
    stream.rewind(rank);
    return Workload::loops_of(rank, stream);
  }

 private:
  Skeleton skeleton_;
};

Skeleton::Skeleton(std::uint32_t ranks) : ranks_(ranks), communicators_{Communicator::world(ranks)} {
  if (ranks == 0 || ranks > rank_limit) throw InputError("a job has 1 to {} ranks, not {}", rank_limit, ranks);
}

void Skeleton::loop_steps(std::int64_t iterations, std::vector<Step> steps) {
  if (iterations < 0) throw InputError("a loop cannot have {} iterations", iterations);
  if (std::ranges::any_of(steps, [](const Step& step) { return !step.body; }))
    throw InputError("each step of a loop needs a body");
  std::erase_if(steps, [](const Step& step) { return step.count == 0; });
  if (iterations > 0 && !steps.empty()) loops_.push_back({iterations, std::move(steps)});
}

CommunicatorSplit Skeleton::split(const std::function<std::int64_t(std::int64_t rank)>& colour_of) {
  std::map<std::int64_t, std::vector<RankId>> by_colour;
  for (RankId rank = 0; rank < ranks_; ++rank) by_colour[colour_of(rank)].push_back(rank);
  std::vector<Membership>& memberships = splits_.emplace_back(ranks_);
  for (auto& [colour, members] : by_colour) {
    for (std::uint32_t position = 0; position < members.size(); ++position)
      memberships[members[position]] = {static_cast<CommunicatorId>(communicators_.size()), position};
    communicators_.push_back(Communicator::of(std::move(members)));
  }
  return static_cast<CommunicatorSplit>(splits_.size() - 1);
}

std::unique_ptr<Workload> Skeleton::build(std::string name, std::vector<std::string> options) const {
  WorkloadInfo info = generated_info(std::move(name), communicators_);
  info.options = std::move(options);
  info.has_wildcards = has_wildcards_;
  info.needs_gpus = needs_gpus_;
  info.needs_storage = needs_storage_;
  return std::make_unique<Built>(std::move(info), *this);
}

void Skeleton::call(const Step& step, CallQueue& queue, RankId rank, std::int64_t iteration,
                    std::uint32_t index) const {
  step.body(MpiRank(*this, queue, rank, iteration, index));
  queue.end_body();
}

}  // namespace fabrisim
