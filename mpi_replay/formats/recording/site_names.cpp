#include "mpi_replay/formats/recording/site_names.hpp"

#include <elfutils/libdwfl.h>
#include <fmt/format.h>

#include <boost/core/demangle.hpp>
#include <filesystem>

#include "sim/text.hpp"

namespace fabrisim {

std::string SiteNames::name_of(std::string_view frames) {
  std::vector<std::string> names;
  for (const std::string_view frame : split(frames, "\n")) {
    const std::size_t space = frame.find(' ');
    if (space == std::string_view::npos) continue;
    names.push_back(name_in(std::string(frame.substr(space + 1)),
                            std::strtoull(std::string(frame.substr(0, space)).c_str(), nullptr, 16)));
  }
  return join(names, " < ");
}

std::string SiteNames::name_in(const std::string& path, std::uint64_t offset) {
  static constexpr Dwfl_Callbacks callbacks{dwfl_build_id_find_elf, dwfl_standard_find_debuginfo,
                                            dwfl_offline_section_address, nullptr};
  auto& [session, module] = modules_[path];
  if (!session) {
    session = {dwfl_begin(&callbacks), dwfl_end};
    module = dwfl_report_elf(session.get(), path.c_str(), path.c_str(), -1, 0, true);
    dwfl_report_end(session.get(), nullptr, nullptr);
  }
  if (module != nullptr) {
    int line = 0;
    const char* const file =
        dwfl_lineinfo(dwfl_module_getsrc(module, offset), nullptr, &line, nullptr, nullptr, nullptr);
    if (file != nullptr && line > 0) return fmt::format("{}:{}", file, line);
    if (const char* const symbol = dwfl_module_addrname(module, offset)) {
      const std::string function = std::string_view(symbol).starts_with("_Z") ? boost::core::demangle(symbol) : symbol;
      return function.substr(0, function.find('(', function.rfind("namespace)") + 1));
    }
  }
  return fmt::format("{}+{:#x}", std::filesystem::path(path).filename().string(), offset);
}

}  // namespace fabrisim
