#pragma once

#include <cstdint>

namespace fabrisim {

/// A method to call later with one number, its token. Unlike `std::function` it is a plain value that never allocates.
/// It points into one partition's models, so only the unit that made it may call it.
class Callback {
 public:
  template <auto Method, class Owner>
  static Callback to(Owner* owner, std::uint64_t token) {
    Callback callback;
    callback.owner_ = owner;
    callback.token_ = token;
    callback.call_ = [](void* self, std::uint64_t number) { invoke(static_cast<Owner*>(self), Method, number); };
    return callback;
  }

  explicit operator bool() const { return call_ != nullptr; }
  [[nodiscard]] std::uint64_t token() const { return token_; }
  bool operator==(const Callback&) const = default;
  /// Does nothing if there is nothing to call.
  void operator()() const {
    if (call_ != nullptr) call_(owner_, token_);
  }

 private:
  template <class Owner, class Number>
  static void invoke(Owner* owner, void (Owner::*method)(Number), std::uint64_t number) {
    (owner->*method)(static_cast<Number>(number));
  }

  void* owner_ = nullptr;
  void (*call_)(void*, std::uint64_t) = nullptr;
  std::uint64_t token_ = 0;
};

}  // namespace fabrisim
