#include "mpi_replay/formats/pytorch/kineto_graph.hpp"

#include <algorithm>
#include <deque>
#include <set>

#include "mpi_replay/formats/pytorch/kineto_calls.hpp"
#include "sim/error.hpp"

namespace fabrisim::pytorch {
namespace {

using namespace std::chrono_literals;

/// Old files round both a start and a duration to microseconds.
constexpr Clock rounding = 2us;
/// The GPU's clock is only fitted to the host's.
constexpr Clock clock_error = 10us;
/// A kernel that starts later than this after all that it is known to need has waited for something else.
constexpr Clock usual_latency = 20us;
/// CUDA blocks a launch while about a thousand are queued. A call is taken to be blocked past these.
constexpr Clock long_call = 100us;
constexpr std::size_t deep_queue = 512;
constexpr std::size_t stream_limit = 1024;
/// Of the waits that are kept while other streams work.
constexpr std::ptrdiff_t most_open_waits = 64;

struct GpuStream;

/// A GPU event on its way into the graph.
struct Work {
  const GpuEvent* event = nullptr;
  /// Null if that was before the recording.
  const RuntimeEvent* launch = nullptr;
  GpuStream* stream = nullptr;
  Clock issued{};
  /// No sooner than that of the stream's earlier work.
  Clock end{};
  /// The task that ends with it.
  std::uint32_t task = 0;
};

/// Work that something waits for. It keeps only the latest of each stream, which implies the rest.
class Frontier {
 public:
  void add(const Work* work) {
    if (work == nullptr) return;
    const auto known = std::ranges::find(works_, work->stream, &Work::stream);
    if (known == works_.end()) {
      works_.push_back(work);
    } else if ((*known)->task < work->task) {
      *known = work;
    }
  }
  /// Only what had ended by then.
  void add(const Frontier& other, Clock deadline = Clock::max()) {
    for (const Work* const work : other.works_) {
      if (work->end <= deadline) add(work);
    }
  }
  [[nodiscard]] Clock end() const {
    Clock latest = Clock::min();
    for (const Work* const work : works_) latest = std::max(latest, work->end);
    return latest;
  }
  [[nodiscard]] const std::vector<const Work*>& works() const { return works_; }

 private:
  std::vector<const Work*> works_;
};

struct GpuStream {
  /// What is in the graph so far.
  std::vector<const Work*> works;
  /// What its next work has been told to wait for.
  Frontier awaited;
  /// Its communications that nothing has waited for yet.
  std::deque<const Work*> unawaited;
  /// What the host waited for when it last synchronised the whole device.
  const Work* synchronized = nullptr;

  [[nodiscard]] const Work* last() const { return works.empty() ? nullptr : works.back(); }
  [[nodiscard]] const Work* last_by(Clock Work::*time, Clock deadline) const {
    const auto later = std::ranges::upper_bound(works, deadline, {}, time);
    return later == works.begin() ? nullptr : later[-1];
  }
};

class TimelineGraph {
 public:
  explicit TimelineGraph(const KinetoEvents& events)
      : events_(events), launches_(find_launches(events)), calls_(events, launches_, trace_) {}

  RankTrace build() {
    order_works();
    Interval span = events_.host_span;
    for (const Work& work : works_)
      span = {std::min(span.start, work.issued), std::max(span.end, work.event->time.end)};
    static_cast<void>(time_between(span.start, span.end));  // refuses a span past the limit
    host_time_ = span.start;
    host_task_ = trace_.add_task(TaskGraph::Kind::concurrent, {});
    for (const Step& step : find_steps()) {
      add_works_before(step);
      add_call(*step.call);
    }
    while (added_ < works_.size()) add_work(works_[added_++]);
    advance_host(events_.host_span.end);
    trace_.recording = {events_.base + span.start, events_.base + span.end};
    trace_.computed = union_of_computing();
    trace_.rank = events_.rank;
    trace_.world_size = events_.world_size;
    return std::move(trace_);
  }

