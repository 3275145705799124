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

}  // namespace

Value::Value(List list) : content_(std::move(list)) {}
Value::Value(Object object) : content_(std::move(object)) {}
Value::Value(const std::vector<std::string>& texts) : content_(List(texts.begin(), texts.end())) {}

std::string to_json(const Value& value) {
  return std::visit(ToJson{}, value.content()).dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace fabrisim
