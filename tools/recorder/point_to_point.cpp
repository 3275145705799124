// The handlers of sends, receives and probes.

#include "call.hpp"

namespace fabrisim::recorder {
namespace {

/// Where a message's arguments are: a count and its type, a peer and its tag, and the communicator.
struct ArgumentIndices {
  std::size_t count = 1;
  std::size_t peer = 3;
  std::size_t communicator = 5;
};

/// Appends a message and its details, unless the peer is MPI_PROC_NULL. A receive's status will tell its sender.
void add_message(Entries& to, const Call& call, Kind kind, ArgumentIndices at = {}) {
  if (call.get<int>(at.peer) == MPI_PROC_NULL) return;
  MPI_Comm communicator = call.get<MPI_Comm>(at.communicator);
  if (needs_packing(call.count(at.count), call.get<MPI_Datatype>(at.count + 1), communicator))
    to.push_back(detail(Detail::packed));
  const bool sends = kind == Kind::send || kind == Kind::isend;
  to.push_back({kind, journal().communicator(communicator), sends ? call.get<std::uint32_t>(at.peer) : nobody,
                call.get<std::uint32_t>(at.peer + 1), call.bytes(at.count)});
}

Entries message(const Call& call, Kind kind) {
  Entries entries;
  add_message(entries, call, kind);
  return entries;
}

void send(Call& call) {
  if (call.run_blocking([&] { return message(call, Kind::isend); })) journal().add(message(call, Kind::send));
}

void receive(Call& call) {
  const MPI_Status* const status = call.statuses(6);
  if (call.run_blocking([&] { return message(call, Kind::irecv_request); }, status))
    journal().end(message(call, Kind::receive), status);
}

constexpr ArgumentIndices sent_in_exchange(bool replaces) { return {1, 3, replaces ? 7U : 10U}; }
constexpr ArgumentIndices received_in_exchange(bool replaces) {
  return replaces ? ArgumentIndices{1, 5, 7} : ArgumentIndices{6, 8, 10};
}

template <bool Replaces>
void exchange(Call& call) {
  const MPI_Status* const status = call.statuses(sent_in_exchange(Replaces).communicator + 1);
  const auto starts = [&] {
    Entries both;
    add_message(both, call, Kind::irecv_request, received_in_exchange(Replaces));
    add_message(both, call, Kind::isend, sent_in_exchange(Replaces));
    return both;
  };
  if (!call.run_blocking(starts, status)) return;
  Entries both;
  add_message(both, call, Kind::send, sent_in_exchange(Replaces));
  add_message(both, call, Kind::receive, received_in_exchange(Replaces));
  journal().end(both, status);
}

template <bool Replaces>
void start_exchange(Call& call) {
  if (!call.run_in_order()) return;
  constexpr ArgumentIndices at = received_in_exchange(Replaces);
  Entries both;
  add_message(both, call, Kind::irecv_request, at);
#ifndef OPEN_MPI
  // MPICH leaves this call's status empty.
  if (!both.empty()) {
    both.back().peer = call.get<int>(at.peer) == MPI_ANY_SOURCE ? wildcard : call.get<std::uint32_t>(at.peer);
    if (call.get<int>(at.peer + 1) == MPI_ANY_TAG) both.back().tag = wildcard;
  }
#endif
  add_message(both, call, Kind::isend, sent_in_exchange(Replaces));
  journal().begin(*call.get<MPI_Request*>(at.communicator + 1), both);
}

template <Kind OfKind>
void nonblocking(Call& call) {
  if (call.run_in_order()) journal().begin(*call.get<MPI_Request*>(6), message(call, OfKind));
}

template <Kind OfKind, Mode OfMode = Mode::standard>
void define_persistent(Call& call) {
  if (!call.run()) return;
  Entries starts;
  if (OfMode != Mode::standard) starts.push_back(detail(Detail::mode, static_cast<std::uint64_t>(OfMode)));
  add_message(starts, call, OfKind);
  journal().persistent[*call.get<MPI_Request*>(6)] = starts;
}

/// A probe that `Matches` takes the message, so the receive is posted here.
template <bool Polls, bool Matches>
void probe(Call& call) {
  constexpr std::size_t message_at = Polls ? 4 : 3;
  const MPI_Status* const status = call.statuses(message_at + (Matches ? 1 : 0));
  const std::uint64_t receives = journal().receives();
  if (!call.run(Polls ? call.get<int*>(3) : nullptr) || call.get<int>(0) == MPI_PROC_NULL) return;
  const std::uint32_t communicator = journal().communicator(call.get<MPI_Comm>(2));
  // A receive that another thread posted meanwhile comes first in replay, and the probe might then wait for ever.
  if (journal().receives() != receives) {
    journal().add(detail(Detail::found_contested));
  } else {
    journal().add(detail(Detail::found_communicator, communicator));
    journal().add(detail(Detail::found_source, static_cast<std::uint64_t>(status->MPI_SOURCE)));
    journal().add(detail(Detail::found_tag, static_cast<std::uint64_t>(status->MPI_TAG)));
  }
  if (!Matches) return;
  journal().probed[*call.get<MPI_Message*>(message_at)] = {
      call.get<MPI_Comm>(2), journal().begin({{Kind::irecv_request, communicator, nobody}})};
}

template <bool Blocks>
void receive_matched(Call& call) {
  const MPI_Status* const status = Blocks ? call.statuses(4) : nullptr;
  // Before the library may give the handle to another thread's probe.
  std::unique_lock lock(journal().mutex);
  auto probed = journal().probed.extract(*call.get<MPI_Message*>(3));
  lock.unlock();
  if (!(Blocks ? call.run() : call.run_in_order()) || probed.empty()) return;
  auto& [communicator, endings] = probed.mapped();
  if (needs_packing(call.count(1), call.get<MPI_Datatype>(2), communicator))
    endings.insert(endings.begin(), detail(Detail::packed));
  Blocks ? journal().end(endings, status) : journal().pending[*call.get<MPI_Request*>(4)].push_back(endings);
}

}  // namespace

FABRISIM_WRAP_COUNTED(Send, send)
FABRISIM_WRAP_COUNTED(Bsend, send)
FABRISIM_WRAP_COUNTED(Ssend, send)
FABRISIM_WRAP_COUNTED(Rsend, send)
FABRISIM_WRAP_COUNTED(Recv, receive)
FABRISIM_WRAP_COUNTED(Sendrecv, exchange<false>)
FABRISIM_WRAP_COUNTED(Sendrecv_replace, exchange<true>)
FABRISIM_WRAP_COUNTED(Isend, nonblocking<Kind::isend>)
FABRISIM_WRAP_COUNTED(Ibsend, nonblocking<Kind::isend>)
FABRISIM_WRAP_COUNTED(Issend, nonblocking<Kind::isend>)
FABRISIM_WRAP_COUNTED(Irsend, nonblocking<Kind::isend>)
FABRISIM_WRAP_COUNTED(Irecv, nonblocking<Kind::irecv_request>)
FABRISIM_WRAP_COUNTED(Send_init, define_persistent<Kind::isend>)
FABRISIM_WRAP_COUNTED(Bsend_init, define_persistent<Kind::isend, Mode::buffered>)
FABRISIM_WRAP_COUNTED(Ssend_init, define_persistent<Kind::isend, Mode::synchronous>)
FABRISIM_WRAP_COUNTED(Rsend_init, define_persistent<Kind::isend>)
FABRISIM_WRAP_COUNTED(Recv_init, define_persistent<Kind::irecv_request>)
FABRISIM_WRAP_COUNTED(Isendrecv, start_exchange<false>)
FABRISIM_WRAP_COUNTED(Isendrecv_replace, start_exchange<true>)
FABRISIM_WRAP(Probe, probe<false, false>)
FABRISIM_WRAP(Iprobe, probe<true, false>)
FABRISIM_WRAP(Mprobe, probe<false, true>)
FABRISIM_WRAP(Improbe, probe<true, true>)
FABRISIM_WRAP_COUNTED(Mrecv, receive_matched<true>)
FABRISIM_WRAP_COUNTED(Imrecv, receive_matched<false>)

}  // namespace fabrisim::recorder
