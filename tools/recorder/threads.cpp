#include "threads.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <memory>
#include <string>
#include <utility>

#include "library.hpp"

namespace fabrisim::recorder {
namespace {

thread_local Threads::Thread* this_thread = nullptr;

Threads*& registry() {
  static Threads* only = [] {
    // A forked child has none of the other threads, one of which may have held the lock.
    pthread_atfork(nullptr, nullptr, [] {
      // NOLINTBEGIN(clang-analyzer-cplusplus.NewDeleteLeaks): it lives as long as the process
      registry() = new Threads;
      this_thread = nullptr;
      // NOLINTEND(clang-analyzer-cplusplus.NewDeleteLeaks)
    });
    return new Threads;
  }();
  return only;
}

/// Its destructor runs as a thread ends, but not in `exit`, whose handlers may still call MPI.
pthread_key_t ending_key() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    pthread_key_create(&made, [](void* /*thread*/) {
      if (this_thread != nullptr) threads().remove(*std::exchange(this_thread, nullptr));
    });
    return made;
  }();
  return key;
}

/// The time that it ran, or waited for a core.
std::uint64_t runnable_time(const Threads::Thread& thread) {
  const std::uint64_t ran = read_clock(thread.clock);
  constexpr std::uint64_t worth_a_file = 1'000'000;
  std::uint64_t at_last_tick = 0;
  std::uint64_t waited = 0;
  if (ran > worth_a_file)
    std::ifstream("/proc/self/task/" + std::to_string(thread.id) + "/schedstat") >> at_last_tick >> waited;
  return ran + waited;
}

using Routine = void* (*)(void*);

bool openmp_sleeps_when_idle() {
  const char* const policy = std::getenv("OMP_WAIT_POLICY");
  return policy != nullptr && strcasecmp(policy, "passive") == 0 && std::getenv("GOMP_SPINCOUNT") == nullptr &&
         std::getenv("KMP_BLOCKTIME") == nullptr;
}

bool belongs_to_pool(Routine routine) {
  Dl_info where{};
  if (dladdr(reinterpret_cast<void*>(routine), &where) == 0) return false;
  const auto is_in = [&](std::initializer_list<const char*> names) {
    return std::any_of(names.begin(), names.end(),
                       [&](const char* name) { return std::strstr(where.dli_fname, name) != nullptr; });
  };
  if (is_in({"/libgomp", "/libomp", "/libiomp"})) return !openmp_sleeps_when_idle();
  return is_in({"/libnvomp", "/libcraymp", "/libxlsmp", "/libfjomp", "/libtbb", "openblas", "/libblis", "/libcuda",
                "/libhsa", "/libamdhip"});
}

struct Launch {
  Routine routine;
  void* argument;
  /// Null for one of the library's.
  Threads::Thread* thread;
};

void* launch(void* given) {
  const Launch what = *std::unique_ptr<Launch>(static_cast<Launch*>(given));
  in_library = what.thread == nullptr;
  if (!in_library) threads().attach(*what.thread);
  return what.routine(what.argument);
}

}  // namespace

Threads& threads() { return *registry(); }

std::uint64_t read_clock(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<std::uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec);
}

Threads::Thread& Threads::current() {
  if (this_thread == nullptr) {
    std::unique_lock lock(mutex_);
    Thread& thread = all_.emplace_back();
    lock.unlock();
    attach(thread);
  }
  return *this_thread;
}

Threads::Thread& Threads::add_child(bool in_pool) {
  const Thread& parent = current();
  const std::lock_guard lock(mutex_);
  Thread& child = all_.emplace_back();
  child.in_pool = in_pool;
  if (by_cpu_time_) child.ahead = work_until(parent, read_clock(parent.clock));
  if (in_pool) has_pools_ = true;
  return child;
}

void Threads::attach(Thread& thread) {
  this_thread = &thread;
  pthread_setspecific(ending_key(), &thread);
  const std::lock_guard lock(mutex_);
  pthread_getcpuclockid(pthread_self(), &thread.clock);
  thread.id = static_cast<pid_t>(syscall(SYS_gettid));
}

void Threads::remove(Thread& thread) {
  const std::lock_guard lock(mutex_);
  if (thread.id != 0 && started_ != 0) {
    if (by_cpu_time_ || !thread.in_pool)
      busiest_ended_ = std::max(busiest_ended_, work_until(thread, read_clock(thread.clock)));
    if (!by_cpu_time_) add_demand(thread, of_ended_);
  }
  all_.remove_if([&](const Thread& other) { return &other == &thread; });
}

void Threads::catch_up() {
  Thread& thread = current();
  const std::lock_guard lock(mutex_);
  if (!by_cpu_time_) return;
  const std::uint64_t own = work_until(thread, read_clock(thread.clock));
  had_workers_ = had_workers_ || busiest_ended_ > own;
  thread.ahead += std::max(own, busiest_ended_) - own;
}

void Threads::arrive_at(const void* barrier) {
  Thread& thread = current();
  const std::lock_guard lock(mutex_);
  if (by_cpu_time_) thread.barrier = barrier;
}

