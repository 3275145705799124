#include "call.hpp"

namespace fabrisim::recorder {
namespace {

/// From the usual (count, type, peer, tag) at `first`. It is of no kind if the peer is MPI_PROC_NULL.
Entry transfer(const Call& call, Kind kind, std::size_t first, std::size_t communicator) {
  if (call.get<int>(first + 2) == MPI_PROC_NULL) return {};
  return {kind, journal().communicator(call.get<MPI_Comm>(communicator)), call.get<std::uint32_t>(first + 2),
          call.get<std::uint32_t>(first + 3), call.bytes(first)};
}

bool happens(const Entry& entry) { return entry.kind != Kind::end; }

Entries unless_empty(const Entry& entry) { return happens(entry) ? Entries{entry} : Entries(); }

/// The status will tell its sender.
Entries open_receive(const Call& call, std::size_t source, std::size_t communicator) {
  if (call.get<int>(source) == MPI_PROC_NULL) return {};
  return {{Kind::irecv_request, journal().communicator(call.get<MPI_Comm>(communicator)), nobody}};
}

void start(MPI_Request handle, Entry entry) {
  if (entry.kind == Kind::irecv_request) entry.peer = nobody;
  journal().pending[handle].push_back(journal().begin(unless_empty(entry)));
}

void send(Call& call) {
  if (!call.run_blocking([&] { return unless_empty(transfer(call, Kind::isend, 1, 5)); })) return;
  if (const Entry entry = transfer(call, Kind::send, 1, 5); happens(entry)) journal().add(entry);
}

void receive(Call& call) {
  const MPI_Status* const status = call.statuses(6);
  if (!call.run_blocking([&] { return open_receive(call, 3, 5); }, status)) return;
  journal().add_received({Kind::receive, journal().communicator(call.get<MPI_Comm>(5))}, *status);
}

template <std::size_t Communicator>
void send_and_receive(Call& call) {
  const MPI_Status* const status = call.statuses(Communicator + 1);
  const auto starts = [&] {
    Entries both = open_receive(call, Communicator - 2, Communicator);
    if (const Entry entry = transfer(call, Kind::isend, 1, Communicator); happens(entry)) both.push_back(entry);
    return both;
  };
  if (!call.run_blocking(starts, status)) return;
  if (const Entry entry = transfer(call, Kind::send, 1, Communicator); happens(entry)) journal().add(entry);
  journal().add_received({Kind::receive, journal().communicator(call.get<MPI_Comm>(Communicator))}, *status);
}

template <Kind OfKind>
void nonblocking(Call& call) {
  if (call.run_in_order()) start(*call.get<MPI_Request*>(6), transfer(call, OfKind, 1, 5));
}

template <Kind OfKind, Mode OfMode = Mode::standard>
void define_persistent(Call& call) {
  if (call.run()) journal().persistent[*call.get<MPI_Request*>(6)] = {transfer(call, OfKind, 1, 5), OfMode};
}

template <bool Several>
void start_persistent(Call& call) {
  if (!call.run_in_order()) return;
  const auto* const handles = call.get<MPI_Request*>(Several ? 1 : 0);
  for (int i = 0; i < (Several ? call.get<int>(0) : 1); ++i) {
    const auto found = journal().persistent.find(handles[i]);
    if (found == journal().persistent.end()) continue;
    const auto [entry, mode] = found->second;
    if (happens(entry) && mode != Mode::standard) journal().add(detail(Detail::mode, static_cast<std::uint64_t>(mode)));
    start(handles[i], entry);
  }
}

Entries take_pending(MPI_Request handle) {
  const auto found = journal().pending.find(handle);
  if (found == journal().pending.end()) return {};
  Entries endings = std::move(found->second.front());
  found->second.pop_front();
  if (found->second.empty()) journal().pending.erase(found);
  return endings;
}

void complete(MPI_Request handle, const MPI_Status& status) { journal().end(take_pending(handle), &status); }

/// Completing a request may clear its handle.
std::vector<MPI_Request> handles_of(const Call& call) {
  return {call.get<MPI_Request*>(1), call.get<MPI_Request*>(1) + call.get<int>(0)};
}

template <bool Polls>
void complete_one(Call& call) {
  MPI_Request handle = *call.get<MPI_Request*>(0);
  const MPI_Status* const status = call.statuses(Polls ? 2 : 1);
  if (call.run(Polls ? call.get<int*>(1) : nullptr)) complete(handle, *status);
}

/// The program may use the data from here on, so the wait that frees the request has nothing left to do.
void see_complete(Call& call) {
  const MPI_Status* const status = call.statuses(2);
  if (call.run(call.get<int*>(1))) complete(call.get<MPI_Request>(0), *status);
}

template <bool Polls>
void complete_all(Call& call) {
  const std::vector<MPI_Request> handles = handles_of(call);
  const MPI_Status* const statuses = call.statuses(Polls ? 3 : 2, call.get<int>(0));
  if (!call.run(Polls ? call.get<int*>(2) : nullptr)) return;
  for (std::size_t i = 0; i < handles.size(); ++i) complete(handles[i], statuses[i]);
}

template <bool Polls>
void complete_any(Call& call) {
  const std::vector<MPI_Request> handles = handles_of(call);
  const MPI_Status* const status = call.statuses(Polls ? 4 : 3);
  if (!call.run(Polls ? call.get<int*>(3) : nullptr)) return;
  if (const int index = *call.get<int*>(2); index != MPI_UNDEFINED)
    complete(handles[static_cast<std::size_t>(index)], *status);
}

void complete_some(Call& call) {
  const std::vector<MPI_Request> handles = handles_of(call);
  const MPI_Status* const statuses = call.statuses(4, call.get<int>(0));
  if (!call.run(call.get<int*>(2))) return;
  for (int i = 0; i < *call.get<int*>(2); ++i)
    complete(handles[static_cast<std::size_t>(call.get<int*>(3)[i])], statuses[i]);
}

void free_request(Call& call) {
  MPI_Request handle = *call.get<MPI_Request*>(0);
  if (!call.run()) return;
  take_pending(handle);
  journal().persistent.erase(handle);
}

/// The probe takes the message, so the receive is posted here.
template <bool Polls>
void probe_and_match(Call& call) {
  if (!call.run(Polls ? call.get<int*>(3) : nullptr) || call.get<int>(0) == MPI_PROC_NULL) return;
  journal().probed[*call.get<MPI_Message*>(Polls ? 4 : 3)] = journal().begin(open_receive(call, 0, 2));
}

template <bool Blocks>
void receive_matched(Call& call) {
  MPI_Message message = *call.get<MPI_Message*>(3);
  const MPI_Status* const status = Blocks ? call.statuses(4) : nullptr;
  if (!call.run()) return;
  auto probed = journal().probed.extract(message);
  if (probed.empty()) return;
  if constexpr (Blocks) {
    journal().add_received(probed.mapped().front(), *status);
  } else {
    journal().pending[*call.get<MPI_Request*>(4)].push_back(std::move(probed.mapped()));
  }
}

}  // namespace

FABRISIM_WRAP(Send, send)
FABRISIM_WRAP(Bsend, send)
FABRISIM_WRAP(Ssend, send)
FABRISIM_WRAP(Rsend, send)
FABRISIM_WRAP(Recv, receive)
FABRISIM_WRAP(Sendrecv, send_and_receive<10>)
FABRISIM_WRAP(Sendrecv_replace, send_and_receive<7>)
FABRISIM_WRAP(Isend, nonblocking<Kind::isend>)
FABRISIM_WRAP(Ibsend, nonblocking<Kind::isend>)
FABRISIM_WRAP(Issend, nonblocking<Kind::isend>)
FABRISIM_WRAP(Irsend, nonblocking<Kind::isend>)
FABRISIM_WRAP(Irecv, nonblocking<Kind::irecv_request>)
FABRISIM_WRAP(Send_init, define_persistent<Kind::isend>)
FABRISIM_WRAP(Bsend_init, define_persistent<Kind::isend, Mode::buffered>)
FABRISIM_WRAP(Ssend_init, define_persistent<Kind::isend, Mode::synchronous>)
FABRISIM_WRAP(Rsend_init, define_persistent<Kind::isend>)
FABRISIM_WRAP(Recv_init, define_persistent<Kind::irecv_request>)
FABRISIM_WRAP(Start, start_persistent<false>)
FABRISIM_WRAP(Startall, start_persistent<true>)
FABRISIM_WRAP(Wait, complete_one<false>)
FABRISIM_WRAP(Test, complete_one<true>)
FABRISIM_WRAP(Waitall, complete_all<false>)
FABRISIM_WRAP(Testall, complete_all<true>)
FABRISIM_WRAP(Waitany, complete_any<false>)
FABRISIM_WRAP(Testany, complete_any<true>)
FABRISIM_WRAP(Waitsome, complete_some)
FABRISIM_WRAP(Testsome, complete_some)
FABRISIM_WRAP(Request_free, free_request)
FABRISIM_WRAP(Probe, [](Call& call) { call.run(); })
FABRISIM_WRAP(Iprobe, [](Call& call) { call.run(call.get<int*>(3)); })
FABRISIM_WRAP(Request_get_status, see_complete)
FABRISIM_WRAP(Mprobe, probe_and_match<false>)
FABRISIM_WRAP(Improbe, probe_and_match<true>)
FABRISIM_WRAP(Mrecv, receive_matched<true>)
FABRISIM_WRAP(Imrecv, receive_matched<false>)

}  // namespace fabrisim::recorder
