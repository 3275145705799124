#pragma once

#include <optional>

#include "protocols/mpi/environment/variables.hpp"

namespace fabrisim {

/// Keys and their values.
using Meaning = std::map<std::string, std::string>;

std::vector<std::string> syntax_names();

/// Whether the variable is one number of bytes and, given a text, whether that is none of its special words.
bool is_size(const Variable& variable, std::string_view text = "");

/// A size as the variable's own library reads and bounds it. Nothing if the library would keep its default.
/// `remark` says where that is not what the user is likely to have meant. Like `meaning_of`, it throws InputError
/// without a place where the library itself would stop.
std::optional<std::int64_t> taken_size(const Variable& variable, std::string_view text, std::string& remark);

/// Of a size, and of any other value.
Meaning meaning_of(const Variable& variable, const VariableSizes& sizes);
Meaning meaning_of(const Variable& variable, std::string_view text, std::string& remark);

}  // namespace fabrisim
