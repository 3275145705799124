#pragma once

#include <cmath>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/units/units.hpp"

// The JSON library is slow to compile. Include this header only in tools/report, tools/cli and single .cpp files.

/// An empty optional is written as null.
template <class Held>
struct nlohmann::adl_serializer<std::optional<Held>> {
  template <class AnyJson>
  static void to_json(AnyJson& json, const std::optional<Held>& held) {
    json = held ? AnyJson(*held) : AnyJson();
  }
};

namespace fabrisim {

/// Objects keep their keys in the order in which they were added.
using Json = nlohmann::ordered_json;

// All JSON that fabrisim writes is in seconds, bytes, and bytes per second.
inline void to_json(Json& json, Time time) { json = to_seconds(time); }
inline void to_json(Json& json, Bytes bytes) { json = bytes.count(); }
inline void to_json(Json& json, Bandwidth bandwidth) { json = bandwidth.bytes_per_s; }

enum class JsonStyle : std::uint8_t { indented, compact };

/// NaN and the infinities become null, and bytes that are not UTF-8 become U+FFFD. Indented text ends with a newline.
std::string dump_json(const Json& json, JsonStyle style = JsonStyle::indented);
/// Throws InputError if the text is not JSON, or is nested more than 64 levels deep.
Json parse_json(std::string_view text);

/// One object with the members of `first`, followed by those of `second`.
Json json_joined(Json first, const Json& second);

// Readers for stored results, which may be old or damaged. Each follows `keys` through nested objects. A field that is
// missing or has another type reads as null, NaN, false or empty; Json's own operator[] would crash or throw.

inline const Json& json_field(const Json& json) { return json; }
const Json& json_field(const Json& json, std::string_view key);
const Json& json_field(const Json& json, std::string_view key, std::string_view next, const auto&... keys) {
  return json_field(json_field(json, key), next, keys...);
}

double json_number(const Json& json, const auto&... keys) {
  const Json& field = json_field(json, keys...);
  return field.is_number() ? field.get<double>() : std::nan("");
}

bool json_flag(const Json& json, const auto&... keys) {
  const Json& field = json_field(json, keys...);
  return field.is_boolean() && field.get<bool>();
}

std::string json_text(const Json& json, const auto&... keys) {
  const Json& field = json_field(json, keys...);
  return field.is_string() ? field.get<std::string>() : std::string();
}

const Json::array_t& json_list(const Json& json, const auto&... keys) {
  static const Json::array_t empty;
  const Json& field = json_field(json, keys...);
  return field.is_array() ? field.get_ref<const Json::array_t&>() : empty;
}

const Json::object_t& json_members(const Json& json, const auto&... keys) {
  static const Json::object_t empty;
  const Json& field = json_field(json, keys...);
  return field.is_object() ? field.get_ref<const Json::object_t&>() : empty;
}

std::vector<std::string> json_texts(const Json& json, const auto&... keys) {
  std::vector<std::string> texts;
  for (const Json& item : json_list(json, keys...)) texts.push_back(json_text(item));
  return texts;
}

}  // namespace fabrisim
