#pragma once

#include <filesystem>
#include <span>

#include "tools/report/stored.hpp"

namespace fabrisim {

/// The report page: one HTML file that needs nothing else, for one result or for two side by side. The results are
/// embedded as JSON, and the scripts of page/ draw them. `data` is the installed folder that has the template,
/// page.html.
std::string make_page(std::span<const Stored> results, const std::filesystem::path& data);

/// Throws, saying what is needed, if the build had no charting library.
void require_page_frame(const std::filesystem::path& data);

}  // namespace fabrisim
