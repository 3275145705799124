#pragma once

#include <functional>

#include "tools/studies/design/port_search.hpp"

namespace fabrisim {

/// A kind of fabric, whose numbers a search chooses.
struct DesignShape {
  /// As `--shapes` names all its tapers or dimensions.
  std::string family;
  std::string name;
  /// That each switch is priced for.
  std::int64_t ports = 0;
  std::function<void(Shortlist&)> search;
  /// What to say if that finds nothing.
  std::string obstacle;
};

/// Those that `wanted` names, or else all that suit the size. Throws InputError for an unknown name.
std::vector<DesignShape> design_shapes(FabricSize size, const std::vector<std::string>& wanted);

}  // namespace fabrisim
