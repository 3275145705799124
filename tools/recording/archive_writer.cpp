#include "tools/recording/archive_writer.hpp"

#include <otf2/otf2.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "mpi_replay/formats/otf2/remarks.hpp"
#include "sim/error.hpp"
#include "tools/recorder/entry.hpp"
#include "tools/recording/definitions_writer.hpp"

namespace fabrisim {
namespace {

using recorder::Entry;
using recorder::nobody;
using Kind = Entry::Kind;

void check(OTF2_ErrorCode code) {
  if (code != OTF2_SUCCESS)
    throw std::runtime_error(fmt::format("cannot write the archive: {}", OTF2_Error_GetDescription(code)));
}

/// Visits a journal's entries, each with the data that follows it. Returns the first.
Entry read_journal(const std::filesystem::path& path,
                   const std::function<void(const Entry&, std::string_view)>& visit) {
  std::ifstream file(path, std::ios::binary);
  Entry start;
  std::string data;
  for (Entry entry; file.read(reinterpret_cast<char*>(&entry), sizeof entry);) {
    if (entry.kind == Kind::end) return start;
    if (entry.kind == Kind::start) start = entry;
    data.resize(entry.kind < Kind::end ? entry.bytes : 0);
    if (file.read(data.data(), std::ssize(data))) visit(entry, data);
  }
  throw InputError("the recording is cut short: rank {} did not reach MPI_Finalize, or could not write",
                   path.filename().string());
}

/// A rank defines the world first.
bool is_world_collective(const Entry& entry) { return entry.kind == Kind::collective && entry.subject == 0; }

/// A signal reaches the ranks at different points. It takes effect after the first collective on the world that all of
/// them enter later; this returns those collectives' numbers.
std::vector<std::uint64_t> place_signals(const std::filesystem::path& journals) {
  std::vector<std::uint64_t> places;
  for (std::uint32_t rank = 0, ranks = 1; rank < ranks; ++rank) {
    std::uint64_t collectives = 0;
    std::size_t signals = 0;
    ranks = read_journal(journals / std::to_string(rank), [&](const Entry& entry, std::string_view /*data*/) {
              collectives += is_world_collective(entry) ? 1 : 0;
              if (entry.kind != Kind::signal) return;
              if (signals == places.size()) places.push_back(0);
              places[signals] = std::max(places[signals], collectives + 1);
              ++signals;
            }).tag;
  }
  return places;
}

class RankWriter {
 public:
  RankWriter(SharedDefinitions& shared, const std::vector<std::uint64_t>& signals, OTF2_EvtWriter* to)
      : shared_(shared), signals_(signals), to_(to) {}

  /// Returns the journal's first entry.
  Entry copy(const std::filesystem::path& path) {
    const Entry start = read_journal(path, [this](const Entry& entry, std::string_view data) {
      if (entry.kind == Kind::mark) wants_marked_ = entry.tag == 1;
      if (is_world_collective(entry) && std::count(signals_.begin(), signals_.end(), ++world_collectives_) % 2 == 1)
        wants_marked_ = !wants_marked_;
      if (entry.kind < Kind::mark) define(entry, data);
      if (entry.kind > Kind::end) check(entry.kind < Kind::put ? write_event(entry) : write_one_sided(entry));
      if (entry.kind == Kind::leave) set_marked(wants_marked_);
    });
    set_marked(false);
    return start;
  }

