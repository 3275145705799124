#pragma once

#include <string_view>

#include "sim/io/byte_reader.hpp"
#include "sim/pinned.hpp"

/// Reads JSON of any size without holding it. Faults throw an InputError that gives the line, but not the file.
namespace fabrisim {

inline constexpr int json_depth_limit = 64;
/// Of one string, number or run of spaces.
inline constexpr Bytes json_token_limit = mebibytes(16);

/// Is told of a document's parts in order. `key` is empty in an array, and `depth` counts the objects and arrays around
/// the part. The texts are valid only during the call.
class JsonVisitor : public Pinned {
 public:
  /// An object or an array begins.
  virtual void open(int depth, std::string_view key) = 0;
  virtual void close(int depth) = 0;
  /// A string, or a number as it is written. Nulls and Booleans are passed over.
  virtual void value(int depth, std::string_view key, std::string_view text) = 0;
};

void read_json(ByteReader& file, JsonVisitor& visitor);
void read_json(std::string_view text, JsonVisitor& visitor);

}  // namespace fabrisim
