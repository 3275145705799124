#include "mpi_replay/formats/simgrid/requests.hpp"

namespace fabrisim::simgrid {

void Requests::end_at_test(const Open& open) {
  if (open.last_test) log_.replace(*open.last_test, {.kind = OpKind::wait}, open.id);
}

RequestId Requests::open(const Key& key) {
  if (const auto oldest = open_.lower_bound(key); oldest != open_.end() && oldest->first == key) {
    if (const auto test = oldest->second.last_test) {
      end_at_test(oldest->second);
      guess_ = {key, oldest->second.id, *test, std::nullopt};
      open_.erase(oldest);
    }
  }
  return open_.emplace(key, Open{log_.new_request(), std::nullopt})->second.id;
}

void Requests::wait(const Key& key) {
  const bool guessed = guess_ && guess_->key == key;
  if (const auto oldest = open_.lower_bound(key); oldest != open_.end() && oldest->first == key) {
    const RequestId id = oldest->second.id;
    const Mark mark = log_.wait(id);
    if (guessed && guess_) guess_->later_wait = {mark, id};
    open_.erase(oldest);
  } else if (guessed && guess_) {
    // A wait is left over, so that test had failed after all.
    Guess guess = *std::exchange(guess_, std::nullopt);
    log_.drop(guess.test);
    if (guess.later_wait) {
      log_.replace(guess.later_wait->first, {.kind = OpKind::wait}, guess.id);
      guess.id = guess.later_wait->second;
    }
    log_.wait(guess.id);
  }
}

void Requests::test(const Key& key) {
  const auto oldest = open_.lower_bound(key);
  if (oldest != open_.end() && oldest->first == key) oldest->second.last_test = log_.add({});
}

void Requests::wait_for_all() {
  for (const auto& [key, open] : open_) log_.wait(open.id);
  open_.clear();
}

void Requests::close() {
  for (const auto& [key, open] : open_) end_at_test(open);
  wait_for_all();
}

}  // namespace fabrisim::simgrid
