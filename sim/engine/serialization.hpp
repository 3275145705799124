#pragma once

#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>

/// Values as bytes, for another thread or process of the same program. A value is plain, or a vector or string, or
/// lists its members in `fields(pass)`.
namespace fabrisim {

/// Visits the bytes of values in order, and gives each run of them to `move`, which packs or unpacks it.
template <class Move>
class Pass {
 public:
  explicit Pass(Move move) : move_(move) {}

  template <class... Values>
  void operator()(Values&... values) {
    (one(values), ...);
  }

 private:
  template <class Value>
  void one(Value& value) {
    if constexpr (std::is_trivially_copyable_v<Value>) {
      move_(&value, sizeof value);
    } else if constexpr (requires { value.fields(*this); }) {
      value.fields(*this);
    } else {
      std::size_t size = value.size();
      one(size);
      value.resize(size);
      for (auto& item : value) one(item);
    }
  }

  Move move_;
};

template <class Value>
void pack_onto(std::string& bytes, Value& value) {
  Pass([&](const void* from, std::size_t size) { bytes.append(static_cast<const char*>(from), size); })(value);
}

/// Takes a value off the front of what `pack_onto` wrote.
template <class Value>
Value unpack(std::string_view& bytes) {
  Value value{};
  Pass([&](void* to, std::size_t size) {
    std::memcpy(to, bytes.data(), size);
    bytes.remove_prefix(size);
  })(value);
  return value;
}

}  // namespace fabrisim
