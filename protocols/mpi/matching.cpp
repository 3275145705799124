#include "protocols/mpi/matching.hpp"

#include <stdexcept>

namespace fabrisim {
namespace {

MatchKey form_of(MatchKey key, std::size_t form) {
  if ((form & 1U) != 0) key.source = any_source;
  if ((form & 2U) != 0) key.tag = any_tag;
  return key;
}

}  // namespace

std::size_t Matching::KeyHash::operator()(const MatchKey& key) const {
  return scramble(pack(key.receiver, key.source) +
                  0x9e3779b97f4a7c15U * pack(key.context_id, static_cast<std::uint32_t>(key.tag)));
}

void Matching::post(const MatchKey& key, Slot receive) {
  if (forms_ == 1 && (key.source == any_source || key.tag == any_tag)) throw std::logic_error("undeclared wildcard");
  posted_by_key_[key].push(posted_, posted_.add({++posts_, receive}));
}

Slot Matching::take_receive(const MatchKey& key) {
  const auto none = posted_by_key_.end();
  auto oldest = none;
  for (std::size_t form = 0; form < forms_; ++form) {
    const auto found = posted_by_key_.find(form_of(key, form));
    if (found == none) continue;
    if (oldest == none || posted_[found->second.front()].order < posted_[oldest->second.front()].order) oldest = found;
  }
  if (oldest == none) return no_slot;
  const Slot receive = posted_.take(oldest.value().pop(posted_)).receive;
  if (oldest->second.empty()) posted_by_key_.erase(oldest);
  return receive;
}

void Matching::add_unexpected(const MatchKey& key, Slot message) {
  const Slot slot = unexpected_.add({key, message});
  for (std::size_t form = 0; form < forms_; ++form) {
    UnexpectedList& list = unexpected_by_key_[form_of(key, form)];
    unexpected_[slot].links[form].older = list.newest;
    (list.newest == no_slot ? list.oldest : unexpected_[list.newest].links[form].newer) = slot;
    list.newest = slot;
  }
}

Slot Matching::peek_message(const MatchKey& key) const {
  const auto found = unexpected_by_key_.find(key);
  return found == unexpected_by_key_.end() ? no_slot : unexpected_[found->second.oldest].message;
}

Slot Matching::take_message(const MatchKey& key) {
  const auto found = unexpected_by_key_.find(key);
  if (found == unexpected_by_key_.end()) return no_slot;
  const Unexpected entry = unexpected_.take(found->second.oldest);
  for (std::size_t form = 0; form < forms_; ++form) {
    const auto list = unexpected_by_key_.find(form_of(entry.key, form));
    const auto [older, newer] = entry.links[form];
    (older == no_slot ? list.value().oldest : unexpected_[older].links[form].newer) = newer;
    (newer == no_slot ? list.value().newest : unexpected_[newer].links[form].older) = older;
    if (list->second.oldest == no_slot) unexpected_by_key_.erase(list);
  }
  return entry.message;
}

}  // namespace fabrisim