 private:
  /// A runtime call other than a launch, and when it takes effect.
  struct Step {
    Clock time;
    const RuntimeEvent* call;
  };
  /// A cudaStreamWaitEvent that names no stream.
  struct UnnamedWait {
    Clock time;
    /// The communication that was launched just before it, if any.
    const Work* follows;
    /// The stream that had computed last.
    const GpuStream* stream;
  };

  static std::vector<const RuntimeEvent*> find_launches(const KinetoEvents& events) {
    HashMap<const RuntimeEvent*> by_correlation;
    for (const GpuEvent& event : events.gpu) {
      if (event.correlation >= 0) by_correlation.emplace(event.correlation, nullptr);
    }
    for (const RuntimeEvent& call : events.runtime) {
      const auto found = by_correlation.find(static_cast<std::uint64_t>(call.correlation));
      if (found != by_correlation.end() && found->second == nullptr) found.value() = &call;
    }
    std::vector<const RuntimeEvent*> launches;
    launches.reserve(events.gpu.size());
    for (const GpuEvent& event : events.gpu)
      launches.push_back(event.correlation < 0 ? nullptr
                                               : by_correlation.at(static_cast<std::uint64_t>(event.correlation)));
    return launches;
  }

  GpuStream& stream_of(std::int64_t key) {
    GpuStream& stream = streams_[key];
    if (streams_.size() > stream_limit) throw InputError("past the limit of 1,024 streams");
    return stream;
  }

  /// By their launch, but never against the order in which a stream ran them.
  void order_works() {
    works_.reserve(events_.gpu.size());
    for (const GpuEvent& event : events_.gpu)
      works_.push_back({&event, launches_[works_.size()], &stream_of(event.stream)});
    std::ranges::stable_sort(works_, {}, [](const Work& work) {
      return std::tuple(work.event->stream, work.event->time.start, work.event->correlation);
    });
    std::set<const GpuStream*> computing;
    for (std::size_t i = works_.size(); i-- > 0;) {
      Work& work = works_[i];
      work.issued = std::min(work.event->time.start, work.launch != nullptr ? work.launch->time.start : Clock::max());
      if (i + 1 < works_.size() && works_[i + 1].stream == work.stream)
        work.issued = std::min(work.issued, works_[i + 1].issued);
      if (!work.event->communicates()) computing.insert(work.stream);
      if (work.launch == nullptr) {
        ++trace_.approximations["GPU operations without a launch in the trace ({}) keep their recorded gaps."];
        continue;
      }
      launching_threads_.insert(work.launch->thread);
      first_correlation_ = std::min(first_correlation_.value_or(work.event->correlation), work.event->correlation);
    }
    computes_on_one_stream_ = computing.size() == 1;
    std::ranges::stable_sort(works_, {},
                             [](const Work& work) { return std::pair(work.issued, work.event->time.start); });
  }

  std::vector<Step> find_steps() {
    for (const SyncEvent& sync : events_.syncs) {
      syncs_[static_cast<std::uint64_t>(sync.correlation)] = &sync;
      if (sync.awaited_stream >= 0 && sync.awaited_record >= 0)
        records_[sync.awaited_record].stream = &stream_of(sync.awaited_stream);
    }
    for (const Work& work : works_) {
      if (blocks_its_launch(work)) copies_[work.launch] = &work;
    }
    std::vector<Step> steps;
    for (const RuntimeEvent& call : events_.runtime) {
      if (call.role == RuntimeEvent::Role::stream_wait || records_.contains(call.correlation)) {
        steps.push_back({call.time.start, &call});
      } else if (call.role != RuntimeEvent::Role::other || call.time.end - call.time.start > long_call ||
                 copies_.contains(&call)) {
        // A thread that only watches, such as NCCL's watchdog, holds nothing up.
        if (launching_threads_.contains(call.thread)) steps.push_back({call.time.end, &call});
      }
    }
    std::ranges::stable_sort(steps, {}, [](const Step& step) { return std::pair(step.time, step.call->correlation); });
    return steps;
  }

