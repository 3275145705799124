#pragma once

#include <optional>

#include "protocols/mpi/environment/variables.hpp"

// Each real library parses its environment variables in its own way, such as with or without a suffix `K`. A profile
// names the syntax of each variable, and these functions read a value as that library would.

namespace fabrisim {

/// What a variable stands for: keys of the `mpi` section, and their values.
using KeyValues = std::map<std::string, std::string>;

std::vector<std::string> syntax_names();

/// Whether the variable is one number of bytes and, given a text, whether that is none of its special words.
bool is_size(const Variable& variable, std::string_view text = "");

/// A size as the variable's own library reads and bounds it. Nothing if the library would keep its default.
/// `remark` says where that is not what the user is likely to have meant. Like `keys_set_by`, it throws InputError
/// where the library itself would stop; the caller adds the file and line.
std::optional<std::int64_t> taken_size(const Variable& variable, std::string_view text, std::string& remark);

/// For a variable that is a size, and for any other.
KeyValues keys_set_by(const Variable& variable, const VariableSizes& sizes);
KeyValues keys_set_by(const Variable& variable, std::string_view text, std::string& remark);

}  // namespace fabrisim
