#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <string_view>
#include <thread>
#include <unordered_map>
#include <vector>

#include "../../mpi_replay/formats/recording/entry.hpp"
#include "../../mpi_replay/prepared/poll_run.hpp"
#include "journal_file.hpp"
#include "library.hpp"

namespace fabrisim::recorder {

using Entries = std::vector<Entry>;

/// One rank's file, and what it must remember of MPI's handles. Use it under `mutex`.
class Journal {
 public:
  struct Window {
    std::uint32_t id = 0;
    std::uint32_t communicator = 0;
    std::set<std::uint32_t> unflushed{};
    /// Targets whose lock was only asserted, and so takes no messages.
    std::set<std::uint32_t> unchecked{};
    /// `thread_switches` when each target was locked, or under `nobody` at MPI_Win_start.
    std::map<std::uint32_t, std::uint64_t> epochs{};
  };

  /// A call that some thread waits in.
  struct Blocked {
    const char* function;
    std::uint64_t start;
    /// Its requests' starts or, once they are begun, their endings.
    Entries entries{};
    bool begun = false;
  };

  /// What tells a communicator from others with the same members.
  struct Lineage {
    std::optional<std::uint32_t> parent;
    std::uint64_t tag;
  };

  /// After MPI_Session_init, or with no session after MPI_Init, which began at `start`.
  void open(std::optional<Session> session, std::uint64_t start);
  void close(std::optional<Session> session);
  [[nodiscard]] bool is_open() const { return file_.exists() && !sessions_.empty(); }

  void add(const Entry& entry) { file_.append(&entry, sizeof entry); }
  void add(const Entries& entries) { file_.append(entries.data(), entries.size() * sizeof(Entry)); }
  void enter(const char* function, std::uint64_t compute_before);
  void leave(std::uint64_t duration) { stamp(Kind::leave, duration); }
  /// A run of failed polls is written as two calls: the first, and the rest as long as they were together.
  void fold_poll(const char* function, std::uint64_t compute_before, std::uint64_t duration);

  [[nodiscard]] std::optional<std::uint32_t> find(MPI_Comm handle) const;
  /// Defines it if it is new.
  std::uint32_t communicator(MPI_Comm handle);
  /// `like` has the same members, and unlike the result of MPI_Comm_idup can be asked for them already.
  std::uint32_t define_communicator(MPI_Comm handle, MPI_Comm like, Lineage lineage);
  /// For collectives that keep no order with their communicator's others: a window's, and persistent ones.
  std::uint32_t define_copy(MPI_Comm original) { return define_members(original, {communicator(original), 0}); }
  void forget(MPI_Comm handle) { communicators_.erase(handle); }
  std::uint32_t define_group(MPI_Group group);
  Window& define_window(MPI_Win handle, MPI_Comm members);

  /// Writes the starts of requests, and returns what is to be written when they end. Details go where replay reads
  /// them: with the end of a receive or a collective, and otherwise with the start.
  Entries begin(const Entries& starts);
  void begin(MPI_Request handle, const Entries& starts) { pending[handle].push_back(begin(starts)); }
  /// The status describes a receive whose sender was `nobody`.
  void end(const Entries& endings, const MPI_Status* status);
  /// Replay plays a rank's calls in one order, so none may wait ahead of a call that had begun by then.
  void begin_blocked_calls();
  [[nodiscard]] bool threads_may_overlap() const { return threads_may_overlap_; }
  /// How often a record came from another thread than the one before.
  [[nodiscard]] std::uint64_t thread_switches() const { return thread_switches_; }
  /// Needs no lock.
  [[nodiscard]] std::uint64_t receives() const { return receives_; }

  std::mutex mutex;
  std::vector<Blocked*> blocked;
  /// What to write when each completes, oldest first: a library may give one handle to all sends that end at once.
  std::unordered_map<MPI_Request, std::deque<Entries>> pending;
  /// What each start of a persistent request does.
  std::unordered_map<MPI_Request, Entries> persistent;
  std::unordered_map<MPI_Message, std::pair<MPI_Comm, Entries>> probed;
  std::unordered_map<MPI_Win, Window> windows;
  std::uint32_t partitioned_requests = 0;

 private:
  struct Polls {
    const char* function;
    PollRun run{};
    std::uint64_t duration = 0;
    bool has_more = false;
  };

  void create();
  void write_remarks();
  [[nodiscard]] MPI_Group world() const;
  [[nodiscard]] std::vector<int> world_ranks(MPI_Group group) const;
  std::uint32_t define_members(MPI_Comm like, Lineage lineage);
  void define(Entry entry, const void* data, std::size_t bytes);
  void remark(std::string_view text) { define({Kind::remark}, text.data(), text.size()); }
  void stamp(Kind kind, std::uint64_t since_last);
  void write_enter(const char* function, std::uint64_t compute_before);
  void add_received(const Entry& entry, const MPI_Status& status);

  JournalFile file_;
  std::vector<std::optional<Session>> sessions_;
  std::uint64_t time_ = 0;
  std::uint32_t function_ = 0;
  std::optional<Polls> polls_;
  std::uint64_t requests_ = 0;
  std::atomic<std::uint64_t> receives_ = 0;
  std::uint32_t definitions_ = 0;
  std::uint64_t demand_written_ = 0;
  std::thread::id last_thread_;
  std::uint64_t thread_switches_ = 0;
  std::atomic<bool> threads_may_overlap_ = false;
  std::unordered_map<const char*, std::uint32_t> functions_;
  std::unordered_map<MPI_Comm, std::uint32_t> communicators_;
};

Journal& journal();

}  // namespace fabrisim::recorder