void Threads::pass_barrier() {
  const Thread& thread = current();
  const std::lock_guard lock(mutex_);
  // The first to pass speaks for all, since it may come back before another has run again.
  const void* const barrier = thread.barrier;
  if (barrier == nullptr) return;
  std::uint64_t latest = 0;
  for (Thread& other : all_) {
    if (other.barrier != barrier) continue;
    const std::uint64_t reading = read_clock(other.clock);
    latest = std::max(latest, work_until(other, reading));
    other.counted = reading;
  }
  for (Thread& other : all_) {
    if (other.barrier != barrier) continue;
    other.ahead = latest;
    other.barrier = nullptr;
  }
  had_workers_ = true;
}

void Threads::start(bool by_cpu_time) {
  const std::lock_guard lock(mutex_);
  by_cpu_time_ = by_cpu_time;
  started_ = read_clock(CLOCK_MONOTONIC);
  for (Thread& thread : all_) {
    if (thread.id == 0) continue;
    thread.counted = read_clock(thread.clock);
    thread.runnable_before = runnable_time(thread);
  }
}

std::uint64_t Threads::work_until(const Thread& thread, std::uint64_t reading) {
  const std::uint64_t from = thread.counted;
  return thread.ahead + std::max(reading, from) - from;
}

void Threads::pause_pools(std::uint64_t reading_cost) {
  if (!has_pools_) return;
  const std::lock_guard lock(mutex_);
  // They spin on while we read each one's clock, and our own three times.
  const std::uint64_t ours = reading_cost * (all_.size() + 2);
  for (Thread& thread : all_) {
    if (thread.in_pool && thread.id != 0 && !thread.in_call)
      thread.entered = std::max(read_clock(thread.clock), ours) - ours;
  }
}

void Threads::resume_pools() {
  if (!has_pools_) return;
  const std::lock_guard lock(mutex_);
  for (Thread& thread : all_) {
    if (thread.in_pool && thread.id != 0 && !thread.in_call) thread.counted = read_clock(thread.clock);
  }
}

std::uint64_t Threads::take_work() {
  const std::lock_guard lock(mutex_);
  std::uint64_t of_workers = std::exchange(busiest_ended_, 0);
  std::uint64_t of_callers = 0;
  for (Thread& thread : all_) {
    const bool in_call = thread.in_call;
    const bool is_paused = in_call || thread.in_pool;
    if (thread.id != 0 && (by_cpu_time_ || !is_paused)) {
      const std::uint64_t reading = is_paused ? thread.entered.load() : read_clock(thread.clock);
      std::uint64_t& busiest = in_call ? of_callers : of_workers;
      busiest = std::max(busiest, work_until(thread, reading));
      if (reading > thread.counted) thread.counted = reading;
    }
    thread.ahead = 0;
  }
  had_workers_ = had_workers_ || (by_cpu_time_ && of_workers > of_callers / 10);
  return std::max(of_workers, of_callers);
}

void Threads::add_demand(const Thread& thread, Demand& total) {
  total.threads +=
      static_cast<double>(std::max(runnable_time(thread), thread.runnable_before) - thread.runnable_before);
  cpu_set_t cores{};
  if (sched_getaffinity(thread.id, sizeof cores, &cores) == 0) CPU_OR(&total.cores, &total.cores, &cores);
}

Threads::Demand Threads::demand() {
  const std::lock_guard lock(mutex_);
  Demand total = of_ended_;
  for (const Thread& thread : all_) {
    if (thread.id != 0) add_demand(thread, total);
  }
  total.threads /= static_cast<double>(read_clock(CLOCK_MONOTONIC) - started_ + 1);
  return total;
}

extern "C" {
__attribute__((visibility("default"))) int wrap_create(pthread_t*, const pthread_attr_t*, Routine,
                                                       void*) asm("pthread_create");
__attribute__((visibility("default"))) int wrap_join(pthread_t, void**) asm("pthread_join");
__attribute__((visibility("default"))) int wrap_barrier(pthread_barrier_t*) asm("pthread_barrier_wait");

int wrap_create(pthread_t* made, const pthread_attr_t* attributes, Routine routine, void* argument) {
  static const auto real = reinterpret_cast<decltype(&wrap_create)>(require_function("pthread_create"));
  auto* const what =
      new Launch{routine, argument, in_library ? nullptr : &threads().add_child(belongs_to_pool(routine))};
  const int error = real(made, attributes, launch, what);
  if (error == 0) return 0;
  if (what->thread != nullptr) threads().remove(*what->thread);
  delete what;
  return error;
}

int wrap_barrier(pthread_barrier_t* barrier) {
  static const auto real = reinterpret_cast<decltype(&wrap_barrier)>(require_function("pthread_barrier_wait"));
  if (in_library) return real(barrier);
  threads().arrive_at(barrier);
  const int outcome = real(barrier);
  threads().pass_barrier();
  return outcome;
}

int wrap_join(pthread_t thread, void** result) {
  static const auto real = reinterpret_cast<decltype(&wrap_join)>(require_function("pthread_join"));
  const int error = real(thread, result);
  if (error == 0 && !in_library) threads().catch_up();
  return error;
}
}

}  // namespace fabrisim::recorder
