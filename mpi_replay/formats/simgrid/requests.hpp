#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "mpi_replay/prepared/rank_log.hpp"

namespace fabrisim::simgrid {

/// One rank's open requests. The format has no request numbers: a wait takes the oldest with its key. Nor does it say
/// which test succeeded, except that no wait follows; so a request's last test becomes its wait if nothing else does.
class Requests {
 public:
  /// Sender, receiver and tag, as written.
  using Key = std::tuple<std::int64_t, std::int64_t, std::int64_t>;

  explicit Requests(RankLog& log) : log_(log) {}

  RequestId open(const Key& key);
  void wait(const Key& key);
  void test(const Key& key);
  void wait_for_all();
  void close();

 private:
  struct Open {
    RequestId id;
    std::optional<Mark> last_test;
  };
  /// A request that was taken to have ended in its test, because its key was used again.
  struct Guess {
    Key key;
    RequestId id;
    Mark test;
    /// The wait that then went to the next request.
    std::optional<std::pair<Mark, RequestId>> later_wait;
  };

  void end_at_test(const Open& open);

  RankLog& log_;
  std::multimap<Key, Open> open_;
  std::optional<Guess> guess_;
};

}  // namespace fabrisim::simgrid
