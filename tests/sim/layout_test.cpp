#include <gtest/gtest.h>

#include "support/shell.hpp"

namespace fabrisim {
namespace {

TEST(Layout, IncludesRunInNoCircleAmongTheFolders) {
  // Each include becomes a pair of folders, and tsort fails on a circle.
  const Outcome outcome =
      shell(Folder(), "cd '" FABRISIM_SOURCE
                      R"(' && grep -rE --include='*pp' '^#include "' sim models protocols mpi_replay tools |
    sed -E 's|:#include "| |; s|/[^/ ]*pp"?||g; s|([a-z_]+/[a-z_]+)/[^ ]*|\1|g' | cut -d ' ' -f 1,2 | tsort)");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(lacks(outcome.out, {"models/fabric\n", "tools/api\n"}), "");
}

}  // namespace
}  // namespace fabrisim
