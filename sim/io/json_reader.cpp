#include "sim/io/json_reader.hpp"

// RapidJSON 1.1.0 adds to a null pointer to see that its empty stack must grow, which would stop clang's sanitizer.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "sim/error.hpp"
#include "sim/units/quantity.hpp"

namespace fabrisim {
namespace {

// NOLINTBEGIN(readability-identifier-naming): RapidJSON fixes the names of its concepts' members

/// RapidJSON's input stream, over the pieces of a file or over one text.
class JsonInput {
 public:
  using Ch = char;

  JsonInput(ByteReader* file, std::string_view text) : file_(file) {
    start(file != nullptr ? file->read(piece_size) : text);
    if (piece_.starts_with("\xef\xbb\xbf")) at_ += 3;
  }

  [[nodiscard]] char Peek() const { return at_ == end_ ? '\0' : *at_; }
  char Take() {
    if (at_ == end_) return '\0';
    const char letter = *at_++;
    if (at_ == end_) [[unlikely]]
      next_piece();
    return letter;
  }
  [[nodiscard]] std::size_t Tell() const { return before_ + static_cast<std::size_t>(at_ - piece_.data()); }
  // Only parsing in place would write.
  static char* PutBegin() { throw std::logic_error("JSON input is not writable"); }
  static void Put(char /*letter*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

  void end_token() { token_start_ = before_; }
  [[nodiscard]] bool has_ended() const { return at_ == end_; }
  [[nodiscard]] std::int64_t line() const { return 1 + lines_before_ + std::count(piece_.data(), at_, '\n'); }

 private:
  static constexpr std::size_t piece_size = std::size_t{1} << 17U;

  void start(std::string_view piece) {
    piece_ = piece;
    at_ = piece.data();
    end_ = at_ + piece.size();
  }

  [[gnu::noinline]] void next_piece() {
    if (file_ == nullptr) return;
    lines_before_ = line() - 1;
    before_ += piece_.size();
    start({});
    if (std::cmp_greater(before_ - token_start_, json_token_limit.count()))
      throw InputError("a string, number or space is past the limit of {}", show(json_token_limit));
    start(file_->read(piece_size));
  }

  ByteReader* file_;
  std::string_view piece_;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
  std::size_t before_ = 0;
  std::size_t token_start_ = 0;
  std::int64_t lines_before_ = 0;
};

class JsonRelay : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonRelay> {
 public:
  JsonRelay(JsonInput& input, JsonVisitor& visitor) : input_(input), visitor_(visitor) {}

  bool Default() {
    key_.clear();
    input_.end_token();
    return true;
  }
  bool Key(const char* text, rapidjson::SizeType length, bool /*copy*/) {
    key_.assign(text, length);
    return true;
  }
  bool String(const char* text, rapidjson::SizeType length, bool /*copy*/) {
    visitor_.value(depth_, key_, {text, length});
    return Default();
  }
  bool StartObject() {
    if (depth_ == json_depth_limit) throw InputError("the JSON is nested past the limit of {} levels", depth_);
    visitor_.open(depth_++, key_);
    return Default();
  }
  bool EndObject(rapidjson::SizeType /*members*/) {
    visitor_.close(--depth_);
    return Default();
  }
  bool StartArray() { return StartObject(); }
  bool EndArray(rapidjson::SizeType items) { return EndObject(items); }

 private:
  JsonInput& input_;
  JsonVisitor& visitor_;
  std::string key_;
  int depth_ = 0;
};

// NOLINTEND(readability-identifier-naming)

void parse_json(JsonInput input, JsonVisitor& visitor) {
  constexpr unsigned flags =
      rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag | rapidjson::kParseTrailingCommasFlag;
  JsonRelay relay(input, visitor);
  try {
    const rapidjson::ParseResult result = rapidjson::Reader().Parse<flags>(input, relay);
    if (result.IsError() && input.has_ended()) throw InputError("the JSON ends early; is the file whole?");
    if (result.IsError()) throw InputError("this is not valid JSON: {}", rapidjson::GetParseError_En(result.Code()));
    if (!input.has_ended()) throw InputError("this is not valid JSON: it holds a zero byte");
  } catch (const InputError& error) {
    throw InputError("line {}: {}", input.line(), error.what());
  }
}

}  // namespace

void read_json(ByteReader& file, JsonVisitor& visitor) { parse_json({&file, {}}, visitor); }

void read_json(std::string_view text, JsonVisitor& visitor) { parse_json({nullptr, text}, visitor); }

}  // namespace fabrisim
