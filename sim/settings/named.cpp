#include "sim/settings/named.hpp"

#include "sim/error.hpp"
#include "sim/text.hpp"

namespace fabrisim {

std::size_t index_among(const std::vector<std::string>& names, std::string_view word) {
  const std::string wanted = lower(trim(word));
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (lower(names[index]) == wanted) return index;
  }
  throw InputError("'{}' is not one of: {}", word, join(names));
}

}  // namespace fabrisim
