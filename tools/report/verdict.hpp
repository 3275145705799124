#pragma once

#include "tools/report/report.hpp"

namespace fabrisim {

/// A cause of the critical path in plain words.
std::string cause_in_words(std::string_view name);

/// Why a run takes its time, in a few sentences. `run` is the JSON summary of a run, fresh or stored.
std::vector<std::string> verdict_on(const Json& run);

/// The critical path's causes, calls and links as tables for people.
std::string critical_path_text(const Json& run);

}  // namespace fabrisim
