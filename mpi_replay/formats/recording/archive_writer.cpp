#include "mpi_replay/formats/recording/archive_writer.hpp"

#include <otf2/otf2.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <set>
#include <utility>

#include "mpi_replay/formats/recording/partitions.hpp"
#include "mpi_replay/formats/recording/remarks.hpp"
#include "mpi_replay/formats/recording/signals.hpp"
#include "sim/engine/engine.hpp"
#include "sim/error.hpp"

namespace fabrisim::recorder {
namespace {

void check(OTF2_ErrorCode code) {
  if (code != OTF2_SUCCESS) throw std::runtime_error(OTF2_Error_GetDescription(code));
}

/// The library tells of some failed writes only through its error handler.
class WriteErrors : public Pinned {
 public:
  WriteErrors() { before_ = OTF2_Error_RegisterCallback(note, &first_); }
  ~WriteErrors() override { OTF2_Error_RegisterCallback(before_, nullptr); }
  void check_none() const { check(first_); }

 private:
  static OTF2_ErrorCode note(void* data, const char* /*file*/, std::uint64_t /*line*/, const char* /*function*/,
                             OTF2_ErrorCode code, const char* /*format*/, va_list /*values*/) {
    if (auto& first = *static_cast<OTF2_ErrorCode*>(data); first == OTF2_SUCCESS && code > OTF2_SUCCESS) first = code;
    return code;
  }

  OTF2_ErrorCode first_ = OTF2_SUCCESS;
  OTF2_ErrorCallback before_ = nullptr;
};

/// What the ranks of a host, or one rank, asked of its cores.
struct Load {
  std::uint32_t ranks = 0;
  double threads = 0;
  std::set<std::uint32_t> cores;

  void add(const Entry& entry) {
    if (entry.kind == Kind::start) ++ranks;
    if (entry.kind == Kind::core) cores.insert(entry.subject);
    if (entry.kind == Kind::demand) threads += static_cast<double>(entry.bytes) / 1000;
  }
  /// With a margin for threads that only wake now and then.
  [[nodiscard]] bool is_crowded() const { return !cores.empty() && threads > 1.15 * static_cast<double>(cores.size()); }
};

/// What must be known of all ranks before any is written.
struct Overview {
  SharedDefinitions shared;
  Signals signals;
  PartitionedSends partitioned;
  Recording recording{1};
  std::uint32_t format = journal_format;
  double ranks_a_core = 0;

  explicit Overview(const std::filesystem::path& journals) {
    std::map<std::uint32_t, Load> hosts;
    for (std::uint32_t rank = 0; rank < recording.ranks; ++rank) add_rank(journals, rank, hosts);
    for (const auto& [host, load] : hosts) recording.crowded = recording.crowded || load.is_crowded();
    if (shared.regions.ids.contains(cpu_clock_remark)) recording = {recording.ranks};
    recording.crowded = recording.crowded && !recording.oversubscribed;
    if (recording.oversubscribed) shared.regions(oversubscribed_remark);
    if (recording.crowded) shared.regions(crowded_remark);
    shared.regions(fmt::format("{}{:.3g}", load_remark, ranks_a_core));
    signals.place();
  }

  void add_rank(const std::filesystem::path& journals, std::uint32_t rank, std::map<std::uint32_t, Load>& hosts) {
    RankIds ids(shared);
    WorldCollectives collectives(ids);
    Load own;
    Load* host = nullptr;
    std::size_t cores = 0;
    read_journal(journals, rank, [&](const Entry& entry, std::string_view data) {
      if (entry.kind == Kind::start) {
        shared.ranks.push_back({shared.hosts(std::string(data))});
        host = &hosts[shared.ranks.back().host];
        recording.ranks = entry.tag;
        cores = entry.peer;
        format = std::clamp(entry.subject, 1U, format);
      }
      ids.define(entry, data);
      signals.see(rank, entry, collectives);
      if (entry.kind == Kind::partitioned_send) partitioned.add(ids, rank, entry);
      own.add(entry);
      host->add(entry);
    });
    recording.oversubscribed = recording.oversubscribed || host->ranks > cores;
    ranks_a_core = std::max(ranks_a_core, host->ranks / std::max(1.0, static_cast<double>(cores)));
    recording.crowded = recording.crowded || own.is_crowded();
  }
};

class RankWriter {
 public:
  RankWriter(Overview& overview, std::uint32_t rank, OTF2_EvtWriter* to)
      : shared_(overview.shared),
        signals_(overview.signals),
        to_(to),
        ids_(shared_),
        collectives_(ids_),
        partitions_(overview.partitioned, ids_, rank) {}

