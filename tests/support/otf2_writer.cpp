#include "support/otf2_writer.hpp"

#include <otf2/otf2.h>

#include <algorithm>
#include <numeric>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

void write_record(OTF2_EvtWriter* to, std::uint64_t time, std::string_view text) {
  const auto words = split(text, "(,)");
  std::array<std::uint32_t, 6> n{};
  for (std::size_t i = 1; i < words.size(); ++i) n.at(i - 1) = static_cast<std::uint32_t>(to_integer(words[i]).value());
  const std::string_view kind = words[0];
  const auto code = static_cast<OTF2_CollectiveOp>(n[0]);
  if (kind == "send") OTF2_EvtWriter_MpiSend(to, nullptr, time, n[0], n[1], n[2], n[3]);
  if (kind == "recv") OTF2_EvtWriter_MpiRecv(to, nullptr, time, n[0], n[1], n[2], n[3]);
  if (kind == "isend") OTF2_EvtWriter_MpiIsend(to, nullptr, time, n[0], n[1], n[2], n[3], n[4]);
  if (kind == "irecv") OTF2_EvtWriter_MpiIrecv(to, nullptr, time, n[0], n[1], n[2], n[3], n[4]);
  if (kind == "sent") OTF2_EvtWriter_MpiIsendComplete(to, nullptr, time, n[0]);
  if (kind == "posted") OTF2_EvtWriter_MpiIrecvRequest(to, nullptr, time, n[0]);
  if (kind == "cancelled") OTF2_EvtWriter_MpiRequestCancelled(to, nullptr, time, n[0]);
  if (kind == "coll") OTF2_EvtWriter_MpiCollectiveEnd(to, nullptr, time, code, n[1], n[2], n[3], n[4]);
  if (kind == "put") OTF2_EvtWriter_RmaPut(to, nullptr, time, n[0], n[1], n[2], n[3]);
  if (kind == "get") OTF2_EvtWriter_RmaGet(to, nullptr, time, n[0], n[1], n[2], n[3]);
  if (kind == "done") OTF2_EvtWriter_RmaOpCompleteNonBlocking(to, nullptr, time, n[0], n[1]);
  if (kind == "wincoll") OTF2_EvtWriter_RmaCollectiveEnd(to, nullptr, time, code, 0, n[1], 0, 0, 0);
  if (kind == "sync") OTF2_EvtWriter_RmaGroupSync(to, nullptr, time, 0, n[0], n[1]);
  if (kind == "lock") OTF2_EvtWriter_RmaRequestLock(to, nullptr, time, n[0], n[1], 0, OTF2_LOCK_EXCLUSIVE);
  if (kind == "unlock") OTF2_EvtWriter_RmaReleaseLock(to, nullptr, time, n[0], n[1], 0);
  if (kind == "begun") OTF2_EvtWriter_NonBlockingCollectiveRequest(to, nullptr, time, n[0]);
  if (kind == "icoll")
    OTF2_EvtWriter_NonBlockingCollectiveComplete(to, nullptr, time, code, n[1], n[2], n[3], n[4], n[5]);
}

class Writer {
 public:
  Writer(const Folder& folder, const Otf2Text& text)
      : text_(text),
        archive_(OTF2_Archive_Open(folder.path().c_str(), "t", OTF2_FILEMODE_WRITE, 1 << 20, 1 << 20,
                                   OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)) {}

