#include "mpi_replay/formats/otf2/archive.hpp"

#include <deque>
#include <fstream>

#include "mpi_replay/formats/otf2/definitions.hpp"
#include "sim/io/files.hpp"

namespace fabrisim::otf2 {
namespace {

using Records = std::deque<Record>;
using Callbacks = std::unique_ptr<OTF2_EvtReaderCallbacks, void (*)(OTF2_EvtReaderCallbacks*)>;

/// A C callback that stores the record that `Make` builds from the event's own fields.
template <Kind OfKind, class Make>
auto storing(Make /*make*/) {
  return [](OTF2_LocationRef location, OTF2_TimeStamp time, std::uint64_t /*position*/, void* data,
            OTF2_AttributeList* /*attributes*/, auto... fields) {
    Record record = Make{}(fields...);
    if (OfKind != Kind::measurement_off) record.kind = OfKind;
    record.location = location;
    record.time = time;
    static_cast<Records*>(data)->push_back(record);
    return OTF2_CALLBACK_SUCCESS;
  };
}

void set_one_sided_callbacks(OTF2_EvtReaderCallbacks* on) {
  using Id = std::uint64_t;
  using Reference = std::uint32_t;
  const auto transfer = [](Reference window, Reference target, std::uint64_t bytes, Id id) {
    return Record{.subject = window, .peer = target, .request = id, .sent = bytes};
  };
  const auto atomic = [](Reference window, Reference target, std::uint8_t /*type*/, std::uint64_t sent,
                         std::uint64_t received, Id id) {
    return Record{.subject = window, .peer = target, .request = id, .sent = sent, .received = received};
  };
  const auto complete = [](Reference window, Id id) { return Record{.subject = window, .request = id}; };
  const auto collective = [](std::uint8_t operation, auto /*level*/, Reference window, auto... /*root_and_bytes*/) {
    return Record{.subject = window, .operation = operation};
  };
  const auto group = [](auto /*level*/, Reference window, Reference members) {
    return Record{.subject = window, .peer = members};
  };
  const auto lock = [](Reference window, Reference target, Id /*lock*/, OTF2_LockType type = OTF2_LOCK_SHARED) {
    return Record{
        .subject = window, .peer = target, .operation = static_cast<std::uint8_t>(type == OTF2_LOCK_EXCLUSIVE)};
  };
  OTF2_EvtReaderCallbacks_SetRmaPutCallback(on, storing<Kind::put>(transfer));
  OTF2_EvtReaderCallbacks_SetRmaGetCallback(on, storing<Kind::get>(transfer));
  OTF2_EvtReaderCallbacks_SetRmaAtomicCallback(on, storing<Kind::accumulate>(atomic));
  OTF2_EvtReaderCallbacks_SetRmaOpCompleteBlockingCallback(on, storing<Kind::locally_complete>(complete));
  OTF2_EvtReaderCallbacks_SetRmaOpCompleteNonBlockingCallback(on, storing<Kind::locally_complete>(complete));
  OTF2_EvtReaderCallbacks_SetRmaOpCompleteRemoteCallback(on, storing<Kind::remotely_complete>(complete));
  OTF2_EvtReaderCallbacks_SetRmaCollectiveEndCallback(on, storing<Kind::window_collective>(collective));
  OTF2_EvtReaderCallbacks_SetRmaGroupSyncCallback(on, storing<Kind::group_sync>(group));
  OTF2_EvtReaderCallbacks_SetRmaRequestLockCallback(on, storing<Kind::lock>(lock));
  OTF2_EvtReaderCallbacks_SetRmaReleaseLockCallback(on, storing<Kind::unlock>(lock));
}

Callbacks make_callbacks() {
  const auto region = [](std::uint32_t id) { return Record{.subject = id}; };
  const auto request = [](std::uint64_t id) { return Record{.request = id}; };
  const auto message = [](std::uint32_t peer, std::uint32_t comm, std::uint32_t tag, std::uint64_t bytes,
                          std::uint64_t id = 0) {
    return Record{.subject = comm, .peer = peer, .tag = tag, .request = id, .sent = bytes};
  };
  const auto collective = [](std::uint8_t operation, std::uint32_t comm, std::uint32_t root, std::uint64_t sent,
                             std::uint64_t received, std::uint64_t id = 0) {
    return Record{
        .subject = comm, .peer = root, .operation = operation, .request = id, .sent = sent, .received = received};
  };
  const auto flush = [](std::uint64_t end) { return Record{.end_time = end}; };
  const auto on_off = [](OTF2_MeasurementMode mode) {
    return Record{mode == OTF2_MEASUREMENT_ON ? Kind::measurement_on : Kind::measurement_off};
  };
  Callbacks callbacks(OTF2_EvtReaderCallbacks_New(), OTF2_EvtReaderCallbacks_Delete);
  OTF2_EvtReaderCallbacks* const on = callbacks.get();
  OTF2_EvtReaderCallbacks_SetEnterCallback(on, storing<Kind::enter>(region));
  OTF2_EvtReaderCallbacks_SetLeaveCallback(on, storing<Kind::leave>(region));
  OTF2_EvtReaderCallbacks_SetMpiSendCallback(on, storing<Kind::send>(message));
  OTF2_EvtReaderCallbacks_SetMpiIsendCallback(on, storing<Kind::isend>(message));
  OTF2_EvtReaderCallbacks_SetMpiIsendCompleteCallback(on, storing<Kind::isend_complete>(request));
  OTF2_EvtReaderCallbacks_SetMpiRecvCallback(on, storing<Kind::receive>(message));
  OTF2_EvtReaderCallbacks_SetMpiIrecvRequestCallback(on, storing<Kind::irecv_request>(request));
  OTF2_EvtReaderCallbacks_SetMpiIrecvCallback(on, storing<Kind::irecv>(message));
  OTF2_EvtReaderCallbacks_SetMpiRequestCancelledCallback(on, storing<Kind::cancelled>(request));
  OTF2_EvtReaderCallbacks_SetMpiCollectiveEndCallback(on, storing<Kind::collective>(collective));
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveRequestCallback(on, storing<Kind::icollective_request>(request));
  OTF2_EvtReaderCallbacks_SetNonBlockingCollectiveCompleteCallback(on, storing<Kind::icollective>(collective));
  OTF2_EvtReaderCallbacks_SetBufferFlushCallback(on, storing<Kind::buffer_flush>(flush));
  OTF2_EvtReaderCallbacks_SetMeasurementOnOffCallback(on, storing<Kind::measurement_off>(on_off));
  const auto parameter = [](std::uint32_t id, std::uint64_t value) { return Record{.subject = id, .sent = value}; };
  OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(on, storing<Kind::parameter>(parameter));
  set_one_sided_callbacks(on);
  return callbacks;
}

/// The library reads on past the end of a file that is cut short, so it must never see one.
void refuse_if_cut_short(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return;
  note_read(path);
  // One byte may follow the end mark: some version control tools add a newline.
  std::string end(3, '\0');
  file.seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
  if (!end.ends_with("\2\1") && end != "\2\1\n") {
    throw InputError("{} is cut short; did the traced run finish, and was it copied whole?", path.string());
  }
}

/// One thread's records, read a batch at a time so that no exception has to pass through the C library.
class Thread : public Pinned {
 public:
  Thread(OTF2_Reader* reader, OTF2_LocationRef location, std::uint64_t declared)
      : reader_(reader), declared_(declared) {
    events_ = {OTF2_Reader_GetEvtReader(reader, location), [reader](OTF2_EvtReader* events) {
                 if (events != nullptr) OTF2_Reader_CloseEvtReader(reader, events);
               }};
    if (events_ == nullptr) throw InputError("its .evt file is missing or damaged; copy the whole archive");
    // These hold the tables that turn the location's own ids into global ones.
    if (OTF2_DefReader* const local = OTF2_Reader_GetDefReader(reader, location)) {
      std::uint64_t count = 0;
      check(OTF2_Reader_ReadAllLocalDefinitions(reader, local, &count), "its .def file");
      OTF2_Reader_CloseDefReader(reader, local);
    }
    check(OTF2_Reader_RegisterEvtCallbacks(reader, events_.get(), make_callbacks().get(), &records_), "its .evt file");
  }

