#include "support/dumpi_writer.hpp"

#include <fmt/format.h>

#include "sim/text.hpp"

namespace fabrisim {
namespace {

class RankWriter {
 public:
  std::string write(const std::string& calls, const std::string& host) {
    put(magic, 8);
    put(0, 8);
    const std::string all = "124 i0;" + calls + ";125";
    for (const auto call : split(all, ";")) put_call(split(call, " "));
    put(293, 2);
    const auto header = std::ssize(bytes_);
    put(0x0d0000, 3);
    put(0, 8);
    put(std::ssize(host), 2);
    bytes_ += host + std::string(10, '\0');
    for (const std::int64_t word : std::array<std::int64_t, 8>{magic, 0, 0, 0, header, 8, 0, 0}) put(word, 8);
    return bytes_;
  }

 private:
  static constexpr auto magic = static_cast<std::int64_t>(0xffaadd44554d5049);

  void put(std::int64_t value, int width) {
    while (width-- > 0) bytes_ += static_cast<char>(value >> (8 * width));
  }

  void put_call(const std::vector<std::string_view>& words) {
    put(to_integer(words[0]).value(), 2);
    put(0x0b, 1);
    for (const std::int64_t step : {10'000, 1'000}) {
      clock_ns_ += step;
      put(clock_ns_ / 1'000'000'000, 2);
      put(clock_ns_ % 1'000'000'000, 4);
    }
    for (const auto word : std::span(words).subspan(1)) put_field(word[0], word.substr(1));
  }

  void put_field(char code, std::string_view text) {
    const auto items = split(text, "[],");
    if (code == 'S' || text.starts_with('[')) put(std::ssize(items), 4);
    for (const auto item : items) {
      if (code != 'S') {
        put(to_integer(item).value(), static_cast<int>(std::string_view("_bh_i___q").find(code)));
        continue;
      }
      const auto parts = split(item, "/");
      put(0, 4);
      put(to_integer(parts[0]).value(), 4);
      put(to_integer(parts[2]).value() << 8, 2);
      put(to_integer(parts[1]).value(), 4);
    }
  }

  std::string bytes_;
  std::int64_t clock_ns_ = 65'535'999'980'000;  // the 16-bit seconds wrap within the first calls
};

}  // namespace

std::string write_dumpi(const Folder& folder, const std::vector<std::string>& ranks, std::uint32_t ranks_per_host) {
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    folder.write(fmt::format("t-{:04}.bin", rank),
                 RankWriter().write(ranks[rank], fmt::format("host{}", rank / ranks_per_host)));
  }
  return folder.write("t.meta", fmt::format("numprocs={}\nfileprefix=/gone/t\n", ranks.size()));
}

}  // namespace fabrisim
