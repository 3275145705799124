#pragma once

#include <filesystem>
#include <span>

#include "tools/report/stored.hpp"

namespace fabrisim {

/// One HTML file that needs nothing else, for one result or for two side by side. `data` is the installed folder that
/// has the page's frame.
std::string make_page(std::span<const Stored> results, const std::filesystem::path& data);

/// Throws, saying what is needed, if the build had no charting library.
void require_page_frame(const std::filesystem::path& data);

}  // namespace fabrisim