  void copy(const Entry& entry, std::string_view data) {
    ids_.define(entry, data);
    if (entry.kind == Kind::mark) wants_marked_ = entry.tag == 1;
    if (const auto ended = collectives_.see(entry); ended && signals_.toggles_at(*ended))
      wants_marked_ = !wants_marked_;
    if (entry.kind >= Kind::partitioned_send) {
      for (const Entry& message : partitions_.messages_of(entry)) check(write_event(message));
    } else if (entry.kind > Kind::end) {
      check(entry.kind < Kind::put ? write_event(entry) : write_one_sided(entry));
    }
    if (entry.kind == Kind::leave) set_marked(wants_marked_);
  }

  void set_marked(bool marked) {
    if (std::exchange(marked_, marked) != marked)
      check((marked ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(to_, nullptr, now_, shared_.regions("marked")));
  }

 private:
  OTF2_ErrorCode write_event(const Entry& entry) {
    const auto [kind, subject, peer, tag, bytes, request] = entry;
    const auto code = static_cast<OTF2_CollectiveOp>(tag);
    if (kind == Kind::enter || kind == Kind::leave) {
      // Each rank's clock starts with its MPI_Init.
      if (!first_time_) first_time_ = request;
      now_ = request - *first_time_;
      shared_.last_time = std::max(shared_.last_time, now_);
      return (kind == Kind::enter ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(to_, nullptr, now_,
                                                                                 ids_.region(subject));
    }
    switch (kind) {
      case Kind::send: return OTF2_EvtWriter_MpiSend(to_, nullptr, now_, peer, ids_.at(subject), tag, bytes);
      case Kind::receive: return OTF2_EvtWriter_MpiRecv(to_, nullptr, now_, peer, ids_.at(subject), tag, bytes);
      case Kind::isend: return OTF2_EvtWriter_MpiIsend(to_, nullptr, now_, peer, ids_.at(subject), tag, bytes, request);
      case Kind::isend_complete: return OTF2_EvtWriter_MpiIsendComplete(to_, nullptr, now_, request);
      case Kind::irecv_request: return OTF2_EvtWriter_MpiIrecvRequest(to_, nullptr, now_, request);
      case Kind::irecv: return OTF2_EvtWriter_MpiIrecv(to_, nullptr, now_, peer, ids_.at(subject), tag, bytes, request);
      case Kind::cancelled: return OTF2_EvtWriter_MpiRequestCancelled(to_, nullptr, now_, request);
      case Kind::collective:
        check(OTF2_EvtWriter_MpiCollectiveBegin(to_, nullptr, now_));
        return OTF2_EvtWriter_MpiCollectiveEnd(to_, nullptr, now_, code, ids_.at(subject), peer, bytes, bytes);
      case Kind::icollective_request: return OTF2_EvtWriter_NonBlockingCollectiveRequest(to_, nullptr, now_, request);
      case Kind::icollective:
        return OTF2_EvtWriter_NonBlockingCollectiveComplete(to_, nullptr, now_, code, ids_.at(subject), peer, bytes,
                                                            bytes, request);
      default:
        const bool names_communicator = subject == static_cast<std::uint32_t>(recorder::Detail::found_communicator);
        return OTF2_EvtWriter_ParameterUnsignedInt(
            to_, nullptr, now_, subject, names_communicator ? ids_.at(static_cast<std::uint32_t>(bytes)) : bytes);
    }
  }

  OTF2_ErrorCode write_one_sided(const Entry& entry) {
    const auto [kind, subject, peer, tag, bytes, request] = entry;
    const OTF2_RmaWinRef window = ids_.at(subject);
    constexpr OTF2_RmaSyncLevel level = OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY;
    switch (kind) {
      case Kind::put: return OTF2_EvtWriter_RmaPut(to_, nullptr, now_, window, peer, bytes, request);
      case Kind::get: return OTF2_EvtWriter_RmaGet(to_, nullptr, now_, window, peer, bytes, request);
      case Kind::accumulate:
        return OTF2_EvtWriter_RmaAtomic(
            to_, nullptr, now_, window, peer,
            tag == 0 ? OTF2_RMA_ATOMIC_TYPE_ACCUMULATE : OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE, bytes, bytes * tag,
            request);
      case Kind::locally_complete: return OTF2_EvtWriter_RmaOpCompleteNonBlocking(to_, nullptr, now_, window, request);
      case Kind::remotely_complete: return OTF2_EvtWriter_RmaOpCompleteRemote(to_, nullptr, now_, window, request);
      case Kind::window_collective:
        check(OTF2_EvtWriter_RmaCollectiveBegin(to_, nullptr, now_));
        return OTF2_EvtWriter_RmaCollectiveEnd(to_, nullptr, now_, static_cast<OTF2_CollectiveOp>(tag), level, window,
                                               nobody, 0, 0);
      case Kind::group_sync:
        return OTF2_EvtWriter_RmaGroupSync(to_, nullptr, now_, level, window, peer == nobody ? nobody : ids_.at(peer));
      case Kind::lock:
        return OTF2_EvtWriter_RmaRequestLock(to_, nullptr, now_, window, peer, 0,
                                             tag == 1 ? OTF2_LOCK_EXCLUSIVE : OTF2_LOCK_SHARED);
      default: return OTF2_EvtWriter_RmaReleaseLock(to_, nullptr, now_, window, peer, 0);
    }
  }

  SharedDefinitions& shared_;
  const Signals& signals_;
  OTF2_EvtWriter* to_;
  RankIds ids_;
  WorldCollectives collectives_;
  Partitions partitions_;
  bool wants_marked_ = false;
  bool marked_ = false;
  std::optional<std::uint64_t> first_time_;
  std::uint64_t now_ = 0;
};

void write_all(const std::filesystem::path& journals, const std::filesystem::path& folder, Overview& overview,
               const WriteErrors& errors) {
  // The library gathers smaller chunks in a buffer, which it frees twice if a write fails.
  constexpr std::uint64_t chunk = 1 << 22;
  std::unique_ptr<OTF2_Archive, decltype(&OTF2_Archive_Close)> owned(
      OTF2_Archive_Open(folder.c_str(), "traces", OTF2_FILEMODE_WRITE, chunk, chunk, OTF2_SUBSTRATE_POSIX,
                        OTF2_COMPRESSION_NONE),
      OTF2_Archive_Close);
  OTF2_Archive* const archive = owned.get();
  errors.check_none();
  static const OTF2_FlushCallbacks flush{[](auto...) -> OTF2_FlushType { return OTF2_FLUSH; }, nullptr};
  check(OTF2_Archive_SetFlushCallbacks(archive, &flush, nullptr));
  check(OTF2_Archive_SetSerialCollectiveCallbacks(archive));
  check(OTF2_Archive_SetCreator(archive, our_creators.at(overview.format - 1)));
  check(OTF2_Archive_OpenEvtFiles(archive));
  check(OTF2_Archive_OpenDefFiles(archive));
  for (std::uint32_t rank = 0; rank < overview.recording.ranks; ++rank) {
    OTF2_EvtWriter* const events = OTF2_Archive_GetEvtWriter(archive, rank);
    RankWriter writer(overview, rank, events);
    read_journal(journals, rank, [&](const Entry& entry, std::string_view data) { writer.copy(entry, data); });
    writer.set_marked(false);
    check(OTF2_EvtWriter_GetNumberOfEvents(events, &overview.shared.ranks[rank].events));
    check(OTF2_Archive_CloseEvtWriter(archive, events));
    check(OTF2_Archive_CloseDefWriter(archive, OTF2_Archive_GetDefWriter(archive, rank)));
    errors.check_none();
  }
  check(OTF2_Archive_CloseEvtFiles(archive));
  check(OTF2_Archive_CloseDefFiles(archive));
  overview.shared.write(OTF2_Archive_GetGlobalDefWriter(archive));
  errors.check_none();
  check(OTF2_Archive_Close(owned.release()));
  errors.check_none();
}

}  // namespace

Recording write_archive(const std::filesystem::path& journals, const std::filesystem::path& folder) {
  Overview overview(journals);
  const WriteErrors errors;
  try {
    write_all(journals, folder, overview, errors);
  } catch (const std::runtime_error&) {
    errors.check_none();  // the first error is the cause
    throw;
  }
  return overview.recording;
}

}  // namespace fabrisim::recorder
