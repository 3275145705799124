#pragma once

#include <optional>

#include "protocols/environment/variables.hpp"

namespace fabrisim {

/// Keys and their values.
using Meaning = std::map<std::string, std::string>;

/// A size as the variable's own library reads it. Nothing if the library would keep its default.
/// `remark` says where that is not what the user is likely to have meant.
std::optional<std::int64_t> read_size(const Variable& variable, std::string_view text, std::string& remark);

/// Throws InputError without a place where the library itself would stop. `added` is that of `Variable::plus`.
Meaning meaning_of(const Variable& variable, std::string_view text, std::int64_t added, std::string& remark);

}  // namespace fabrisim
