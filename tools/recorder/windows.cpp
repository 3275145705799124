// The handlers of one-sided communication: windows, their transfers, and their synchronisation.

#include <algorithm>

#include "call.hpp"

namespace fabrisim::recorder {
namespace {

using Window = Journal::Window;

Window* find_window(MPI_Win handle) {
  const auto found = journal().windows.find(handle);
  return found != journal().windows.end() ? &found->second : nullptr;
}

/// Given what running the call returned. Null if there is no more to write.
Window* window_after(bool has_more, MPI_Win handle) {
  Window* const window = has_more ? find_window(handle) : nullptr;
  if (has_more && window == nullptr) journal().add(detail(Detail::unrecorded));
  return window;
}

Window* run_on(Call& call, MPI_Win handle, const int* flag = nullptr) { return window_after(call.run(flag), handle); }

/// A transfer's matching id is its target.
Entries completions(const Window& window, Kind kind, std::uint32_t target) {
  Entries entries;
  for (const std::uint32_t open : window.unflushed) {
    if (target == nobody || target == open) entries.push_back({kind, window.id, 0, 0, 0, open});
  }
  return entries;
}

void complete(Window& window, Kind kind, std::uint32_t target) {
  journal().add(completions(window, kind, target));
  if (kind == Kind::remotely_complete)
    target == nobody ? window.unflushed.clear() : static_cast<void>(window.unflushed.erase(target));
}

template <std::size_t Communicator, std::size_t Made>
void create(Call& call) {
  const auto define = [&]() -> const Window& {
    return journal().define_window(*call.get<MPI_Win*>(Made), call.get<MPI_Comm>(Communicator));
  };
  if (call.run_blocking(
          [] {
            return Entries{{Kind::icollective_request, nobody, nobody, create_handle}};
          },
          nullptr, [&](Entry& meeting) { meeting.subject = define().communicator; }))
    journal().add({Kind::window_collective, define().id, 0, create_handle});
}

template <bool Frees>
void fence(Call& call) {
  MPI_Win handle = Frees ? *call.get<MPI_Win*>(0) : call.get<MPI_Win>(1);
  constexpr Code code = Frees ? destroy_handle : barrier;
  // A copy, since another thread may be given a freed window's handle before we write.
  std::unique_lock lock(journal().mutex);
  Window* const found = find_window(handle);
  const std::optional<Window> window = found != nullptr ? std::optional(*found) : std::nullopt;
  if (found != nullptr) found->unflushed.clear();
  if (Frees) journal().windows.erase(handle);
  lock.unlock();
  if (!window) {
    if (call.run()) journal().add(detail(Detail::unrecorded));
    return;
  }
  Entries entries = completions(*window, Kind::remotely_complete, nobody);
  entries.push_back({Kind::icollective_request, window->communicator, nobody, code});
  if (!call.run_blocking([&] { return entries; })) return;
  entries.back() = {Kind::window_collective, window->id, 0, code};
  journal().add(entries);
}

void add_any_overlap(Window& window, std::uint32_t epoch) {
  const auto began = window.epochs.extract(epoch);
  if (!began.empty() && began.mapped() != journal().thread_switches())
    journal().add(detail(Detail::overlap, static_cast<std::uint64_t>(Overlap::epoch)));
}

/// Where a transfer's arguments are. `size` is a count and its type, or for a single element only the type.
struct ArgumentIndices {
  std::size_t size;
  std::size_t target;
  std::size_t window;
  bool one_element = false;
  bool fetches = false;
};

void transfer(Call& call, Kind kind, ArgumentIndices at, bool has_request = false) {
  Window* const window = run_on(call, call.get<MPI_Win>(at.window));
  if (window == nullptr || call.get<int>(at.target) == MPI_PROC_NULL) return;
  const auto target = call.get<std::uint32_t>(at.target);
  const std::uint64_t bytes = at.one_element ? bytes_of(1, call.get<MPI_Datatype>(at.size)) : call.bytes(at.size);
  journal().add({kind, window->id, target, at.fetches ? 1U : 0U, bytes, target});
  window->unflushed.insert(target);
  if (has_request)
    journal().pending[*call.get<MPI_Request*>(at.window + 1)].push_back(
        {{Kind::locally_complete, window->id, 0, 0, 0, target}});
}

template <bool HasRequest>
void get_and_accumulate(Call& call) {
  const bool only_reads = call.get<MPI_Op>(10) == MPI_NO_OP;
  transfer(call, only_reads ? Kind::get : Kind::accumulate, {4, 6, 11, false, !only_reads}, HasRequest);
}

template <Kind OfKind, bool All>
void flush(Call& call) {
  if (Window* const window = run_on(call, call.get<MPI_Win>(All ? 0 : 1)))
    complete(*window, OfKind, All ? nobody : call.get<std::uint32_t>(0));
}

template <bool All>
void lock(Call& call) {
  Window* const window = run_on(call, call.get<MPI_Win>(All ? 1 : 3));
  if (window == nullptr || (!All && call.get<int>(1) == MPI_PROC_NULL)) return;
  if (!All && (call.get<int>(2) & MPI_MODE_NOCHECK) != 0) {
    window->unchecked.insert(call.get<std::uint32_t>(1));
    return;
  }
  if (!All) window->epochs[call.get<std::uint32_t>(1)] = journal().thread_switches();
  journal().add({Kind::lock, window->id, All ? nobody : call.get<std::uint32_t>(1),
                 !All && call.get<int>(0) == MPI_LOCK_EXCLUSIVE ? 1U : 0U});
}

template <bool All>
void unlock(Call& call) {
  Window* const window = run_on(call, call.get<MPI_Win>(All ? 0 : 1));
  if (window == nullptr || (!All && call.get<int>(0) == MPI_PROC_NULL)) return;
  const std::uint32_t target = All ? nobody : call.get<std::uint32_t>(0);
  complete(*window, Kind::remotely_complete, target);
  if (window->unchecked.erase(target) != 0) return;
  if (!All) add_any_overlap(*window, target);
  journal().add({Kind::unlock, window->id, target});
}

template <bool Posts>
void open_epoch(Call& call) {
  Window* const window = window_after(Posts ? call.run_in_order() : call.run(), call.get<MPI_Win>(2));
  if (window == nullptr) return;
  if (!Posts) window->epochs[nobody] = journal().thread_switches();
  journal().add({Kind::group_sync, window->id, journal().define_group(call.get<MPI_Group>(0))});
}

void end_access(Call& call) {
  const auto starts = [&] {
    const Window* const window = find_window(call.get<MPI_Win>(0));
    if (window == nullptr) return Entries();
    return Entries{detail(Detail::overlap, static_cast<std::uint64_t>(Overlap::call)),
                   {Kind::group_sync, window->id, nobody}};
  };
  Window* const window = window_after(call.run_blocking(starts), call.get<MPI_Win>(0));
  if (window == nullptr) return;
  add_any_overlap(*window, nobody);
  journal().add({Kind::group_sync, window->id, nobody});
}

template <bool Polls>
void close_epoch(Call& call) {
  if (const Window* const window = run_on(call, call.get<MPI_Win>(0), Polls ? call.get<int*>(1) : nullptr))
    journal().add({Kind::group_sync, window->id, nobody});
}

}  // namespace

FABRISIM_WRAP_COUNTED(Win_create, create<4, 5>)
FABRISIM_WRAP_COUNTED(Win_allocate, create<3, 5>)
FABRISIM_WRAP_COUNTED(Win_allocate_shared, create<3, 5>)
FABRISIM_WRAP(Win_create_dynamic, create<1, 2>)
FABRISIM_WRAP(Win_fence, fence<false>)
FABRISIM_WRAP(Win_free, fence<true>)
FABRISIM_WRAP_COUNTED(Put, [](Call& call) { transfer(call, Kind::put, {1, 3, 7}); })
FABRISIM_WRAP_COUNTED(Rput, [](Call& call) { transfer(call, Kind::put, {1, 3, 7}, true); })
FABRISIM_WRAP_COUNTED(Get, [](Call& call) { transfer(call, Kind::get, {1, 3, 7}); })
FABRISIM_WRAP_COUNTED(Rget, [](Call& call) { transfer(call, Kind::get, {1, 3, 7}, true); })
FABRISIM_WRAP_COUNTED(Accumulate, [](Call& call) { transfer(call, Kind::accumulate, {1, 3, 8}); })
FABRISIM_WRAP_COUNTED(Raccumulate, [](Call& call) { transfer(call, Kind::accumulate, {1, 3, 8}, true); })
FABRISIM_WRAP_COUNTED(Get_accumulate, get_and_accumulate<false>)
FABRISIM_WRAP_COUNTED(Rget_accumulate, get_and_accumulate<true>)
FABRISIM_WRAP(Fetch_and_op, [](Call& call) { transfer(call, Kind::accumulate, {2, 3, 6, true, true}); })
FABRISIM_WRAP(Compare_and_swap, [](Call& call) { transfer(call, Kind::accumulate, {3, 4, 6, true, true}); })
FABRISIM_WRAP(Win_flush, flush<Kind::remotely_complete, false>)
FABRISIM_WRAP(Win_flush_all, flush<Kind::remotely_complete, true>)
FABRISIM_WRAP(Win_flush_local, flush<Kind::locally_complete, false>)
FABRISIM_WRAP(Win_flush_local_all, flush<Kind::locally_complete, true>)
FABRISIM_WRAP(Win_lock, lock<false>)
FABRISIM_WRAP(Win_lock_all, lock<true>)
FABRISIM_WRAP(Win_unlock, unlock<false>)
FABRISIM_WRAP(Win_unlock_all, unlock<true>)
FABRISIM_WRAP(Win_sync, [](Call& call) { call.run_unless_repeated(); })
FABRISIM_WRAP(Win_post, open_epoch<true>)
FABRISIM_WRAP(Win_start, open_epoch<false>)
FABRISIM_WRAP(Win_complete, end_access)
FABRISIM_WRAP(Win_wait, close_epoch<false>)
FABRISIM_WRAP(Win_test, close_epoch<true>)

}  // namespace fabrisim::recorder
