#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/units/units.hpp"

namespace fabrisim {

/// A tree of results in the units that JSON promises: seconds and bytes. It keeps the JSON library out of the reports.
class Value {
 public:
  struct Member;
  using List = std::vector<Value>;
  using Object = std::vector<Member>;
  using Content = std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Object>;

  // NOLINTBEGIN(google-explicit-constructor): reports are written as nested literals
  Value();
  Value(bool flag);
  Value(std::int64_t number);
  Value(std::integral auto number) : Value(static_cast<std::int64_t>(number)) {}
  Value(double number);
  Value(std::optional<double> number);
  Value(Time time);
  Value(Bytes bytes);
  Value(Bandwidth bandwidth);
  Value(const char* text);
  Value(std::string_view text);
  Value(std::string text);
  Value(List list);
  Value(Object object);
  Value(const std::vector<std::string>& texts);
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] const Content& content() const { return *content_; }
  // A value of another type gives null, NaN, or nothing.
  const Value& operator[](std::string_view name) const;
  [[nodiscard]] bool is_null() const;
  [[nodiscard]] bool is_true() const;
  [[nodiscard]] double number() const;
  [[nodiscard]] std::string text() const;
  [[nodiscard]] const List& list() const;
  [[nodiscard]] const Object& members() const;

 private:
  explicit Value(std::shared_ptr<const Content> content) : content_(std::move(content)) {}
  std::shared_ptr<const Content> content_;
};

struct Value::Member {
  std::string name;
  Value value;
};

using Object = Value::Object;

enum class JsonStyle : std::uint8_t { indented, compact };
std::string to_json(const Value& value, JsonStyle style = JsonStyle::indented);
/// Throws InputError if it is not JSON.
Value from_json(std::string_view text);

}  // namespace fabrisim
