#include <dlfcn.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <tuple>

#include "call.hpp"

namespace fabrisim::recorder {

namespace {

// What the library calls for itself is not the program's.
thread_local bool inside = false;
// A loop that only polls spends most of its time in the recorder, which must not pass for the program's computing.
// So after a failed poll, the clock is read as we leave and as we are entered again.
thread_local std::uint64_t left_poll = 0;
thread_local std::uint64_t entered_again = 0;
thread_local const char* last_recorded = nullptr;

}  // namespace

Function real_function(const char* name) {
  void* const found = dlsym(RTLD_NEXT, name);
  if (found == nullptr) {
    static_cast<void>(std::fprintf(stderr, "fabrisim: the program's MPI has no %s\n", name));
    std::abort();
  }
  return reinterpret_cast<Function>(found);
}

int intercept(const char* name, Function real, const Words& words, Handler handler) {
  if (inside) return Call(name, real, words).pass_on();
  if (left_poll != 0) entered_again = journal().now();
  const auto [result, found_nothing, is_skipped] = [&] {
    Call call(name, real, words);
    inside = true;
    handler(call);
    inside = false;
    return std::tuple(call.finish(), call.found_nothing(), call.is_skipped());
  }();
  if (!is_skipped) left_poll = found_nothing ? journal().now() : 0;
  return result;
}

std::uint64_t bytes_of(int count, MPI_Datatype type) {
  MPI_Count size = 0;
  if (count > 0) PMPI_Type_size_x(type, &size);
  return static_cast<std::uint64_t>(size * count);
}

std::uint64_t Call::bytes(std::size_t index) const { return bytes_of(get<int>(index), get<MPI_Datatype>(index + 1)); }

MPI_Status* Call::statuses(std::size_t index, int count) {
  auto* given = get<MPI_Status*>(index);
  if (given != MPI_STATUS_IGNORE) return given;
  if (count > 1) statuses_.resize(static_cast<std::size_t>(count));
  given = count > 1 ? statuses_.data() : &one_status_;
  words_[index] = reinterpret_cast<Word>(given);
  return given;
}

int Call::pass_on() const { return std::apply(real_, words_); }

std::uint64_t Call::make_real_call() {
  const std::uint64_t start = left_poll != 0 ? entered_again : journal().now();
  result_ = pass_on();
  end_ = journal().now();
  if (!lock_) lock_ = std::unique_lock(journal().mutex);
  return start;
}

bool Call::open_record(const char* name, std::uint64_t start) {
  if (!journal().is_open()) return false;
  journal().begin_blocked_calls();
  journal().enter(name, start);
  last_recorded = name;
  entered_ = true;
  return result_ == MPI_SUCCESS;
}

bool Call::run(const int* flag) {
  const std::uint64_t start = make_real_call();
  if (flag == nullptr || *flag != 0) return open_record(name_, start);
  found_nothing_ = journal().is_open();
  if (found_nothing_)
    journal().fold_poll(name_, start, end_, left_poll == 0 ? 0 : journal().elapsed(left_poll, entered_again));
  return false;
}

bool Call::run_in_order() {
  lock_ = std::unique_lock(journal().mutex);
  return run();
}

bool Call::run_blocking(const std::function<Entries()>& starts, const MPI_Status* status) {
  Journal& log = journal();
  if (!log.threads_may_overlap()) return run();
  Journal::Blocked blocked{name_, log.now()};
  {
    const std::lock_guard lock(log.mutex);
    blocked.entries = starts();
    log.blocked.push_back(&blocked);
  }
  const std::uint64_t start = make_real_call();
  log.blocked.erase(std::remove(log.blocked.begin(), log.blocked.end(), &blocked), log.blocked.end());
  if (!blocked.begun) return open_record(name_, start);
  if (open_record("MPI_Wait", start)) log.end(blocked.entries, status);
  return false;
}

bool Call::run_with_callbacks() {
  inside = false;
  const bool more = run();
  inside = true;
  return more;
}

void Call::run_unless_repeated() {
  is_skipped_ = last_recorded == name_;
  if (is_skipped_) {
    result_ = pass_on();
  } else {
    run();
  }
}

int Call::finish() const {
  if (entered_ && journal().is_open()) journal().leave(end_);
  return result_;
}

namespace {

/// With the other family's handles, the recorder would crash the program.
void require_own_family() {
  std::array<char, 16384> version{};
  int length = 0;
  PMPI_Get_library_version(version.data(), &length);
  const char* const other_family = std::is_pointer_v<MPI_Comm> ? "MPICH" : "Open MPI";
  if (std::strstr(version.data(), other_family) == nullptr) return;
  static_cast<void>(std::fprintf(
      stderr,
      "fabrisim: this recorder is for another MPI than the program's (%.40s); use its own launcher or --recorder\n",
      version.data()));
  std::_Exit(2);
}

void initialise(Call& call) {
  require_own_family();
  call.run();
  Journal& log = journal();
  log.open();
  if (!log.is_open()) return;
  log.enter("MPI_Init", log.now());
  log.leave(log.now());
}

void finalise(Call& call) {
  call.run_with_callbacks();
  if (journal().is_open()) journal().leave(journal().now());
  journal().close();
}

void control(Call& call) {
  const int level = call.get<int>(0);
  if (call.run() && (level == 0 || level == 1)) journal().add({Kind::mark, 0, 0, static_cast<std::uint32_t>(level)});
}

/// Replay knows from the name whether the call is harmless, or must be reported.
void name_only(Call& call) { call.run(); }

}  // namespace

FABRISIM_WRAP(Init, initialise)
FABRISIM_WRAP(Init_thread, initialise)
FABRISIM_WRAP(Finalize, finalise)
FABRISIM_WRAP(Pcontrol, control)

FABRISIM_WRAP(Buffer_detach, name_only)
FABRISIM_WRAP(Comm_spawn, name_only)
FABRISIM_WRAP(Comm_spawn_multiple, name_only)
FABRISIM_WRAP(Comm_accept, name_only)
FABRISIM_WRAP(Comm_connect, name_only)
FABRISIM_WRAP(Comm_join, name_only)

}  // namespace fabrisim::recorder
