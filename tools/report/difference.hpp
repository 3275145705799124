#pragma once

#include "tools/report/report.hpp"
#include "tools/report/stored.hpp"

namespace fabrisim {

/// Why the second of two runs takes another time than the first.
Report difference(const Stored& first, const Stored& second);

}  // namespace fabrisim
