#pragma once

#include "tools/report/report.hpp"
#include "tools/report/stored.hpp"

namespace fabrisim {

/// For `explain A B`: why two stored runs take different times, by the causes on their critical paths, their slow hosts
/// and their changed settings.
Report difference(const Stored& first, const Stored& second);

}  // namespace fabrisim