 private:
  void set_marked(bool marked) {
    if (std::exchange(marked_, marked) != marked)
      check((marked ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(to_, nullptr, now_, shared_.regions("marked")));
  }

  std::uint32_t group_of(std::string_view data) {
    std::vector<std::int32_t> ranks(data.size() / 4);
    if (!ranks.empty()) std::memcpy(ranks.data(), data.data(), data.size());
    if (std::any_of(ranks.begin(), ranks.end(), [](std::int32_t rank) { return rank < 0; }))
      throw InputError("the program talks to processes outside its MPI_COMM_WORLD");
    return shared_.groups({ranks.begin(), ranks.end()});
  }

  void define(const Entry& entry, std::string_view data) {
    if (entry.kind == Kind::start) {
      shared_.ranks.push_back({shared_.hosts(std::string(data))});
    } else if (entry.kind == Kind::function) {
      regions_[entry.subject] = shared_.regions(std::string(data));
    } else if (entry.kind == Kind::remark) {
      shared_.regions(std::string(data));
    } else if (entry.kind == Kind::group) {
      ids_[entry.subject] = 1 + group_of(data);
    } else if (entry.kind == Kind::window) {
      const std::uint32_t communicator = ids_.at(entry.peer);
      ids_[entry.subject] = shared_.windows({communicator, 0, windows_made_[communicator]++});
    } else {
      const std::size_t split = std::size_t{4} * entry.peer;
      const std::pair groups{group_of(data.substr(0, split)),
                             split < data.size() ? group_of(data.substr(split)) : nobody};
      ids_[entry.subject] = shared_.communicators({groups.first, groups.second, communicators_made_[groups]++});
    }
  }

  OTF2_ErrorCode write_event(const Entry& entry) {
    const auto [kind, subject, peer, tag, bytes, request] = entry;
    const auto code = static_cast<OTF2_CollectiveOp>(tag);
    if (kind == Kind::enter || kind == Kind::leave) {
      // Each rank's clock starts with its MPI_Init.
      if (!first_time_) first_time_ = request;
      now_ = request - *first_time_;
      shared_.last_time = std::max(shared_.last_time, now_);
      return (kind == Kind::enter ? OTF2_EvtWriter_Enter : OTF2_EvtWriter_Leave)(to_, nullptr, now_,
                                                                                 regions_.at(subject));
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
      default: return OTF2_EvtWriter_ParameterUnsignedInt(to_, nullptr, now_, subject, bytes);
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
  const std::vector<std::uint64_t>& signals_;
  OTF2_EvtWriter* to_;
  std::uint64_t world_collectives_ = 0;
  bool wants_marked_ = false;
  bool marked_ = false;
  std::map<std::uint32_t, std::uint32_t> regions_;
  std::map<std::uint32_t, std::uint32_t> ids_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> communicators_made_;
  std::map<std::uint32_t, std::uint32_t> windows_made_;
  std::optional<std::uint64_t> first_time_;
  std::uint64_t now_ = 0;
};

}  // namespace

Recording write_archive(const std::filesystem::path& journals, const std::filesystem::path& folder,
                        bool by_wall_clock) {
  const std::vector<std::uint64_t> signals = place_signals(journals);
  std::unique_ptr<OTF2_Archive, decltype(&OTF2_Archive_Close)> archive(
      OTF2_Archive_Open(folder.c_str(), "traces", OTF2_FILEMODE_WRITE, 1 << 20, 1 << 22, OTF2_SUBSTRATE_POSIX,
                        OTF2_COMPRESSION_NONE),
      OTF2_Archive_Close);
  static const OTF2_FlushCallbacks flush{[](auto...) -> OTF2_FlushType { return OTF2_FLUSH; }, nullptr};
  check(OTF2_Archive_SetFlushCallbacks(archive.get(), &flush, nullptr));
  check(OTF2_Archive_SetSerialCollectiveCallbacks(archive.get()));
  check(OTF2_Archive_SetCreator(archive.get(), otf2::our_creator));
  check(OTF2_Archive_OpenEvtFiles(archive.get()));
  check(OTF2_Archive_OpenDefFiles(archive.get()));
  SharedDefinitions shared;
  Recording recording{1};
  std::map<std::uint32_t, std::uint32_t> ranks_on_host;
  for (std::uint32_t rank = 0; rank < recording.ranks; ++rank) {
    OTF2_EvtWriter* const events = OTF2_Archive_GetEvtWriter(archive.get(), rank);
    const Entry start = RankWriter(shared, signals, events).copy(journals / std::to_string(rank));
    recording.ranks = start.tag;
    recording.oversubscribed =
        (++ranks_on_host[shared.ranks.back().host] > start.peer && by_wall_clock) || recording.oversubscribed;
    check(OTF2_EvtWriter_GetNumberOfEvents(events, &shared.ranks.back().events));
    check(OTF2_Archive_CloseEvtWriter(archive.get(), events));
    check(OTF2_Archive_CloseDefWriter(archive.get(), OTF2_Archive_GetDefWriter(archive.get(), rank)));
  }
  check(OTF2_Archive_CloseEvtFiles(archive.get()));
  check(OTF2_Archive_CloseDefFiles(archive.get()));
  if (recording.oversubscribed) shared.regions(otf2::oversubscribed_remark);
  shared.write(OTF2_Archive_GetGlobalDefWriter(archive.get()));
  check(OTF2_Archive_Close(archive.release()));
  return recording;
}

}  // namespace fabrisim
