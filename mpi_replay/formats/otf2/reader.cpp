// Reads OTF2 (Open Trace Format 2) archives through the OTF2 library: those of Score-P, of EZTrace, and of `fabrisim
// record`. An MPI call is an Enter and a Leave of a region, with records of its messages between them.
//
// Tracers differ in what they leave out. Score-P gives only a collective's total bytes, so block sizes are recovered
// and the sizes by pair of an MPI_Alltoallv are estimated. Its probes do not say what they found, and its neighbourhood
// collectives are incomplete. EZTrace 2.0 omits non-blocking receives and MPI_Sendrecv. Our own recorder adds such
// details as parameters. docs/workloads.md has the full list.

#include <algorithm>
#include <set>

#include "mpi_replay/formats/formats.hpp"
#include "mpi_replay/formats/otf2/collective_sizes.hpp"
#include "mpi_replay/formats/otf2/translator.hpp"
#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace otf2 {
namespace {

/// Gathers one rank's records into calls, and turns the time between calls into compute.
class CallGatherer {
 public:
  /// With `regions`, only what is within one of them.
  CallGatherer(Context& context, RankId rank, const std::set<std::uint32_t>& regions)
      : context_(context), regions_(regions), log_(context.builder(), rank), translator_(context, log_) {}

  void add(const Record& record) {
    if (!begun_) clock_ = record.time;
    begun_ = true;
    latest_ = record.time;
    Thread& thread = threads_[record.location];
    if (record.kind <= Kind::leave && regions_.contains(record.subject)) {
      skip(record.time, record.time);
      region_depth_ += record.kind == Kind::enter ? 1 : -1;
    }
    switch (record.kind) {
      case Kind::enter: enter(thread, record); break;
      case Kind::leave: leave(thread, record); break;
      case Kind::buffer_flush:
        if (thread.depth == 0) skip(record.time, record.end_time);
        break;
      case Kind::measurement_off:
        skip(record.time, record.time);
        measuring_ = false;
        break;
      case Kind::measurement_on:
        if (!std::exchange(measuring_, true)) resume_measuring(record.time);
        break;
      default: add_to_call(thread, record);
    }
  }

  void close() {
    for (auto& [location, thread] : threads_) {
      if (thread.depth > 0) close_call(thread);
    }
    skip(latest_, latest_);
    translator_.close();
  }

 private:
  struct Thread {
    Call call;
    std::uint64_t entered = 0;
    int depth = 0;
    /// The program's own regions that it is in.
    std::vector<std::uint32_t> around;
  };

  void enter(Thread& thread, const Record& record) {
    Function* const function = context_.function_of(record.subject);
    if (function == nullptr) {
      thread.around.push_back(record.subject);
    } else if (thread.depth++ == 0) {
      open_call(thread, *function, record.time);
      thread.call.site =
          context_.site_of(record.subject, thread.around.empty() ? std::nullopt : std::optional(thread.around.back()));
    }
  }

  void leave(Thread& thread, const Record& record) {
    if (context_.function_of(record.subject) == nullptr) {
      if (!thread.around.empty()) thread.around.pop_back();
    } else if (thread.depth > 0 && --thread.depth == 0) {
      close_call(thread);
    }
  }

  [[nodiscard]] Time between(std::uint64_t from, std::uint64_t to) const {
    if (to <= from) return {};
    return from_seconds(static_cast<double>(to - from) / static_cast<double>(context_.definitions().ticks_per_s));
  }

  [[nodiscard]] bool is_wanted() const { return regions_.empty() || region_depth_ > 0; }

  /// Counts the time up to `from` as compute, and none from there to `to`.
  Time skip(std::uint64_t from, std::uint64_t to) {
    const Time gap = measuring_ && !finalized_ && is_wanted() ? between(clock_, from) : Time();
    log_.compute(gap);
    clock_ = std::max(clock_, to);
    return gap;
  }

  void resume_measuring(std::uint64_t time) {
    clock_ = std::max(clock_, time);
    context_.builder().approximate("Measurement was switched off for a while; that time and its calls are left out.");
  }

  static void open_call(Thread& thread, Function& function, std::uint64_t time) {
    thread.call.function = &function;
    thread.call.site = 0;
    thread.call.records.clear();
    thread.entered = time;
  }

  void begin_session(const MpiFunction& function) {
    const bool starts_all = context_.our_format() < 2 && function.name != "MPI_Session_init";
    if (starts_all || (sessions_ == 0 && !finalized_)) log_.forget_compute();
    ++sessions_;
    finalized_ = false;
  }

  /// Other tracers may write MPI_Init more than once.
  void end_session(const MpiFunction& function) {
    const bool ends_all = context_.our_format() < 2 && function.name != "MPI_Session_finalize";
    sessions_ = ends_all ? 0 : std::max(sessions_ - 1, 0);
    finalized_ = sessions_ == 0;
  }

