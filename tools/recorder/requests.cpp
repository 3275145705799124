// The handlers of the calls that start, test, wait for and free requests.

#include "call.hpp"

namespace fabrisim::recorder {
namespace {

template <bool Several>
void start_persistent(Call& call) {
  if (!call.run_in_order()) return;
  const auto* const handles = call.get<MPI_Request*>(Several ? 1 : 0);
  for (int i = 0; i < (Several ? call.get<int>(0) : 1); ++i) {
    const auto found = journal().persistent.find(handles[i]);
    found != journal().persistent.end() ? journal().begin(handles[i], found->second)
                                        : journal().add(detail(Detail::unrecorded));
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

/// Its request is given by value.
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
  if (!call.run_in_order()) return;
  take_pending(handle);
  journal().persistent.erase(handle);
}

}  // namespace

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
// After these the program may use the data, so the wait that frees the request has nothing left to do.
FABRISIM_WRAP(Request_get_status, see_complete)
FABRISIM_WRAP(Request_get_status_all, complete_all<true>)
FABRISIM_WRAP(Request_get_status_any, complete_any<true>)
FABRISIM_WRAP(Request_get_status_some, complete_some)
#ifndef OPEN_MPI
FABRISIM_WRAP_EXTENSION(Stream_progress, [](Call& call) {
  const int found = 0;
  call.run(&found);
})
#endif

}  // namespace fabrisim::recorder
