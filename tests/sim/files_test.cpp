#include "sim/io/files.hpp"

#include <gtest/gtest.h>

#include <csignal>
#include <thread>

#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

/// The signal goes to this thread, which is not the one that writes.
void interrupt_a_write(const Folder& folder) {
  static_cast<void>(std::signal(SIGINT, SIG_DFL));
  const std::jthread writer([&] { write_whole(folder.path("result"), std::string(4'000'000, 'x')); });
  while (std::filesystem::is_empty(folder.path())) std::this_thread::yield();
  static_cast<void>(std::raise(SIGINT));
}

TEST(WriteWholeDeathTest, AnInterruptOnAnotherThreadLeavesNoPartialFile) {
  const Folder folder;
  EXPECT_EXIT(interrupt_a_write(folder), testing::KilledBySignal(SIGINT), "");
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    EXPECT_EQ(entry.path().filename(), "result");
    EXPECT_EQ(entry.file_size(), 4'000'000);
  }
}

}  // namespace
}  // namespace fabrisim
