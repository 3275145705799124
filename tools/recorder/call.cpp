#include "call.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "clock.hpp"

namespace fabrisim::recorder {
namespace {

thread_local const char* last_recorded = nullptr;

/// Some extensions have no profiling name.
void* real_function(const char* name) {
  void* const profiled = find_function(("P" + std::string(name)).c_str());
  return profiled != nullptr ? profiled : require_function(name);
}

}  // namespace

int Wrapped::operator()(const Words& words) const {
  if (real_ == nullptr) real_ = reinterpret_cast<Function>(real_function(name()));
  return std::apply(real_.load(), words);
}

int intercept(const Wrapped& function, const Words& words, const void* caller, Handler handler) {
  if (in_library) return function(words);
  Clock& clock = rank_clock();
  const auto [result, is_skipped] = [&] {
    Call call(function, words, caller, clock.enter());
    in_library = true;
    handler(call);
    in_library = false;
    call.close_record();
    return std::pair(call.result(), call.is_skipped());
  }();
  clock.leave(!is_skipped);
  return result;
}

MPI_Status* Call::statuses(std::size_t index, int count) {
  auto* given = get<MPI_Status*>(index);
  if (given != MPI_STATUS_IGNORE) return given;
  if (count > 1) statuses_.resize(static_cast<std::size_t>(count));
  given = count > 1 ? statuses_.data() : &one_status_;
  words_[index] = reinterpret_cast<Word>(given);
  return given;
}

void Call::make_real_call() {
  result_ = function_(words_);
  end_ = rank_clock().now();
  if (!lock_) lock_ = std::unique_lock(journal().mutex);
}

bool Call::open_record(const char* name) {
  if (!journal().is_open()) return false;
  journal().begin_blocked_calls();
  journal().enter(name, rank_clock().take_compute(start_), journal().sites.find(caller_));
  last_recorded = name;
  has_open_record_ = true;
  return result_ == MPI_SUCCESS;
}

void Call::close_record() {
  if (std::exchange(has_open_record_, false)) journal().leave(rank_clock().duration(start_, end_));
}

bool Call::run(const int* flag) {
  make_real_call();
  if (flag == nullptr || *flag != 0) return open_record(function_.name());
  if (!journal().is_open()) return false;
  const std::uint64_t compute = rank_clock().take_compute(start_);
  journal().fold_poll(function_.name(), compute, rank_clock().duration(start_, end_));
  return false;
}

bool Call::run_in_order() {
  lock_ = std::unique_lock(journal().mutex);
  return run();
}

bool Call::run_blocking(const std::function<Entries()>& starts, const MPI_Status* status,
                        const std::function<void(Entry&)>& amend) {
  Journal& log = journal();
  if (!log.threads_may_overlap()) return run();
  Journal::Blocked blocked{function_.name(), start_};
  if (const std::lock_guard lock(log.mutex); log.is_open()) {
    blocked.site = log.sites.find(caller_);
    blocked.entries = starts();
    log.blocked.push_back(&blocked);
  }
  make_real_call();
  log.blocked.erase(std::remove(log.blocked.begin(), log.blocked.end(), &blocked), log.blocked.end());
  if (!blocked.begun) return open_record(function_.name());
  if (!open_record("MPI_Wait")) return false;
  if (amend) amend(blocked.entries.back());
  log.end(blocked.entries, status);
  return false;
}

bool Call::run_with_callbacks() {
  in_library = false;
  result_ = function_(words_);
  in_library = true;
  end_ = rank_clock().now();
  lock_ = std::unique_lock(journal().mutex);
  return open_record(function_.name());
}

void Call::run_unless_repeated() {
  if (last_recorded == function_.name()) {
    run_unrecorded();
  } else {
    run();
  }
}

void Call::run_unrecorded() {
  is_skipped_ = true;
  result_ = function_(words_);
}

}  // namespace fabrisim::recorder
