#include "tools/report/json.hpp"

#include "sim/error.hpp"

namespace fabrisim {

std::string dump_json(const Json& json, JsonStyle style) {
  const bool indented = style == JsonStyle::indented;
  return json.dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace) + (indented ? "\n" : "");
}

Json parse_json(std::string_view text) {
  // Copying and printing a Json are recursive, so a deeper one could overflow the stack.
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > 64) throw InputError("its JSON is nested past the limit of 64 levels");
    return true;
  };
  try {
    return Json::parse(text, limit_depth);
  } catch (const Json::exception& error) {
    throw InputError("not valid JSON: {}", error.what());
  }
}

Json json_joined(Json first, const Json& second) {
  first.update(second);
  return first;
}

const Json& json_field(const Json& json, std::string_view key) {
  static const Json null;
  const auto found = json.find(key);
  return found == json.end() ? null : *found;
}

}  // namespace fabrisim
