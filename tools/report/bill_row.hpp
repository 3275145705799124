#pragma once

#include "tools/api/procurement.hpp"
#include "tools/report/json.hpp"

namespace fabrisim {

/// A row of the table `bill`, which `describe` and `design` share.
inline Json bill_row(const BillLine& line) {
  return {{"item", line.item},   {"class", line.part_class}, {"count", line.count},
          {"price", line.price}, {"cost", line.cost()},      {"each_w", line.watts}};
}

}  // namespace fabrisim
