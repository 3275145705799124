#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fabrisim {

/// The place of `word` among `names`, in any letter case. Throws InputError, without a place, that lists them.
std::size_t index_among(const std::vector<std::string>& names, std::string_view word);

/// Of entries that have a `name`, or that are one.
template <class Entries>
std::vector<std::string> names_of(const Entries& entries) {
  std::vector<std::string> names;
  names.reserve(std::size(entries));
  for (const auto& entry : entries) {
    if constexpr (requires { entry.name; }) {
      names.emplace_back(entry.name);
    } else {
      names.emplace_back(entry);
    }
  }
  return names;
}

template <class Entries>
const auto& entry_named(const Entries& entries, std::string_view word) {
  return entries[index_among(names_of(entries), word)];
}

}  // namespace fabrisim
