#include "journal.hpp"

#include <link.h>
#include <pthread.h>
#include <stdio_ext.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <numeric>
#include <string>
#include <utility>

namespace fabrisim::recorder {
namespace {

std::vector<int> world_ranks(MPI_Group group) {
  int size = 0;
  PMPI_Group_size(group, &size);
  std::vector<int> positions(static_cast<std::size_t>(size));
  std::iota(positions.begin(), positions.end(), 0);
  std::vector<int> ranks(positions.size());
  MPI_Group world = MPI_GROUP_NULL;
  PMPI_Comm_group(MPI_COMM_WORLD, &world);
  if (size > 0) PMPI_Group_translate_ranks(group, size, positions.data(), world, ranks.data());
  PMPI_Group_free(&world);
  return ranks;
}

std::vector<int> members_of(MPI_Comm communicator, decltype(&PMPI_Comm_group) group_of) {
  MPI_Group group = MPI_GROUP_NULL;
  group_of(communicator, &group);
  std::vector<int> ranks = world_ranks(group);
  PMPI_Group_free(&group);
  return ranks;
}

volatile std::sig_atomic_t signalled = 0;

void listen_for_signal() {
  struct sigaction action {};
  if (sigaction(SIGUSR2, nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
    return;  // the program has its own use for it
  action.sa_handler = [](int /*signal*/) { signalled = 1; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGUSR2, &action, nullptr);
}

bool has_loaded_nccl() {
  const auto is_nccl = [](dl_phdr_info* library, std::size_t /*size*/, void* /*data*/) {
    return static_cast<int>(std::strstr(library->dlpi_name, "/libnccl") != nullptr ||
                            std::strstr(library->dlpi_name, "/librccl") != nullptr);
  };
  return dl_iterate_phdr(is_nccl, nullptr) != 0;
}

}  // namespace

Journal& journal() {
  // Never destroyed, since a program may call MPI from its own destructors.
  static auto* const only = new Journal;
  return *only;
}

void Journal::open() {
  const char* const folder = std::getenv("FABRISIM_RECORD");
  if (folder == nullptr) return;
  int rank = 0;
  int ranks = 0;
  PMPI_Comm_rank(MPI_COMM_WORLD, &rank);
  PMPI_Comm_size(MPI_COMM_WORLD, &ranks);
  const std::string path = folder + ("/" + std::to_string(rank));
  file_ = std::fopen(path.c_str(), "wbxe");
  if (file_ == nullptr) {
    std::perror(("fabrisim: not recording " + path).c_str());
    return;
  }
  by_cpu_time_ = std::getenv("FABRISIM_CPU_CLOCK") != nullptr;
  // A forked child would write our buffer a second time as it exits.
  pthread_atfork(nullptr, nullptr, [] {
    if (journal().is_open()) __fpurge(std::exchange(journal().file_, nullptr));
  });
  std::array<std::uint64_t, 101> readings{};
  for (std::uint64_t& reading : readings) {
    const std::uint64_t before = now();
    reading = now() - before;
  }
  std::sort(readings.begin(), readings.end());
  clock_cost_ = readings[readings.size() / 2];
  listen_for_signal();
  int thread_level = MPI_THREAD_SINGLE;
  PMPI_Query_thread(&thread_level);
  threads_may_overlap_ = thread_level == MPI_THREAD_MULTIPLE;
  first_thread_ = std::this_thread::get_id();
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  define({Kind::start, 0, static_cast<std::uint32_t>(sysconf(_SC_NPROCESSORS_ONLN)), static_cast<std::uint32_t>(ranks)},
         host.data(), std::strlen(host.data()));
  communicator(MPI_COMM_WORLD);
  static_cast<void>(std::fflush(file_));
}

void Journal::close() {
  if (!is_open()) return;
  if (has_threads_) remark("fabrisim: several threads");
  if (by_cpu_time_) remark("fabrisim: CPU clock");
  if (has_loaded_nccl()) remark("fabrisim: NCCL");
  // Without its end, a journal that could not be written whole counts as cut short.
  if (std::fflush(file_) == 0 && std::ferror(file_) == 0) add({Kind::end});
  static_cast<void>(std::fclose(std::exchange(file_, nullptr)));
}

std::uint64_t Journal::now() const {
  timespec time{};
  clock_gettime(by_cpu_time_ ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC, &time);
  const auto nanoseconds = static_cast<std::uint64_t>(time.tv_sec * 1'000'000'000 + time.tv_nsec);
  if (!by_cpu_time_) return nanoseconds;
  // The sum over the threads that call MPI, since replay gives them one core.
  static std::atomic<std::uint64_t> total = 0;
  thread_local std::uint64_t counted = 0;
  return total += nanoseconds - std::exchange(counted, nanoseconds);
}

void Journal::add(const Entry& entry) { static_cast<void>(std::fwrite(&entry, sizeof entry, 1, file_)); }

void Journal::define(Entry entry, const void* data, std::size_t bytes) {
  entry.bytes = bytes;
  add(entry);
  static_cast<void>(std::fwrite(data, 1, bytes, file_));
}

void Journal::stamp(Kind kind, std::uint64_t time) {
  latest_ = std::max(latest_, time);
  add({kind, function_, 0, 0, 0, latest_});
}

void Journal::enter(const char* function, std::uint64_t time) {
  if (const char* const poll = std::exchange(poll_, nullptr); polling_ > 0) {
    enter(poll, polled_until_ - std::min(polled_until_, std::exchange(polling_, 0)));
    leave(polled_until_);
  }
  if (signalled != 0) {
    signalled = 0;
    add({Kind::signal});
  }
  has_threads_ = has_threads_ || std::this_thread::get_id() != first_thread_;
  const auto [known, fresh] = functions_.try_emplace(function, static_cast<std::uint32_t>(functions_.size()));
  function_ = known->second;
  if (fresh) define({Kind::function, function_}, function, std::strlen(function));
  stamp(Kind::enter, time);
}

void Journal::leave(std::uint64_t time) { stamp(Kind::leave, time); }

void Journal::fold_poll(const char* function, std::uint64_t start, std::uint64_t end, std::uint64_t between) {
  if (poll_ == nullptr) {
    enter(function, start);
    leave(end);
  } else {
    polling_ += std::max(end, polled_until_ + between) - polled_until_ - between;
  }
  poll_ = function;
  polled_until_ = std::max(polled_until_, end);
}

Entries Journal::begin(const Entries& starts) {
  Entries endings = starts;
  for (Entry& entry : endings) {
    if (entry.kind == Kind::detail) continue;
    entry.request = ++requests_;
    add(entry);
    if (entry.kind == Kind::isend) entry.kind = Kind::isend_complete;
    if (entry.kind == Kind::irecv_request) entry.kind = Kind::irecv;
    if (entry.kind == Kind::icollective_request) entry.kind = Kind::icollective;
  }
  return endings;
}

void Journal::end(const Entries& endings, const MPI_Status* status) {
  for (const Entry& ending : endings) {
    if (status == nullptr || ending.kind != Kind::irecv || ending.peer != nobody) {
      add(ending);
      continue;
    }
    int cancelled = 0;
    PMPI_Test_cancelled(status, &cancelled);
    cancelled != 0 ? add({Kind::cancelled, 0, 0, 0, 0, ending.request}) : add_received(ending, *status);
  }
}

void Journal::add_received(const Entry& entry, const MPI_Status& status) {
  if (status.MPI_SOURCE == MPI_PROC_NULL) return;
  MPI_Count bytes = 0;
  PMPI_Get_elements_x(&status, MPI_BYTE, &bytes);
  add({entry.kind, entry.subject, static_cast<std::uint32_t>(status.MPI_SOURCE),
       static_cast<std::uint32_t>(status.MPI_TAG), static_cast<std::uint64_t>(bytes), entry.request});
}

void Journal::begin_blocked_calls() {
  for (Blocked* const call : blocked) {
    has_threads_ = call->begun = true;
    enter(call->function, call->start);
    call->entries = begin(call->entries);
    leave(call->start);
  }
  blocked.clear();
}

std::uint32_t Journal::communicator(MPI_Comm handle) {
  if (communicators_.count(handle) == 0) define_communicator(handle, handle);
  return communicators_[handle];
}

void Journal::define_communicator(MPI_Comm handle, MPI_Comm like) {
  int between_groups = 0;
  PMPI_Comm_test_inter(like, &between_groups);
  std::vector<int> first = members_of(like, PMPI_Comm_group);
  std::vector<int> second = between_groups != 0 ? members_of(like, PMPI_Comm_remote_group) : std::vector<int>();
  if (!second.empty() && second < first) first.swap(second);
  const Entry entry{Kind::communicator, communicators_[handle] = definitions_++,
                    static_cast<std::uint32_t>(first.size())};
  first.insert(first.end(), second.begin(), second.end());
  define(entry, first.data(), first.size() * sizeof(int));
}

std::uint32_t Journal::define_group(MPI_Group group) {
  const std::vector<int> ranks = world_ranks(group);
  define({Kind::group, definitions_}, ranks.data(), ranks.size() * sizeof(int));
  return definitions_++;
}

Journal::Window& Journal::define_window(MPI_Win handle, MPI_Comm members) {
  const std::uint32_t on = communicator(members);
  add({Kind::window, definitions_, on});
  return windows[handle] = {definitions_++};
}

}  // namespace fabrisim::recorder
