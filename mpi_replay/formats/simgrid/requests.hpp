#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "mpi_replay/trace/rank_log.hpp"

namespace fabrisim::simgrid {

/// Matches one rank's waits and tests with its open requests. The format has no request ids, so a wait takes the oldest
/// request with the same sender, receiver and tag. Nor does it say which test succeeded, except that no wait follows.
/// So requests that no wait accounts for are completed by the last tests with their key.
class Requests {
 public:
  /// Sender, receiver and tag, as written.
  using Key = std::tuple<std::int64_t, std::int64_t, std::int64_t>;

  explicit Requests(RankLog& log) : log_(log) {}

  RequestId open(const Key& key);
  void wait(const Key& key);
  void test(const Key& key);
  /// `named` is how many requests the program passed; tested ones beyond that had ended already.
  void wait_for_all(std::int64_t named);

 private:
  struct Tested {
    RequestId id;
    LogIndex test;
  };
  struct OfKey {
    /// Oldest first, as are the others.
    std::vector<RequestId> open;
    /// The latest tests with this key, at most one for each open request.
    std::vector<LogIndex> last_tests;
    /// Taken to have ended in a test because their key was used again, unless a wait turns out to be left for them.
    std::vector<Tested> presumed;
    /// The wait since then, which went to a later request.
    std::optional<std::pair<LogIndex, RequestId>> later_wait;
  };

  static void presume_tests_succeeded(OfKey& requests);
  void end_at_test(Tested request) { log_.replace(request.test, {.kind = OpKind::wait}, request.id); }

  RankLog& log_;
  std::map<Key, OfKey> by_key_;
};

}  // namespace fabrisim::simgrid