  void write() {
    static const OTF2_FlushCallbacks flush{[](auto...) -> OTF2_FlushType { return OTF2_FLUSH; }, nullptr};
    OTF2_Archive_SetFlushCallbacks(archive_, &flush, nullptr);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive_);
    OTF2_Archive_SetCreator(archive_, text_.creator.c_str());
    OTF2_Archive_OpenEvtFiles(archive_);
    for (std::uint32_t rank = 0; rank < text_.ranks.size(); ++rank) {
      std::uint64_t thread = 0;
      for (const auto calls : split(text_.ranks[rank], "|")) write_thread(rank, thread++, calls);
    }
    OTF2_Archive_CloseEvtFiles(archive_);
    write_definitions(OTF2_Archive_GetGlobalDefWriter(archive_));
    OTF2_Archive_Close(archive_);
  }

 private:
  struct Location {
    std::uint64_t id;
    std::uint32_t rank;
    std::uint64_t events;
  };
  /// Not the ranks, as in real traces.
  static std::uint64_t location_of(std::uint64_t rank, std::uint64_t thread) { return 1000 * thread + 900 - rank; }

  void write_thread(std::uint32_t rank, std::uint64_t thread, std::string_view calls) {
    OTF2_EvtWriter* const to = OTF2_Archive_GetEvtWriter(archive_, location_of(rank, thread));
    std::uint64_t time = 5 * thread;
    for (const auto call : split(calls, ";")) {
      const auto words = split(call, " ");
      const auto region =
          static_cast<std::uint32_t>(std::find(names_.begin(), names_.end(), words[0]) - names_.begin());
      if (region == names_.size()) names_.emplace_back(words[0]);
      OTF2_EvtWriter_Enter(to, nullptr, time += 10, region);
      for (const auto record : std::span(words).subspan(1)) write_record(to, time, record);
      OTF2_EvtWriter_Leave(to, nullptr, ++time, region);
    }
    locations_.push_back({location_of(rank, thread), rank, 0});
    OTF2_EvtWriter_GetNumberOfEvents(to, &locations_.back().events);
    OTF2_Archive_CloseEvtWriter(archive_, to);
  }

  void write_definitions(OTF2_GlobalDefWriter* to) {
    constexpr auto none = OTF2_UNDEFINED_UINT32;
    OTF2_GlobalDefWriter_WriteClockProperties(to, 1'000'000, 0, 0, 0);
    for (std::uint32_t id = 0; id < names_.size(); ++id) {
      OTF2_GlobalDefWriter_WriteString(to, id, names_[id].c_str());
      OTF2_GlobalDefWriter_WriteRegion(to, id, id, id, id, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_MPI, 0, id, 0, 0);
    }
    std::vector<std::uint64_t> main_threads;
    for (std::uint32_t rank = 0; rank < text_.ranks.size(); ++rank) {
      const std::uint32_t host = rank / text_.ranks_per_host;
      if (rank % text_.ranks_per_host == 0) OTF2_GlobalDefWriter_WriteSystemTreeNode(to, host, 0, 0, none);
      OTF2_GlobalDefWriter_WriteLocationGroup(to, rank, 0, OTF2_LOCATION_GROUP_TYPE_PROCESS, host, none);
      main_threads.push_back(location_of(rank, 0));
    }
    for (const auto& [id, rank, events] : locations_) {
      OTF2_GlobalDefWriter_WriteLocation(to, id, 0, OTF2_LOCATION_TYPE_CPU_THREAD, events, rank);
    }
    const auto group = [&](std::uint32_t id, OTF2_GroupType type, const std::vector<std::uint64_t>& members) {
      OTF2_GlobalDefWriter_WriteGroup(to, id, 0, type, OTF2_PARADIGM_MPI, 0, static_cast<std::uint32_t>(members.size()),
                                      members.data());
    };
    group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, main_threads);
    std::vector<std::uint64_t> world(main_threads.size());
    std::iota(world.begin(), world.end(), 0);
    for (std::uint32_t id = 0; id <= text_.communicators.size(); ++id) {
      group(id + 1, OTF2_GROUP_TYPE_COMM_GROUP, id == 0 ? world : text_.communicators[id - 1]);
      OTF2_GlobalDefWriter_WriteComm(to, id, 0, id + 1, none, 0);
      if (id < text_.windows) OTF2_GlobalDefWriter_WriteRmaWin(to, id, 0, id, 0);
    }
  }

  const Otf2Text& text_;
  OTF2_Archive* archive_;
  std::vector<std::string> names_;
  std::vector<Location> locations_;
};

}  // namespace

std::string write_otf2(const Folder& folder, const Otf2Text& text) {
  std::filesystem::remove_all(folder.path("t"));
  Writer(folder, text).write();
  return folder.path("t.otf2");
}

}  // namespace fabrisim
