#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "sim/units/units.hpp"

namespace fabrisim::simgrid {

/// The words after an action's name on its line, by index. Bad input throws an InputError without a file or line, which
/// the caller adds.
class Arguments {
 public:
  /// `default_type` is the size of an element where a line names no datatype, and `derived_type` where it gives -1.
  Arguments(std::span<const std::string_view> words, Bytes default_type, Bytes derived_type)
      : words_(words), default_type_(default_type), derived_type_(derived_type) {}

  [[nodiscard]] std::size_t size() const { return words_.size(); }
  [[nodiscard]] double real(std::size_t index) const;
  /// A count may be written as 1e6.
  [[nodiscard]] std::int64_t integer(std::size_t index) const;
  [[nodiscard]] std::int64_t integer_or(std::size_t index, std::int64_t otherwise) const {
    return index < size() ? integer(index) : otherwise;
  }

  /// The size of the datatype whose code is at `index`. If it is a derived type of unknown size, `met_derived_type`
  /// becomes true.
  Bytes element(std::size_t index);
  Bytes bytes(std::size_t count_index, std::size_t type_index);
  std::vector<Bytes> sizes(std::size_t first_index, std::size_t count, std::size_t type_index);
  [[nodiscard]] bool met_derived_type() const { return met_derived_type_; }

 private:
  std::span<const std::string_view> words_;
  Bytes default_type_;
  Bytes derived_type_;
  bool met_derived_type_ = false;
};

}  // namespace fabrisim::simgrid
