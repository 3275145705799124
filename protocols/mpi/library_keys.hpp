#pragma once

#include <optional>

#include "sim/settings/settings.hpp"
#include "sim/text.hpp"

namespace fabrisim {

/// Reads keys of the `mpi` section. One that nobody sets is neutral: it costs nothing and changes nothing.
class LibraryKeys {
 public:
  explicit LibraryKeys(Settings& settings) : settings_(settings) {}

  Time time(const std::string& key, const std::string& help, Time otherwise = {}) {
    return has(key, help) ? settings_.time(parameter_) : otherwise;
  }
  /// `none` is -1.
  Bytes limit(const std::string& key, const std::string& help, Bytes otherwise) {
    if (!has(key, help)) return otherwise;
    return lower(settings_.text(parameter_)) == "none" ? Bytes(-1) : settings_.bytes(parameter_);
  }
  /// Nothing if the key is not set, or is that word.
  std::optional<Bytes> bytes_unless(const std::string& word, const std::string& key, const std::string& help) {
    if (!has(key, help) || lower(settings_.text(parameter_)) == word) return std::nullopt;
    return settings_.bytes(parameter_);
  }
  Bytes bytes(const std::string& key, const std::string& help, Bytes otherwise = {}) {
    return has(key, help) ? settings_.bytes(parameter_) : otherwise;
  }
  std::optional<Bandwidth> bandwidth(const std::string& key, const std::string& help) {
    return has(key, help) ? std::optional(settings_.bandwidth(parameter_)) : std::nullopt;
  }
  std::int64_t count(const std::string& key, const std::string& help, std::int64_t otherwise) {
    return has(key, help) ? settings_.count(parameter_, {0, 1'000'000'000}) : otherwise;
  }
  bool flag(const std::string& key, const std::string& help, bool otherwise = false) {
    return has(key, help) ? settings_.flag(parameter_) : otherwise;
  }
  /// The first name is the neutral one.
  std::size_t choice(const std::string& key, const std::string& help, const std::vector<std::string>& names) {
    return settings_.has(parameter_ = {"mpi." + key, "", help, names}) ? settings_.choice(parameter_, names) : 0;
  }
  std::string text(const std::string& key, const std::string& help) {
    return has(key, help) ? join(settings_.texts(parameter_), ",") : "";
  }

 private:
  bool has(const std::string& key, const std::string& help) {
    parameter_ = {"mpi." + key, "", help};
    return settings_.has(parameter_);
  }

  Settings& settings_;
  Parameter parameter_;
};

}  // namespace fabrisim
