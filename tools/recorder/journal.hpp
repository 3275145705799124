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
#include "../../mpi_replay/trace/poll_run.hpp"
#include "call_sites.hpp"
#include "journal_file.hpp"
#include "library.hpp"

namespace fabrisim::recorder {

using Entries = std::vector<Entry>;

/// Writes this rank's journal (see entry.hpp), and tracks the requests, communicators and windows behind MPI's handles.
/// Hold `mutex` while using it.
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

  /// A blocking call that some thread is in. If another thread writes a record meanwhile, it is rewritten as requests
  /// and a later wait.
  struct Blocked {
    const char* function;
    std::uint64_t start;
    /// The entries that start its requests or, once `begun`, those that complete them.
    Entries entries{};
    bool begun = false;
    std::uint32_t site = CallSites::unknown;
  };

  /// What tells a communicator from others with the same members.
  struct Lineage {
    std::optional<std::uint32_t> parent;
    std::uint64_t tag;
  };

  /// Call it after MPI_Session_init, or with no session after MPI_Init. `start` is when that call began.
  void open(std::optional<Session> session, std::uint64_t start);
  void close(std::optional<Session> session);
  [[nodiscard]] bool is_open() const { return file_.exists() && !sessions_.empty(); }

  void add(const Entry& entry) { file_.append(&entry, sizeof entry); }
  void add(const Entries& entries) { file_.append(entries.data(), entries.size() * sizeof(Entry)); }
  void enter(const char* function, std::uint64_t compute_before, std::uint32_t site = CallSites::unknown);
  void leave(std::uint64_t duration) { stamp(Kind::leave, duration); }
  /// A run of failed polls is written as two calls: the first, and the rest as long as they were together.
  void fold_poll(const char* function, std::uint64_t compute_before, std::uint64_t duration);

  [[nodiscard]] std::optional<std::uint32_t> find(MPI_Comm handle) const;
  /// The journal's id of a communicator, which is defined first if it is new.
  std::uint32_t communicator(MPI_Comm handle);
  /// `like` has the same members, and unlike the result of MPI_Comm_idup can be asked for them already.
  std::uint32_t define_communicator(MPI_Comm handle, MPI_Comm like, Lineage lineage);
  /// Defines a duplicate, for collectives that keep no order with their communicator's others: a window's, and
  /// persistent ones.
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
  /// Writes the starts of the calls in `blocked`. Replay runs a rank's calls in one order, so no call may wait ahead of
  /// one that had begun by then.
  void begin_blocked_calls();
  [[nodiscard]] bool threads_may_overlap() const { return threads_may_overlap_; }
  /// How often a record came from another thread than the one before.
  [[nodiscard]] std::uint64_t thread_switches() const { return thread_switches_; }
  /// How many receives have been posted. It may be read without the lock.
  [[nodiscard]] std::uint64_t receives() const { return receives_; }

  std::mutex mutex;
  CallSites sites;
  std::vector<Blocked*> blocked;
  /// What to write when each completes, oldest first: a library may give one handle to all sends that end at once.
  std::unordered_map<MPI_Request, std::deque<Entries>> pending;
  /// What each start of a persistent request does.
  std::unordered_map<MPI_Request, Entries> persistent;
  /// The receives of messages that MPI_Mprobe or MPI_Improbe has matched.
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
  void write_enter(const char* function, std::uint64_t compute_before, std::uint32_t site = CallSites::unknown);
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
  /// By site, and then by name.
  std::vector<std::map<const char*, std::uint32_t>> functions_;
  std::uint32_t functions_defined_ = 0;
  std::unordered_map<MPI_Comm, std::uint32_t> communicators_;
};

Journal& journal();

}  // namespace fabrisim::recorder
