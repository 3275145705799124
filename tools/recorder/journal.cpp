#include "journal.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <numeric>
#include <string>
#include <utility>

#include "../../mpi_replay/formats/recording/remarks.hpp"
#include "clock.hpp"

namespace fabrisim::recorder {
namespace {

volatile std::sig_atomic_t signalled = 0;

void listen_for_signal() {
  struct sigaction action {};
  if (sigaction(SIGUSR2, nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
    return;  // the program has its own use for it
  action.sa_handler = [](int /*signal*/) { signalled = 1; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGUSR2, &action, nullptr);
}

bool is_nccl(const std::string& path) {
  return path.find("/libnccl") != std::string::npos || path.find("/librccl") != std::string::npos;
}

/// What ends a start; `Kind::end` for an entry that starts nothing.
Kind ending_of(Kind start) {
  switch (start) {
    case Kind::isend: return Kind::isend_complete;
    case Kind::irecv_request: return Kind::irecv;
    case Kind::icollective_request: return Kind::icollective;
    case Kind::partitions_started: return Kind::partitions_complete;
    case Kind::group_sync: return Kind::group_sync;
    default: return Kind::end;
  }
}

}  // namespace

Journal& journal() {
  // Never destroyed, since a program may call MPI from its own destructors.
  static auto* const only = new Journal;
  return *only;
}

void Journal::open(std::optional<Session> session, std::uint64_t start) {
  const bool is_first = !file_.exists();
  const bool was_open = is_open();
  sessions_.push_back(session);
  // A session may have any level, which only its info tells.
  int thread_level = MPI_THREAD_MULTIPLE;
  if (!session) FABRISIM_REAL(Query_thread)(&thread_level);
  if (thread_level == MPI_THREAD_MULTIPLE) threads_may_overlap_ = true;
  if (is_first) create();
  if (!is_open()) return;
  if (!session) communicators_[MPI_COMM_WORLD] = 0;
  if (was_open) return;
  enter(session ? "MPI_Session_init" : "MPI_Init", is_first ? 0 : rank_clock().take_compute(start));
  leave(0);
  file_.flush();
}

void Journal::create() {
  const char* const folder = std::getenv("FABRISIM_RECORD");
  if (folder == nullptr) return;
  int rank = 0;
  int ranks = 0;
  MPI_Group all = world();
  FABRISIM_REAL(Group_rank)(all, &rank);
  FABRISIM_REAL(Group_size)(all, &ranks);
  FABRISIM_REAL(Group_free)(&all);
  if (!file_.create(folder + ("/" + std::to_string(rank)))) return;
  listen_for_signal();
  last_thread_ = std::this_thread::get_id();
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  define({Kind::start, journal_format, static_cast<std::uint32_t>(sysconf(_SC_NPROCESSORS_ONLN)),
          static_cast<std::uint32_t>(ranks)},
         host.data(), std::strlen(host.data()));
  std::vector<int> members(static_cast<std::size_t>(ranks));
  std::iota(members.begin(), members.end(), 0);
  define({Kind::communicator, definitions_++, static_cast<std::uint32_t>(ranks)}, members.data(),
         members.size() * sizeof(int));
  rank_clock().start();
}

void Journal::close(std::optional<Session> session) {
  const auto found = std::find(sessions_.begin(), sessions_.end(), session);
  if (found == sessions_.end()) return;
  sessions_.erase(found);
  if (!sessions_.empty() || !file_.exists()) return;
  communicators_.clear();
  write_remarks();
  add({Kind::end});
  file_.save();
}

void Journal::write_remarks() {
  if (thread_switches_ > 0) remark(threads_remark);
  if (threads().had_workers()) remark(workers_remark);
  if (rank_clock().is_cpu_time()) remark(cpu_clock_remark);
  const std::vector<std::string> libraries = loaded_libraries();
  if (std::any_of(libraries.begin(), libraries.end(), is_nccl)) remark(nccl_remark);
  const Threads::Demand demand = threads().demand();
  for (std::uint32_t core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &demand.cores)) add({Kind::core, core});
  }
  // The reader adds these up, and an earlier session may have written one.
  const auto thousandths = std::max(demand_written_, static_cast<std::uint64_t>(1000 * demand.threads));
  add({Kind::demand, 0, 0, 0, thousandths - demand_written_});
  demand_written_ = thousandths;
}

void Journal::define(Entry entry, const void* data, std::size_t bytes) {
  entry.bytes = bytes;
  add(entry);
  file_.append(data, bytes);
}

void Journal::stamp(Kind kind, std::uint64_t since_last) { add({kind, function_, 0, 0, 0, time_ += since_last}); }

void Journal::write_enter(const char* function, std::uint64_t compute_before, std::uint32_t site) {
  if (site >= functions_.size()) functions_.resize(site + 1);
  const auto [known, fresh] = functions_[site].try_emplace(function, functions_defined_);
  function_ = known->second;
  if (fresh) {
    const std::string text = function + sites.text(site);
    define({Kind::function, functions_defined_++}, text.data(), text.size());
  }
  stamp(Kind::enter, compute_before);
}

void Journal::enter(const char* function, std::uint64_t compute_before, std::uint32_t site) {
  if (polls_ && polls_->has_more) {
    write_enter(polls_->function, static_cast<std::uint64_t>(polls_->run.length_ns()));
    add(detail(Detail::polls, polls_->run.polls()));
    leave(polls_->duration);
  }
  polls_.reset();
  if (signalled != 0) {
    signalled = 0;
    add({Kind::signal});
  }
  if (std::exchange(last_thread_, std::this_thread::get_id()) != std::this_thread::get_id()) ++thread_switches_;
  write_enter(function, compute_before, site);
}

void Journal::fold_poll(const char* function, std::uint64_t compute_before, std::uint64_t duration) {
  // Polls take no time in replay, so what other threads compute meanwhile has to lie between them.
  const std::uint64_t beside = rank_clock().take_work_beside_polls();
  if (polls_ && beside > compute_before) {
    duration -= std::min(duration, beside - compute_before);
    compute_before = beside;
  }
  if (polls_ && polls_->run.extend(static_cast<std::int64_t>(compute_before))) {
    polls_->function = function;
    polls_->duration += duration;
    polls_->has_more = true;
    return;
  }
  enter(function, compute_before);
  leave(duration);
  polls_ = Polls{function};
}

Entries Journal::begin(const Entries& starts) {
  Entries endings;
  auto details = starts.begin();
  for (auto next = starts.begin(); next != starts.end(); ++next) {
    if (next->kind == Kind::detail) continue;
    Entry entry = *next;
    const Kind ending = ending_of(entry.kind);
    for (; details != next; ++details)
      ending == Kind::irecv || ending == Kind::icollective ? endings.push_back(*details) : add(*details);
    ++details;
    if (ending != Kind::end) entry.request = ++requests_;
    if (ending == Kind::irecv) ++receives_;
    add(entry);
    entry.kind = ending;
    if (ending != Kind::end) endings.push_back(entry);
  }
  return endings;
}

void Journal::end(const Entries& endings, const MPI_Status* status) {
  for (const Entry& ending : endings) {
    if (ending.kind == Kind::receive) ++receives_;
    if (status == nullptr || (ending.kind != Kind::irecv && ending.kind != Kind::receive) || ending.peer != nobody) {
      add(ending);
      continue;
    }
    int cancelled = 0;
    if (ending.kind == Kind::irecv) FABRISIM_REAL(Test_cancelled)(status, &cancelled);
    cancelled != 0 ? add({Kind::cancelled, 0, 0, 0, 0, ending.request}) : add_received(ending, *status);
  }
}

void Journal::add_received(const Entry& entry, const MPI_Status& status) {
  if (status.MPI_SOURCE == MPI_PROC_NULL) return;
  MPI_Count bytes = 0;
  FABRISIM_REAL(Get_elements_x)(&status, MPI_BYTE, &bytes);
  add({entry.kind, entry.subject, static_cast<std::uint32_t>(status.MPI_SOURCE),
       static_cast<std::uint32_t>(status.MPI_TAG), static_cast<std::uint64_t>(bytes), entry.request});
}

void Journal::begin_blocked_calls() {
  for (Blocked* const call : blocked) {
    call->begun = true;
    ++thread_switches_;
    enter(call->function, rank_clock().take_compute(call->start), call->site);
    call->entries = begin(call->entries);
    leave(0);
  }
  blocked.clear();
}

MPI_Group Journal::world() const {
  MPI_Group group{};
  if (const std::optional<Session>& session = sessions_.back()) {
    using Function = int (*)(Session, const char*, MPI_Group*);
    FABRISIM_ONCE(reinterpret_cast<Function>(require_function("PMPI_Group_from_session_pset")))
    (*session, "mpi://WORLD", &group);
  } else {
    FABRISIM_REAL(Comm_group)(MPI_COMM_WORLD, &group);
  }
  return group;
}

std::vector<int> Journal::world_ranks(MPI_Group group) const {
  int size = 0;
  FABRISIM_REAL(Group_size)(group, &size);
  std::vector<int> positions(static_cast<std::size_t>(size));
  std::iota(positions.begin(), positions.end(), 0);
  std::vector<int> ranks(positions.size());
  MPI_Group all = world();
  if (size > 0) FABRISIM_REAL(Group_translate_ranks)(group, size, positions.data(), all, ranks.data());
  FABRISIM_REAL(Group_free)(&all);
  return ranks;
}

std::optional<std::uint32_t> Journal::find(MPI_Comm handle) const {
  const auto known = communicators_.find(handle);
  return known != communicators_.end() ? std::optional(known->second) : std::nullopt;
}

std::uint32_t Journal::communicator(MPI_Comm handle) {
  const std::optional<std::uint32_t> known = find(handle);
  return known ? *known : define_communicator(handle, handle, {});
}

std::uint32_t Journal::define_communicator(MPI_Comm handle, MPI_Comm like, Lineage lineage) {
  return communicators_[handle] = define_members(like, lineage);
}

std::uint32_t Journal::define_members(MPI_Comm like, Lineage lineage) {
  const auto members = [&](auto group_of) {
    MPI_Group group{};
    group_of(like, &group);
    std::vector<int> ranks = world_ranks(group);
    FABRISIM_REAL(Group_free)(&group);
    return ranks;
  };
  int between_groups = 0;
  FABRISIM_REAL(Comm_test_inter)(like, &between_groups);
  std::vector<int> first = members(FABRISIM_REAL(Comm_group));
  std::vector<int> second = between_groups != 0 ? members(FABRISIM_REAL(Comm_remote_group)) : std::vector<int>();
  if (!second.empty() && second < first) first.swap(second);
  const Entry entry{Kind::communicator,
                    definitions_,
                    static_cast<std::uint32_t>(first.size()),
                    lineage.parent ? *lineage.parent + 1 : 0,
                    0,
                    lineage.tag};
  first.insert(first.end(), second.begin(), second.end());
  define(entry, first.data(), first.size() * sizeof(int));
  return definitions_++;
}

std::uint32_t Journal::define_group(MPI_Group group) {
  const std::vector<int> ranks = world_ranks(group);
  define({Kind::group, definitions_}, ranks.data(), ranks.size() * sizeof(int));
  return definitions_++;
}

Journal::Window& Journal::define_window(MPI_Win handle, MPI_Comm members) {
  const std::uint32_t on = define_copy(members);
  add({Kind::window, definitions_, on});
  return windows[handle] = {definitions_++, on};
}

}  // namespace fabrisim::recorder
