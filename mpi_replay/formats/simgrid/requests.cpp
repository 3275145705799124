#include "mpi_replay/formats/simgrid/requests.hpp"

#include <algorithm>

namespace fabrisim::simgrid {

void Requests::presume_tests_succeeded(OfKey& requests) {
  const auto tested = std::ssize(requests.last_tests);
  if (tested > 0) requests.later_wait.reset();
  for (std::size_t i = 0; i < requests.last_tests.size(); ++i)
    requests.presumed.push_back({requests.open[i], requests.last_tests[i]});
  requests.open.erase(requests.open.begin(), requests.open.begin() + tested);
  requests.last_tests.clear();
}

RequestId Requests::open(const Key& key) {
  constexpr std::size_t most_in_doubt = 64;
  OfKey& requests = by_key_[key];
  presume_tests_succeeded(requests);
  for (; requests.presumed.size() > most_in_doubt; requests.presumed.erase(requests.presumed.begin())) {
    end_at_test(requests.presumed.front());
  }
  return requests.open.emplace_back(log_.new_request());
}

void Requests::wait(const Key& key) {
  OfKey& requests = by_key_[key];
  if (!requests.open.empty()) {
    requests.later_wait = {log_.wait(requests.open.front()), requests.open.front()};
    requests.open.erase(requests.open.begin());
    if (requests.last_tests.size() > requests.open.size()) requests.last_tests.erase(requests.last_tests.begin());
  } else if (!requests.presumed.empty()) {
    // A wait is left over, so that test had failed after all, and the earlier wait was for its request.
    RequestId id = requests.presumed.back().id;
    requests.presumed.pop_back();
    if (const auto earlier = std::exchange(requests.later_wait, std::nullopt)) {
      log_.replace(earlier->first, {.kind = OpKind::wait}, std::exchange(id, earlier->second));
    }
    log_.wait(id);
  }
  if (requests.open.empty() && requests.presumed.empty()) by_key_.erase(key);
}

void Requests::test(const Key& key) {
  const auto found = by_key_.find(key);
  if (found == by_key_.end()) return;
  std::vector<LogIndex>& tests = found->second.last_tests;
  tests.push_back(log_.add({}));
  if (tests.size() > found->second.open.size()) tests.erase(tests.begin());
}

void Requests::wait_for_all(std::int64_t named) {
  std::vector<Tested> tested;
  for (auto& [key, requests] : by_key_) {
    presume_tests_succeeded(requests);
    tested.insert(tested.end(), requests.presumed.begin(), requests.presumed.end());
    for (const RequestId id : requests.open) log_.wait(id);
    named -= std::ssize(requests.open);
  }
  by_key_.clear();
  std::sort(tested.begin(), tested.end(), [](Tested a, Tested b) { return a.test > b.test; });
  for (const Tested request : tested) {
    if (named-- > 0) {
      log_.wait(request.id);
    } else {
      end_at_test(request);
    }
  }
}

}  // namespace fabrisim::simgrid