  /// Null at the end.
  const Record* front() {
    constexpr std::uint64_t batch = 1024;
    while (records_.empty() && !ended_) {
      std::uint64_t count = 0;
      check(OTF2_Reader_ReadLocalEvents(reader_, events_.get(), batch, &count),
            "its .evt file, which may be cut short");
      read_ += count;
      ended_ = count < batch;
      if (ended_ && read_ < declared_)
        throw InputError("its .evt file is cut short: {} of {} events", read_, declared_);
    }
    return records_.empty() ? nullptr : &records_.front();
  }
  void pop() { records_.pop_front(); }

 private:
  OTF2_Reader* reader_;
  std::shared_ptr<OTF2_EvtReader> events_;
  Records records_;
  std::uint64_t declared_;
  std::uint64_t read_ = 0;
  bool ended_ = false;
};

}  // namespace

Archive::Archive(const std::filesystem::path& anchor) : folder_(anchor.parent_path() / anchor.stem()) {
  note_read(anchor);
  refuse_if_cut_short(folder_.string() + ".def");
  // The library would print its own lines about faults that we report ourselves.
  OTF2_Error_RegisterCallback(
      [](void*, const char*, std::uint64_t, const char*, OTF2_ErrorCode code, const char*, va_list) { return code; },
      nullptr);
  OTF2_Reader* const reader = OTF2_Reader_Open(anchor.c_str());
  if (reader == nullptr) throw InputError("this is not an OTF2 anchor file, or it is damaged");
  reader_ = {reader, OTF2_Reader_Close};
  check(OTF2_Reader_SetSerialCollectiveCallbacks(reader), "the archive");
  definitions_ = read_definitions(reader);
  for (const Definitions::Process& process : definitions_.processes) {
    has_local_definitions_ = has_local_definitions_ || exists(folder_ / fmt::format("{}.def", process.threads.front()));
    for (const std::uint64_t thread : process.threads) check(OTF2_Reader_SelectLocation(reader, thread), "the archive");
  }
  check(OTF2_Reader_OpenDefFiles(reader), "the archive's folder");
  check(OTF2_Reader_OpenEvtFiles(reader), "the archive's folder");
}

void Archive::read_rank(RankId rank, const std::function<void(const Record&)>& visit) {
  std::deque<Thread> threads;
  for (const std::uint64_t location : definitions_.processes[rank].threads) {
    const std::filesystem::path local_definitions = folder_ / fmt::format("{}.def", location);
    // Without its tables, a location's communicators would come out wrong with no error.
    if (has_local_definitions_ && !exists(local_definitions)) {
      throw InputError("{} is missing; copy the whole archive", local_definitions.string());
    }
    refuse_if_cut_short(local_definitions);
    refuse_if_cut_short(folder_ / fmt::format("{}.evt", location));
    threads.emplace_back(reader_.get(), location, definitions_.declared_events[location]);
  }
  while (true) {
    Thread* earliest = nullptr;
    for (Thread& thread : threads) {
      const Record* const next = thread.front();
      if (next != nullptr && (earliest == nullptr || next->time < earliest->front()->time)) earliest = &thread;
    }
    if (earliest == nullptr) return;
    visit(*earliest->front());
    earliest->pop();
  }
}

}  // namespace fabrisim::otf2
