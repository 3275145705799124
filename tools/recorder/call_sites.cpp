#include "call_sites.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <cstdlib>
#include <filesystem>
#include <sstream>

namespace fabrisim::recorder {

CallSites::CallSites() {
  if (const char* const callers = std::getenv("FABRISIM_CALLERS")) depth_ += std::strtoul(callers, nullptr, 10);
}

CallSites::Frame& CallSites::frame_at(std::uintptr_t address) {
  const auto [entry, is_new] = frames_.try_emplace(address);
  Frame& frame = entry->second;
  Dl_info info{};
  link_map* module = nullptr;
  if (!is_new ||
      // NOLINTNEXTLINE(performance-no-int-to-ptr): a return address is kept as a number
      dladdr1(reinterpret_cast<void*>(address), &info, reinterpret_cast<void**>(&module), RTLD_DL_LINKMAP) == 0)
    return frame;
  std::error_code ignored;
  const auto path = std::filesystem::canonical(*module->l_name == '\0' ? "/proc/self/exe" : module->l_name, ignored);
  frame.is_in_binding = path.filename().string().rfind("libmpi", 0) == 0;
  // The return address may belong to the next line already.
  std::ostringstream text;
  text << '\n' << std::hex << address - module->l_addr - 1 << ' ' << path.string();
  frame.text = text.str();
  return frame;
}

std::uint32_t CallSites::add(std::string text) {
  texts_.push_back(std::move(text));
  return static_cast<std::uint32_t>(texts_.size() - 1);
}

std::uint32_t CallSites::find(std::uintptr_t address) {
  Frame& frame = frame_at(address);
  if (frame.is_in_binding || depth_ > 1) return unwind(address);
  if (frame.site == unknown) frame.site = add(frame.text);
  return frame.site;
}

std::uint32_t CallSites::unwind(std::uintptr_t address) {
  bool is_above_wrapper = false;
  stack_.clear();
  auto visit = [&](std::uintptr_t next) {
    is_above_wrapper = is_above_wrapper || next == address;
    if (is_above_wrapper && !frame_at(next).is_in_binding) stack_.push_back(next);
    return stack_.size() < depth_ ? _URC_NO_REASON : _URC_END_OF_STACK;
  };
  _Unwind_Backtrace([](_Unwind_Context* context,
                       void* visitor) { return (*static_cast<decltype(visit)*>(visitor))(_Unwind_GetIP(context)); },
                    &visit);
  const auto [entry, is_new] = stacks_.try_emplace(stack_);
  if (!is_new) return entry->second;
  std::string text;
  for (const std::uintptr_t each : stack_) text += frame_at(each).text;
  return entry->second = add(std::move(text));
}

}  // namespace fabrisim::recorder
