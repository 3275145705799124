#include "library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <type_traits>
#include <vector>

namespace fabrisim::recorder {
namespace {

[[noreturn]] void stop(const std::string& why) {
  static_cast<void>(std::fprintf(stderr, "fabrisim: %s\n", why.c_str()));
  std::_Exit(2);
}

/// Also where the loader's own search does not look.
void* find_in_any_library(const char* name) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&find_function), &self);
  for (const std::string& path : loaded_libraries()) {
    void* const library =
        path.empty() || path == self.dli_fname ? nullptr : dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    // It stays open, since we keep the address.
    if (void* const found = dlsym(library, name)) return found;
    dlclose(library);
  }
  return nullptr;
}

void* required(void* found, const char* name) {
  if (found == nullptr) stop(std::string("the program's MPI has no ") + name);
  return found;
}

}  // namespace

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  const auto add = [](dl_phdr_info* library, std::size_t /*size*/, void* to) {
    static_cast<std::vector<std::string>*>(to)->emplace_back(library->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(add, &paths);
  return paths;
}

void* find_function(const char* name) {
  void* const found = dlsym(RTLD_NEXT, name);
  return found != nullptr ? found : find_in_any_library(name);
}

void* require_function(const char* name) { return required(find_function(name), name); }

void* require_variable(const char* name) {
  // The program may hold the copy that counts.
  void* const found = dlsym(RTLD_DEFAULT, name);
  return required(found != nullptr ? found : find_in_any_library(name), name);
}

void require_fitting_library() {
  std::array<char, 16384> version{};
  int length = 0;
  FABRISIM_REAL(Get_library_version)(version.data(), &length);
  const std::string theirs = "the program's (" + std::string(version.data()).substr(0, 40) + ")";
  if (std::strstr(version.data(), std::is_pointer_v<MPI_Comm> ? "MPICH" : "Open MPI") != nullptr)
    stop("this recorder is for another MPI than " + theirs + "; use its own launcher or --recorder");
  if (MPI_VERSION < 4 && find_function("PMPI_Send_c") != nullptr)
    stop("this recorder is for an older MPI than " + theirs + "; build one against that, and name it with --recorder");
}

}  // namespace fabrisim::recorder
