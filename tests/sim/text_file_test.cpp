#include "sim/io/text_file.hpp"

#include <gtest/gtest.h>

#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

TEST(TextFile, EveryEncodingAndLineEndGivesTheSameText) {
  using namespace std::string_view_literals;
  const Folder folder;
  for (const std::string_view bytes : {"1\r\nµ\r\n"sv, "1\rµ\r"sv, "\uFEFF1\nµ\n"sv, "\377\3761\0\r\0\n\0\265\0\n\0"sv,
                                       "\376\377\0001\0\n\0\265\0\r"sv})
    EXPECT_EQ(read_text(folder.write("text", bytes)), "1\nµ\n");
  EXPECT_EQ(lacks(error_of([&] { read_text(folder.write("unmarked", "1\0\n\0"sv)); }), {"unmarked", "UTF-8"}), "");
}

}  // namespace
}  // namespace fabrisim