  static bool blocks_its_launch(const Work& work) {
    return work.launch != nullptr && work.event->time.end <= work.launch->time.end + clock_error &&
           (work.event->role == GpuEvent::Role::pageable_copy ||
            work.launch->role == RuntimeEvent::Role::blocking_copy);
  }

  /// Correlations count the calls, so they order those of one instant.
  void add_works_before(const Step& step) {
    while (added_ < works_.size() && std::pair(works_[added_].issued, works_[added_].event->correlation) <=
                                         std::pair(step.time, step.call->correlation))
      add_work(works_[added_++]);
  }

  // The host.

  std::uint32_t add_computing(Clock start, Clock end) {
    computing_.push_back({start, end});
    return trace_.add_task(TaskGraph::Kind::concurrent, time_between(start, end));
  }

  void advance_host(Clock time) {
    if (time <= host_time_) return;
    const std::uint32_t task = add_computing(std::exchange(host_time_, time), time);
    trace_.depend(task, std::exchange(host_task_, task));
  }

  void block_host(const RuntimeEvent& call, const Frontier& awaited) {
    if (awaited.works().empty()) return;
    advance_host(call.time.start);
    host_time_ = std::max(host_time_, std::min(awaited.end(), call.time.end));
    const std::uint32_t task = trace_.add_task(TaskGraph::Kind::concurrent, {});
    trace_.depend(task, std::exchange(host_task_, task));
    for (const Work* const work : awaited.works()) trace_.depend(task, work->task);
    mark_awaited(awaited);
  }

  void add_call(const RuntimeEvent& call) {
    if (const auto record = records_.find(call.correlation); record != records_.end()) {
      record->second.state = state_of(*record->second.stream, call);
    } else if (call.role != RuntimeEvent::Role::stream_wait) {
      block_host(call, awaited_by(call));
    } else if (const Frontier* const event = awaited_event(call); event != nullptr && sync_of(call)->stream >= 0) {
      stream_of(sync_of(call)->stream).awaited.add(*event);
    } else if (!calls_.is_in_launch(call)) {
      const Work* const last = added_ == 0 ? nullptr : &works_[added_ - 1];
      waits_.push_back({call.time.start, last != nullptr && last->event->communicates() ? last : nullptr, current_});
    }
  }

  [[nodiscard]] const SyncEvent* sync_of(const RuntimeEvent& call) const {
    const auto found = syncs_.find(static_cast<std::uint64_t>(call.correlation));
    return found == syncs_.end() ? nullptr : found->second;
  }

  [[nodiscard]] const Frontier* awaited_event(const RuntimeEvent& call) const {
    const SyncEvent* const sync = sync_of(call);
    const auto record = sync == nullptr ? records_.end() : records_.find(sync->awaited_record);
    return record == records_.end() ? nullptr : &record->second.state;
  }

  /// All that a stream had been given when a call began.
  static Frontier state_of(const GpuStream& stream, const RuntimeEvent& call) {
    Frontier state = stream.awaited;
    state.add(stream.last_by(&Work::issued, call.time.start));
    return state;
  }

  Frontier awaited_by(const RuntimeEvent& call) {
    using enum RuntimeEvent::Role;
    const Clock deadline = call.time.end + clock_error;
    const SyncEvent* const sync = sync_of(call);
    Frontier awaited;
    if (const auto copy = copies_.find(&call); copy != copies_.end()) {
      if (copy->second < works_.data() + added_) awaited.add(copy->second);
    } else if (call.role == device_sync) {
      for (auto& [key, stream] : streams_) {
        const Work* const last = stream.last_by(&Work::issued, call.time.start);
        if (std::exchange(stream.synchronized, last) != last) awaited.add(last);
      }
    } else if (call.role == stream_sync && sync != nullptr && sync->stream >= 0) {
      awaited = state_of(stream_of(sync->stream), call);
    } else if (const Frontier* const event = awaited_event(call)) {
      awaited.add(*event, deadline);
    } else if (call.role != other || (added_ >= deep_queue && works_[added_ - deep_queue].end > call.time.start)) {
      if (call.role == stream_sync) {
        settle_waits(deadline, current_);
        awaited.add(current_awaits_, deadline);
        if (current_ != nullptr)
          awaited.add(state_of(*current_, call), computes_on_one_stream_ ? Clock::max() : deadline);
      }
      awaited.add(last_to_end({call.time.start, call.time.end + rounding}));
    }
    return awaited;
  }

