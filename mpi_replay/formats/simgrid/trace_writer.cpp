#include <algorithm>
#include <bit>

#include "mpi_replay/formats/simgrid/writer.hpp"
#include "sim/error.hpp"
#include "sim/io/files.hpp"

namespace fabrisim::simgrid {
namespace {

constexpr int byte_type = 6;

std::string listed(const std::vector<Bytes>& sizes) {
  std::string text;
  for (const Bytes bytes : sizes) text += fmt::format("{} ", bytes.count());
  return text;
}

class RankWriter {
 public:
  RankWriter(const Workload& workload, OperationStream& stream, RankId rank, Rate flops,
             const std::filesystem::path& path)
      : info_(workload.info()), stream_(stream), rank_(rank), flops_(flops), file_(path) {}

  void write() {
    line("init");
    while (stream_.next(rank_, operation_)) {
      const Time time = operation_.compute + (operation_.kind == OpKind::recorded ? Time(operation_.amount) : Time());
      const double flops = to_seconds(time) * flops_.per_s +
                           (operation_.kind == OpKind::flops ? std::bit_cast<double>(operation_.amount) : 0);
      if (flops > 0) line(fmt::format("compute {}", flops));
      write_operation();
    }
    line("finalize");
    file_.close();
  }

 private:
  void line(const std::string& text) { file_.print("{} {}\n", rank_, text); }
  void refuse_if(bool unfit, std::string_view what) const {
    if (unfit)
      throw InputError("{}: rank {}, {}: SimGrid's format cannot hold {}", info_.name, rank_,
                       info_.call_names[operation_.call], what);
  }

  void write_operation() {
    refuse_if(operation_.buffer.on_gpu, "GPU buffers");
    refuse_if(operation_.bytes > largest_message(), "messages of 2 GiB or more");
    switch (operation_.kind) {
      case OpKind::nothing:
      case OpKind::flops:
      case OpKind::recorded:
      case OpKind::mark: break;
      case OpKind::send:
      case OpKind::receive: write_transfer(); break;
      case OpKind::wait: write_wait(); break;
      case OpKind::collective: write_collective(); break;
      default: refuse_if(true, "probes, one-sided calls, GPU work or a schedule's dependencies");
    }
  }

  void write_transfer() {
    const Operation& call = operation_;
    const bool sends = call.kind == OpKind::send;
    refuse_if(call.communicator != world_communicator || call.internal, "communicators");
    refuse_if(call.peer == any_source || call.tag == any_tag, "wildcards");
    refuse_if(call.mode != SendMode::standard, "synchronous or buffered sends");
    const Bytes room = sends ? call.bytes : largest_message();
    line(fmt::format("{}{} {} {} {} {}", call.request == blocking ? "" : "i", sends ? "send" : "recv", call.peer,
                     call.tag, room.count(), byte_type));
    if (call.request != blocking)
      open_.emplace_back(call.request,
                         fmt::format("{} {} {}", sends ? rank_ : call.peer, sends ? call.peer : rank_, call.tag));
  }

  /// A receive's own size is not kept, so it gets room for any message.
  static Bytes largest_message() { return Bytes(0x7fff'ffff); }

  void write_wait() {
    const auto found =
        std::find_if(open_.begin(), open_.end(), [&](const auto& entry) { return entry.first == operation_.request; });
    if (found == open_.end()) return;
    const auto is_twin = [&](const auto& entry) { return entry.second == found->second; };
    refuse_if(std::any_of(open_.begin(), found, is_twin),
              "a wait that skips an older request with the same peer and tag");
    line("wait " + found->second);
    open_.erase(found);
  }

  void write_collective() {
    using enum Collective;
    refuse_if(operation_.communicator != world_communicator, "communicators");
    refuse_if(operation_.request != blocking, "non-blocking collectives");
    CollectiveCall call = stream_.collective_call(operation_, info_.communicators[world_communicator]);
    if (call.sizes.empty()) call.sizes.assign(call.size, call.bytes);
    if (call.receive_sizes.empty()) call.receive_sizes.assign(call.size, call.bytes);
    const std::string_view name = name_of(call.kind);
    const std::int64_t bytes = call.bytes.count();
    const std::int64_t own = call.sizes[call.me].count();
    const std::string root = is_rooted(call.kind) ? fmt::format("{} ", call.root) : "";
    const std::string types = fmt::format("{0} {0}", byte_type);
    if (call.kind == barrier) return line("barrier");
    if (call.kind == bcast) return line(fmt::format("bcast {} {}{}", bytes, root, byte_type));
    if (call.kind <= exscan) return line(fmt::format("{} {} 0 {}{}", name, bytes, root, byte_type));
    if (is_reduction(call.kind)) return line(fmt::format("reducescatter {}0 {}", listed(call.sizes), byte_type));
    if (has_sizes_by_pair(call.kind)) {
      Bytes received;
      for (const Bytes part : call.receive_sizes) received += part;
      return line(fmt::format("alltoallv {} {}{} {}{}", call.total().count(), listed(call.sizes), received.count(),
                              listed(call.receive_sizes), types));
    }
    if (call.kind == scatterv) return line(fmt::format("scatterv {}{} {}{}", listed(call.sizes), own, root, types));
    if (has_sizes_by_rank(call.kind))
      return line(fmt::format("{} {} {}{}{}", name, own, listed(call.sizes), root, types));
    line(fmt::format("{0} {1} {1} {2}{3}", name, bytes, root, types));
  }

  const WorkloadInfo& info_;
  OperationStream& stream_;
  RankId rank_;
  Rate flops_;
  TextOutput file_;
  Operation operation_;
  /// Oldest first, each with the words that name it in a wait.
  std::vector<std::pair<RequestId, std::string>> open_;
};

}  // namespace

void write_trace(const Workload& workload, Rate flops, const std::filesystem::path& folder) {
  const WorkloadInfo& info = workload.info();
  if (!info.incomplete.empty())
    throw InputError("{}: the trace lacks the traffic of {}", info.name, info.incomplete.begin()->first);
  const auto stream = workload.open();
  TextOutput list(folder / "trace.txt");
  for (RankId rank = 0; rank < info.ranks; ++rank) {
    const std::string name = fmt::format("rank-{}.txt", rank);
    RankWriter(workload, *stream, rank, flops, folder / name).write();
    list.print("{}\n", name);
  }
  list.close();
}

}  // namespace fabrisim::simgrid
