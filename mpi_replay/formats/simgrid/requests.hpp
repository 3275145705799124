#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "mpi_replay/trace/rank_log.hpp"

namespace fabrisim::simgrid {

/// One rank's open requests. The format has no request numbers: a wait takes the oldest with its key. Nor does it say
/// which test succeeded, except that no wait follows. So requests that the waits leave over end in their key's last
/// tests.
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
    Mark test;
  };
  struct OfKey {
    /// Oldest first, as are the others.
    std::vector<RequestId> open;
    /// No more than there are open requests.
    std::vector<Mark> last_tests;
    /// Taken to have ended in a test because their key was used again, unless a wait turns out to be left for them.
    std::vector<Tested> presumed;
    /// The wait since then, which went to a later request.
    std::optional<std::pair<Mark, RequestId>> later_wait;
  };

  static void presume_tests_succeeded(OfKey& requests);
  void end_at_test(Tested request) { log_.replace(request.test, {.kind = OpKind::wait}, request.id); }

  RankLog& log_;
  std::map<Key, OfKey> by_key_;
};

}  // namespace fabrisim::simgrid
