#include "sim/engine/engine.hpp"

#include <bit>

#include "sim/error.hpp"

namespace fabrisim {

Engine::Engine(EngineShape shape)
    : shape_(shape), shift_(63 - std::countl_zero(static_cast<std::uint64_t>(shape.lookahead.count()))) {}

EventKind Engine::add(Handler handler) {
  constexpr std::size_t limit = std::size_t{1} << (8 * sizeof(EventKind));
  if (handlers_.size() == limit)
    throw InputError("past the limit of {} kinds of event; run fewer jobs together", limit);
  handlers_.push_back(std::move(handler));
  return static_cast<EventKind>(handlers_.size() - 1);
}

void Engine::release() {
  last_release_ = std::max(last_release_.value_or(now_), now_);
  if (--holds_ == 0 && partitions() == 1) stop_at(*last_release_ + lookahead());
}

void Engine::read(std::string_view records) {
  while (!records.empty()) record_handlers_[static_cast<std::size_t>(unpack<RecordKind>(records))](records);
}

}  // namespace fabrisim
