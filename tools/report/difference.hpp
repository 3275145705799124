#pragma once

#include "tools/report/report.hpp"
#include "tools/report/stored.hpp"

namespace fabrisim {

inline bool is_run(const Stored& result) { return result.command == "run" || result.command == "rerun"; }

/// Why the second of two runs takes another time than the first.
Report difference(const Stored& first, const Stored& second);

}  // namespace fabrisim