  // Dependencies between streams that the trace does not name.

  [[nodiscard]] const Work* last_to_end(Interval time) const {
    const Work* last = nullptr;
    for (const auto& [key, stream] : streams_) {
      const Work* const work = stream.last_by(&Work::end, time.end);
      if (work != nullptr && work->end > time.start && (last == nullptr || work->end > last->end)) last = work;
    }
    return last;
  }

  static void mark_awaited(const Frontier& awaited) {
    for (const Work* const work : awaited.works()) {
      std::deque<const Work*>& open = work->stream->unawaited;
      while (!open.empty() && open.front()->task <= work->task) open.pop_front();
    }
  }

  /// PyTorch's `wait` makes the current stream wait for one communication: the one just launched, if the call was
  /// synchronous, and otherwise mostly the oldest. It must have ended before the stream went on. If it had not when
  /// another stream did, then that one did not wait.
  void settle_waits(Clock went_on, const GpuStream* going_on) {
    std::vector<UnnamedWait> open;
    for (const UnnamedWait& wait : waits_) {
      const bool ended = wait.follows != nullptr && wait.follows->end <= went_on;
      const Work* awaited = ended ? wait.follows : oldest_unawaited(wait.time, went_on);
      if (awaited == nullptr) {
        if (wait.stream != going_on && std::ssize(open) < most_open_waits) open.push_back(wait);
        continue;
      }
      ++trace_.approximations
            ["Waits for a collective that name no stream ({}) are matched to one by their order and the recorded "
             "times; record with enable_cuda_sync_events to have them exactly."];
      current_awaits_.add(awaited);
      mark_awaited(current_awaits_);
    }
    waits_ = std::move(open);
  }

  [[nodiscard]] const Work* oldest_unawaited(Clock issued_by, Clock ended_by) const {
    const Work* oldest = nullptr;
    for (const auto& [key, stream] : streams_) {
      if (stream.unawaited.empty()) continue;
      const Work* const work = stream.unawaited.front();
      if (work->issued <= issued_by && work->end <= ended_by && (oldest == nullptr || work < oldest)) oldest = work;
    }
    return oldest;
  }

  // The GPU.

  Frontier awaited_by(const Work& work) {
    const Clock start = work.event->time.start;
    const Clock deadline = start + rounding;
    const Frontier named = std::exchange(work.stream->awaited, {});
    Frontier awaited;
    awaited.add(work.stream->last());
    awaited.add(named, deadline);
    settle_waits(deadline, work.stream);
    awaited.add(current_awaits_, deadline);
    // PyTorch makes a communication wait for the stream that it was called on.
    if (work.event->communicates() && named.works().empty() && current_ != nullptr && current_->last()->end <= deadline)
      awaited.add(current_->last());
    const Clock launched = work.launch == nullptr || blocks_its_launch(work) ? work.issued : work.launch->time.end;
    if (const Clock ready = std::max(launched, awaited.end()); start - ready > usual_latency)
      awaited.add(last_to_end({ready, deadline}));
    return awaited;
  }