  void close_call(Thread& thread) {
    const FunctionKind kind = thread.call.function->traits.kind;
    thread.call.duration = between(std::max(clock_, thread.entered), latest_);
    thread.call.gap = skip(thread.entered, latest_);
    // The clock runs from the end of the first MPI_Init or MPI_Session_init to the start of the last finalize.
    if (kind == FunctionKind::init) begin_session(thread.call.function->traits);
    if (kind == FunctionKind::finalize) end_session(thread.call.function->traits);
    if (!thread.call.records.empty() && std::exchange(caller_, &thread) != &thread && callers_++ > 0) {
      context_.builder().note_threads();
    }
    if (is_wanted()) translator_.translate(thread.call);
  }

  void add_to_call(Thread& thread, const Record& record) {
    if (record.kind == Kind::parameter && !context_.by_us()) return;
    // CUDA's copies and SHMEM's calls are written as one-sided records too.
    if (record.kind >= Kind::put && !context_.definitions().windows.contains(record.subject)) return;
    if (thread.depth > 0) {
      thread.call.records.push_back(record);
      return;
    }
    // A tracer that writes no regions: each record is a call of its own.
    const FunctionKind kind = record.kind == Kind::collective ? FunctionKind::collective : FunctionKind::send;
    open_call(thread, context_.function_named({name_without_region(record), kind}), record.time);
    thread.call.records.push_back(record);
    close_call(thread);
  }

  static std::string name_without_region(const Record& record) {
    switch (record.kind) {
      case Kind::send: return "MPI_Send";
      case Kind::isend: return "MPI_Isend";
      case Kind::receive: return "MPI_Recv";
      case Kind::irecv_request: return "MPI_Irecv";
      case Kind::put: return "MPI_Put";
      case Kind::get: return "MPI_Get";
      case Kind::accumulate: return "MPI_Accumulate";
      case Kind::collective: {
        const auto kind = collective_of(record.operation);
        return mpi_name(kind ? name_of(*kind) : "comm_create");
      }
      default: return "MPI_Wait";
    }
  }

  Context& context_;
  const std::set<std::uint32_t>& regions_;
  int region_depth_ = 0;
  int sessions_ = 0;
  RankLog log_;
  Translator translator_;
  std::map<std::uint64_t, Thread> threads_;
  const Thread* caller_ = nullptr;
  std::int64_t callers_ = 0;
  std::uint64_t clock_ = 0;  // time up to here is accounted for
  std::uint64_t latest_ = 0;
  bool begun_ = false;
  bool measuring_ = true;
  bool finalized_ = false;
};

std::set<std::uint32_t> regions_named(const Definitions& definitions, const std::string& wanted) {
  std::set<std::uint32_t> ids;
  std::vector<std::string> names;
  for (const auto& [id, name] : definitions.regions) {
    if (name.empty() || mpi_function(name) || name.starts_with("fabrisim: ")) continue;
    names.push_back(name);
    if (name == wanted) ids.insert(id);
  }
  if (ids.empty() && !wanted.empty()) {
    throw InputError("--region: the trace has no region '{}'{}", wanted,
                     names.empty() ? "" : "; the nearest is " + nearest(wanted, names));
  }
  return ids;
}

std::unique_ptr<Workload> read(const std::filesystem::path& anchor, const std::string& region) {
  Archive archive = at_place(anchor.string(), [&] { return Archive(anchor); });
  const Definitions& definitions = archive.definitions();
  TraceBuilder builder(anchor, "otf2", std::ssize(definitions.processes));
  Context context = at_place(anchor.string(), [&] { return Context(definitions, builder); });
  const std::set<std::uint32_t> regions = regions_named(definitions, region);
  if (!regions.empty())
    builder.approximate(
        "Only one region is replayed: all ranks start it together, and its visits follow each other without a gap.");
  for (RankId rank = 0; rank < builder.ranks(); ++rank) {
    if (!definitions.processes[rank].host.empty()) builder.add_host(definitions.processes[rank].host);
    at_place(fmt::format("{}: rank {}", anchor.string(), rank), [&] {
      CallGatherer gatherer(context, rank, regions);
      archive.read_rank(rank, [&](const Record& record) { gatherer.add(record); });
      gatherer.close();
    });
  }
  context.lose_undescribed_functions();
  return builder.finish();
}

}  // namespace
}  // namespace otf2

TraceFormat otf2_format() {
  return {"otf2", "OTF2, as Score-P writes it: an .otf2 file with its .def file and folder",
          [](const std::filesystem::path& path) { return path.extension() == ".otf2"; },
          [](const std::filesystem::path& anchor) { return otf2::read(anchor, ""); }, otf2::read};
}

}  // namespace fabrisim
