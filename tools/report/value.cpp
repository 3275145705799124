#include "tools/report/value.hpp"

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

std::string to_json(const Value& value) {
  return std::visit(ToJson{}, value.content()).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace fabrisim