  void add_work(Work& work) {
    const Interval time = work.event->time;
    const Frontier awaited = awaited_by(work);
    GpuStream& stream = *work.stream;
    work.end = std::max(time.end, stream.works.empty() ? time.end : stream.last()->end);

    needs_.clear();
    for (const Work* const earlier : awaited.works()) needs_.push_back(earlier->task);
    // The gap after other work belongs to the kernel, and a launch's latency only delays one that finds the GPU idle.
    Clock start = awaited.end();
    if (work.launch != nullptr || needs_.empty()) {
      advance_host(work.issued);
      needs_.push_back(host_task_);
      if (start <= host_time_) {
        start = std::max(time.start, host_time_);
        if (start > host_time_) trace_.depend(needs_.back() = add_computing(host_time_, start), host_task_);
      }
    }
    if (work.event->communicates()) {
      if (start < time.start) needs_ = {after_needs(add_computing(start, time.start))};
      work.task = add_communications(work);
      stream.unawaited.push_back(&work);
    } else {
      work.task = after_needs(add_computing(start, work.end));
      mark_awaited(awaited);
      current_ = &stream;
      current_awaits_ = {};
    }
    stream.works.push_back(&work);
  }

  std::uint32_t after_needs(std::uint32_t task) {
    for (const std::uint32_t earlier : needs_) trace_.depend(task, earlier);
    return task;
  }

  std::uint32_t add_communications(const Work& work) {
    const Interval time = work.event->time;
    // It belongs to an earlier step, of which each rank's recording has caught another part.
    if (work.launch == nullptr && work.event->correlation < first_correlation_) {
      ++trace_.approximations
            ["Communications that were launched before the recording ({}) keep their recorded time, and move no data."];
      return after_needs(trace_.add_task(TaskGraph::Kind::recorded, time_between(time.start, time.end)));
    }
    std::vector<std::uint32_t> tasks;
    for (Communication& call : calls_.take_calls_of(static_cast<std::size_t>(work.event - events_.gpu.data()))) {
      call.task = after_needs(trace_.add_task(TaskGraph::Kind::recorded, time_between(time.start, time.end)));
      call.stream = work.event->stream;
      call.ran = {events_.base + time.start, events_.base + time.end};
      tasks.push_back(call.task);
      trace_.communications.push_back(std::move(call));
    }
    if (tasks.size() == 1) return tasks.front();
    if (!tasks.empty()) needs_ = tasks;
    return after_needs(trace_.add_task(TaskGraph::Kind::concurrent, {}));
  }

  Time union_of_computing() {
    std::ranges::sort(computing_, {}, &Interval::start);
    Time total;
    Clock until = Clock::min();
    for (const auto& [start, end] : computing_) {
      total += time_between(std::max(start, until), end);
      until = std::max(until, end);
    }
    return total;
  }

  /// A CUDA event that some `cuda_sync` waits for.
  struct Record {
    const GpuStream* stream = nullptr;
    Frontier state;
  };

  const KinetoEvents& events_;
  RankTrace trace_;
  std::vector<const RuntimeEvent*> launches_;
  KinetoCalls calls_;
  std::map<std::int64_t, GpuStream> streams_;
  std::vector<Work> works_;
  std::size_t added_ = 0;
  std::set<std::uint64_t> launching_threads_;
  bool computes_on_one_stream_ = false;
  /// That of the first launch, if there is any.
  std::optional<std::int64_t> first_correlation_;
  /// These two are by correlation.
  HashMap<const SyncEvent*> syncs_;
  std::map<std::int64_t, Record> records_;
  std::map<const RuntimeEvent*, const Work*> copies_;
  Clock host_time_{};
  std::uint32_t host_task_ = 0;
  /// PyTorch's current stream, which is taken to be the one that computed last, and what its next work waits for.
  const GpuStream* current_ = nullptr;
  Frontier current_awaits_;
  std::vector<UnnamedWait> waits_;
  /// The tasks that the next one waits for.
  std::vector<std::uint32_t> needs_;
  std::vector<Interval> computing_;
};

}  // namespace

RankTrace graph_of_timeline(const KinetoEvents& events) {
  if (events.gpu.empty())
    throw InputError("the trace has no kernels of CUDA or ROCm; record it with ProfilerActivity.CUDA as well as CPU");
  return TimelineGraph(events).build();
}

}  // namespace fabrisim::pytorch
