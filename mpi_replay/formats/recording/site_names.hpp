#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>

struct Dwfl;
struct Dwfl_Module;

namespace fabrisim {

/// Turns the addresses of a journal's call sites into words, by elfutils. A frame is `file:line` if its program or
/// library has debugging information, else its function, else `library+offset`.
class SiteNames {
 public:
  /// `frames` are as `CallSites::text` gives them. Callers follow, each after " < ".
  std::string name_of(std::string_view frames);

 private:
  struct Module {
    std::shared_ptr<Dwfl> session;
    /// Null if the file cannot be read.
    Dwfl_Module* module = nullptr;
  };

  std::string name_in(const std::string& path, std::uint64_t offset);

  std::map<std::string, Module> modules_;
};

}  // namespace fabrisim
