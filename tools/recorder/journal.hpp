#pragma once

#include <mpi.h>

#include <algorithm>
#include <cstdio>
#include <deque>
#include <mutex>
#include <set>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <vector>

#include "entry.hpp"

namespace fabrisim::recorder {

using Kind = Entry::Kind;
using Entries = std::vector<Entry>;

/// One rank's file, and what it must remember of MPI's handles. Use it under `mutex`.
class Journal {
 public:
  struct Window {
    std::uint32_t id = 0;
    std::set<std::uint32_t> unflushed{};
    /// Targets whose lock was only asserted, and so takes no messages.
    std::set<std::uint32_t> unchecked{};
  };

  /// A call that some thread waits in.
  struct Blocked {
    const char* function;
    std::uint64_t start;
    /// Its requests' starts or, once they are begun, their endings.
    Entries entries{};
    bool begun = false;
  };

  void open();
  void close();
  [[nodiscard]] bool is_open() const { return file_ != nullptr; }
  [[nodiscard]] std::uint64_t now() const;

  void add(const Entry& entry);
  void enter(const char* function, std::uint64_t time);
  void leave(std::uint64_t time);
  /// A run of failed polls is written as two calls: the first, and the rest as long as they were together.
  /// `between` is the program's own time since the last one.
  void fold_poll(const char* function, std::uint64_t start, std::uint64_t end, std::uint64_t between);
  /// What lies between two readings of the clock, less the time to read it.
  [[nodiscard]] std::uint64_t elapsed(std::uint64_t from, std::uint64_t to) const {
    return std::max(to, from + clock_cost_) - from - clock_cost_;
  }

  std::uint32_t communicator(MPI_Comm handle);
  /// `like` has the same members, and unlike the result of MPI_Comm_idup can be asked for them already.
  void define_communicator(MPI_Comm handle, MPI_Comm like);
  void forget(MPI_Comm handle) { communicators_.erase(handle); }
  std::uint32_t define_group(MPI_Group group);
  Window& define_window(MPI_Win handle, MPI_Comm members);

  /// Writes the starts of requests. Returns what is to be written when they end, with any details among `starts`.
  Entries begin(const Entries& starts);
  /// The status describes a receive whose sender was `nobody`.
  void end(const Entries& endings, const MPI_Status* status);
  void add_received(const Entry& entry, const MPI_Status& status);
  /// Replay plays a rank's calls in one order, so none may wait ahead of a call that had begun by then.
  void begin_blocked_calls();
  [[nodiscard]] bool threads_may_overlap() const { return threads_may_overlap_; }

  std::mutex mutex;
  std::vector<Blocked*> blocked;
  /// What to write when each completes, oldest first: a library may give one handle to all sends that end at once.
  std::unordered_map<MPI_Request, std::deque<Entries>> pending;
  /// What each start of a persistent request does.
  std::unordered_map<MPI_Request, std::pair<Entry, Mode>> persistent;
  std::unordered_map<MPI_Message, Entries> probed;
  std::unordered_map<MPI_Win, Window> windows;

 private:
  void define(Entry entry, const void* data, std::size_t bytes);
  void remark(std::string_view text) { define({Kind::remark}, text.data(), text.size()); }
  void stamp(Kind kind, std::uint64_t time);

  std::FILE* file_ = nullptr;
  bool by_cpu_time_ = false;
  std::uint64_t latest_ = 0;
  std::uint32_t function_ = 0;
  std::uint64_t clock_cost_ = 0;
  const char* poll_ = nullptr;
  std::uint64_t polling_ = 0;
  std::uint64_t polled_until_ = 0;
  std::uint64_t requests_ = 0;
  std::uint32_t definitions_ = 0;
  std::thread::id first_thread_;
  bool has_threads_ = false;
  bool threads_may_overlap_ = false;
  std::unordered_map<const char*, std::uint32_t> functions_;
  std::unordered_map<MPI_Comm, std::uint32_t> communicators_;
};

Journal& journal();

}  // namespace fabrisim::recorder
