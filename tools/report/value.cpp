#include "tools/report/value.hpp"
#include "sim/error.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

namespace fabrisim {
namespace {

using Json = nlohmann::ordered_json;

struct ToJson {
  Json operator()(std::monostate /*nothing*/) const { return nullptr; }
  Json operator()(const auto& plain) const { return plain; }
  Json operator()(const Value::List& list) const {
    Json json = Json::array();
    for (const Value& item : list) json.push_back(std::visit(*this, item.content()));
    return json;
  }
  Json operator()(const Object& object) const {
    Json json = Json::object();
    for (const auto& [name, value] : object) json[name] = std::visit(*this, value.content());
    return json;
  }
};

template <class Plain>
std::shared_ptr<const Value::Content> holding(Plain plain) {
  return std::make_shared<const Value::Content>(std::in_place_type<Plain>, std::move(plain));
}

template <class Plain>
const Plain& held_or_empty(const Value::Content& content) {
  static const Plain empty{};
  return std::holds_alternative<Plain>(content) ? std::get<Plain>(content) : empty;
}

Value value_of(const Json& json) {
  if (json.is_boolean()) return json.get<bool>();
  if (json.is_number()) return json.is_number_integer() ? Value(json.get<std::int64_t>()) : Value(json.get<double>());
  if (json.is_string()) return json.get<std::string>();
  if (json.is_null()) return {};
  Value::List list;
  Object object;
  for (auto item = json.begin(); item != json.end(); ++item) {
    json.is_array() ? list.push_back(value_of(*item)) : object.push_back({item.key(), value_of(*item)});
  }
  return json.is_array() ? Value(std::move(list)) : Value(std::move(object));
}

}  // namespace

Value::Value() : Value(holding(std::monostate())) {}
Value::Value(bool flag) : Value(holding(flag)) {}
Value::Value(std::int64_t number) : Value(holding(number)) {}
Value::Value(double number) : Value(holding(number)) {}
Value::Value(std::optional<double> number) : Value(number ? holding(*number) : holding(std::monostate())) {}
Value::Value(Time time) : Value(to_seconds(time)) {}
Value::Value(Bytes bytes) : Value(bytes.count()) {}
Value::Value(Bandwidth bandwidth) : Value(bandwidth.bytes_per_s) {}
Value::Value(const char* text) : Value(std::string(text)) {}
Value::Value(std::string_view text) : Value(std::string(text)) {}
Value::Value(std::string text) : Value(holding(std::move(text))) {}
Value::Value(List list) : Value(holding(std::move(list))) {}
Value::Value(Object object) : Value(holding(std::move(object))) {}
Value::Value(const std::vector<std::string>& texts) : Value(List(texts.begin(), texts.end())) {}

const Value& Value::operator[](std::string_view name) const {
  static const Value null;
  for (const Member& member : members()) {
    if (member.name == name) return member.value;
  }
  return null;
}

bool Value::is_null() const { return std::holds_alternative<std::monostate>(content()); }
bool Value::is_true() const { return held_or_empty<bool>(content()); }
std::string Value::text() const { return held_or_empty<std::string>(content()); }
const Value::List& Value::list() const { return held_or_empty<List>(content()); }
const Object& Value::members() const { return held_or_empty<Object>(content()); }

double Value::number() const {
  if (const auto* const whole = std::get_if<std::int64_t>(&content())) return static_cast<double>(*whole);
  return std::holds_alternative<double>(content()) ? std::get<double>(content()) : std::nan("");
}

std::string to_json(const Value& value, JsonStyle style) {
  const bool indented = style == JsonStyle::indented;
  return std::visit(ToJson{}, value.content()).dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace) +
         (indented ? "\n" : "");
}

Value from_json(std::string_view text) {
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*parsed*/) {
    if (depth > 64) throw InputError("its JSON is nested past the limit of 64 levels");
    return true;
  };
  try {
    return value_of(Json::parse(text, limit_depth));
  } catch (const Json::exception& error) {
    throw InputError("not valid JSON: {}", error.what());
  }
}

}  // namespace fabrisim
