#pragma once

#include <cstdint>
#include <type_traits>

namespace fabrisim {

/// A method to call later with one number, its token. Unlike `std::function` it is a plain value that never allocates.
/// It points into one partition's models, so only the unit that made it may call it.
class Callback {
 public:
  /// A `Prefetcher` is for speed alone. It takes the same token, and starts to load what the method will read.
  template <auto Method, auto Prefetcher = nullptr, class Owner>
  static Callback to(Owner* owner, std::uint64_t token) {
    static constexpr Methods methods{invoke<Method, Owner>, invoke<Prefetcher, Owner>};
    Callback callback;
    callback.owner_ = owner;
    callback.token_ = token;
    callback.methods_ = &methods;
    return callback;
  }

  explicit operator bool() const { return methods_ != nullptr; }
  [[nodiscard]] std::uint64_t token() const { return token_; }
  bool operator==(const Callback&) const = default;
  /// Does nothing if there is nothing to call.
  void operator()() const {
    if (methods_ != nullptr) methods_->call(owner_, token_);
  }
  void prefetch() const {
    if (methods_ != nullptr) methods_->prefetch(owner_, token_);
  }

 private:
  struct Methods {
    void (*call)(void*, std::uint64_t);
    void (*prefetch)(void*, std::uint64_t);
  };

  template <class Owner, class Number>
  static Number token_of(void (Owner::*method)(Number));
  template <class Owner, class Number>
  static Number token_of(void (Owner::*method)(Number) const);

  template <auto Method, class Owner>
  static void invoke([[maybe_unused]] void* owner, [[maybe_unused]] std::uint64_t token) {
    if constexpr (!std::is_null_pointer_v<decltype(Method)>)
      (static_cast<Owner*>(owner)->*Method)(static_cast<decltype(token_of(Method))>(token));
  }

  void* owner_ = nullptr;
  const Methods* methods_ = nullptr;
  std::uint64_t token_ = 0;
};

}  // namespace fabrisim
