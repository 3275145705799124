#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "sim/units.hpp"

namespace fabrisim {

/// A tree of results in the units that JSON promises: seconds and bytes. It keeps the JSON library out of the reports.
class Value {
 public:
  struct Member;
  using List = std::vector<Value>;
  using Object = std::vector<Member>;
  using Content = std::variant<std::monostate, bool, std::int64_t, double, std::string, List, Object>;

  // NOLINTBEGIN(google-explicit-constructor): reports are written as nested literals
  Value() = default;
  Value(bool flag) : content_(flag) {}
  Value(std::integral auto number) : content_(static_cast<std::int64_t>(number)) {}
  Value(double number) : content_(number) {}
  Value(Time time) : content_(to_seconds(time)) {}
  Value(Bytes bytes) : content_(bytes.count()) {}
  Value(Bandwidth bandwidth) : content_(bandwidth.bytes_per_s) {}
  Value(const char* text) : content_(std::string(text)) {}
  Value(std::string_view text) : content_(std::string(text)) {}
  Value(std::string text) : content_(std::move(text)) {}
  Value(List list);
  Value(Object object);
  Value(const std::vector<std::string>& texts);
  Value(std::optional<double> number) : content_(number ? Content(*number) : Content()) {}
  // NOLINTEND(google-explicit-constructor)

  [[nodiscard]] const Content& content() const { return content_; }

 private:
  Content content_;
};

struct Value::Member {
  std::string name;
  Value value;
};

using Object = Value::Object;

std::string to_json(const Value& value);

/// One command's answer, for programs and for people.
struct Report {
  Object data;
  std::string text;
};

}  // namespace fabrisim
