#include <gtest/gtest.h>

#include "sim/settings/settings_yaml.hpp"
#include "sim/text.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

System system_with(const std::string& machine, const std::vector<std::string>& environment,
                   const std::string& library = "") {
  return load_system({machine, {}, library, {}, environment});
}

std::string words_of(const System& system) { return join(system.settings.warnings()); }

TEST(Constraints, MvapichDoesNotStartWithAnEagerSizeOfHalfItsQueue) {
  for (const auto& [machine, half] : {std::pair("ranger", 65536), {"hyperion", 131072}}) {
    const auto fault = [name = machine](const std::vector<std::string>& environment) {
      return error_of([&] { system_with(name, environment); });
    };
    EXPECT_EQ(fault({fmt::format("MV2_SMP_EAGERSIZE={}", half - 1)}), "");
    EXPECT_EQ(lacks(fault({fmt::format("MV2_SMP_EAGERSIZE={}", half)}), {"MPI_Init", "MV2_SMP_QUEUE_LENGTH"}), "");
    EXPECT_EQ(fault({fmt::format("MV2_SMP_EAGERSIZE={}", half), "MV2_SMP_QUEUE_LENGTH=1M"}), "");
    EXPECT_NE(fault({"MV2_SMP_QUEUE_LENGTH=16K"}), "");
  }
}

TEST(Constraints, MvapichKeepsItsBufferAndRaisesItsStripingThreshold) {
  const System alone = system_with("lassen", {"MV2_IBA_EAGER_THRESHOLD=128K"});
  EXPECT_EQ(alone.library.remote.eager_piece, Bytes(32768 - 32));
  EXPECT_EQ(alone.library.rendezvous.stripe_above, kibibytes(64));
  EXPECT_EQ(lacks(words_of(alone), {"MV2_VBUF_TOTAL_SIZE", "pieces"}), "");
  const System both = system_with("lassen", {"MV2_IBA_EAGER_THRESHOLD=128K", "MV2_VBUF_TOTAL_SIZE=128K"});
  EXPECT_EQ(both.library.rendezvous.stripe_above, kibibytes(256));
  EXPECT_EQ(words_of(both), "");
  const System low = system_with("lassen", {"MV2_STRIPING_THRESHOLD=1K"});
  EXPECT_EQ(low.library.rendezvous.stripe_above, kibibytes(32));
  EXPECT_EQ(lacks(words_of(low), {"raises"}), "");
}

TEST(Constraints, CxiDiscardsWhatItsOverflowBufferCannotHold) {
  const auto cxi = [](const std::vector<std::string>& environment) {
    return system_with("example-torus", environment, "cray-mpich-cxi");
  };
  const System over = cxi({"FI_CXI_RDZV_THRESHOLD=12582913"});
  EXPECT_EQ(over.library.remote.limits.eager, Bytes(16384 + 2049));
  EXPECT_EQ(lacks(words_of(over), {"FI_CXI_OFLOW_BUF_SIZE", "as 16384"}), "");
  EXPECT_EQ(cxi({"FI_CXI_RDZV_THRESHOLD=12582000"}).library.remote.limits.eager, Bytes(12582000));
  EXPECT_EQ(cxi({"FI_CXI_OFLOW_BUF_SIZE=17000"}).library.remote.limits.eager, Bytes(16384));
  EXPECT_EQ(cxi({"FI_CXI_RDZV_THRESHOLD=500"}).library.rendezvous.first_part, Bytes(500));
  const System roomy = cxi({"FI_CXI_RDZV_THRESHOLD=16777216", "FI_CXI_OFLOW_BUF_SIZE=33554432"});
  EXPECT_EQ(roomy.library.remote.limits.eager, mebibytes(16) + Bytes(2049));
  EXPECT_EQ(roomy.library.matching.unexpected_limit, mebibytes(96));
  EXPECT_EQ(words_of(roomy), "");
}

TEST(Constraints, OneThatNamesNoSizeIsRefused) {
  const Folder folder;
  const std::string profile = folder.write(
      "own.yaml", "extends: mvapich2\nconstraints:\n  a: {of: MV2_NONE, within: MV2_SMP_EAGERSIZE, otherwise: fail}\n");
  EXPECT_EQ(lacks(error_of([&] { system_with("example-torus", {}, profile); }), {"own.yaml:3", "MV2_NONE"}), "");
}

TEST(Flags, AreReadAsEachLibraryReadsThem) {
  const Folder folder;
  const std::string profile = folder.write("own.yaml", R"(thread_multiple: true
variables:
  A: {spelling: [A_FIRST, A_SECOND], sets: mpi.thread_multiple, syntax: mpich-flag}
  B: {sets: mpi.thread_multiple, syntax: openmpi-flag}
  C: {sets: mpi.progress, syntax: c-flag, values: [false=in-calls, true=asynchronous]}
)");
  const auto own = [&](const std::vector<std::string>& environment) {
    return system_with("example-torus", environment, profile);
  };
  for (const char* on : {"A_FIRST=ON", "A_SECOND=yes", "B=Enabled", "B=-2", "B=t", "B=off"})
    EXPECT_TRUE(own({on}).library.thread_multiple) << on;
  for (const char* off : {"A_FIRST=off", "A_SECOND=FALSE", "B=N", "B=00"})
    EXPECT_FALSE(own({off}).library.thread_multiple) << off;
  for (const char* bad : {"A_FIRST=True", "A_FIRST=2"}) EXPECT_NE(error_of([&] { own({bad}); }), "") << bad;
  EXPECT_EQ(lacks(words_of(own({"B=off"})), {"keeps its default"}), "");
  EXPECT_FALSE(own({"A_FIRST=0", "A_SECOND=1"}).library.thread_multiple);
  EXPECT_TRUE(own({"C=2"}).library.asynchronous);
  EXPECT_FALSE(own({"C=true"}).library.asynchronous);
}

TEST(Ucx, BlockingSendsHaveTheirOwnThresholdUnlessOneIsChosen) {
  const auto limits = [](const std::vector<std::string>& environment) {
    return system_with("example-torus", environment, "openmpi4-ucx").library;
  };
  const Bytes size(100'000);
  EXPECT_EQ(limits({}).remote.limits.protocol_for(size, true), Protocol::eager);
  EXPECT_EQ(limits({}).remote.limits.protocol_for(size, false), Protocol::rendezvous);
  EXPECT_EQ(limits({"UCX_RNDV_THRESH=auto"}).remote.limits.protocol_for(size, true), Protocol::eager);
  for (const char* variable : {"UCX_RNDV_SEND_NBR_THRESH=64k", "UCX_RNDV_SEND_NBR_THRESH=auto", "UCX_RNDV_THRESH=8k"})
    EXPECT_EQ(limits({variable}).remote.limits.protocol_for(size, true), Protocol::rendezvous) << variable;
  const Library both = limits({"UCX_RNDV_THRESH=inter:8k", "UCX_RNDV_SEND_NBR_THRESH=1m"});
  EXPECT_EQ(both.remote.limits.protocol_for(size, true), Protocol::rendezvous);
  EXPECT_EQ(both.local.limits.protocol_for(Bytes(500'000), true), Protocol::eager);
}

TEST(Ucx, AResolvedMachineKeepsWhichThresholdHolds) {
  const Folder folder;
  for (const char* variable : {"UCX_RNDV_THRESH=auto", "UCX_RNDV_THRESH=8k"}) {
    const System first = system_with("example-torus", {variable}, "openmpi4-ucx");
    const System again = system_with(folder.write("resolved.yaml", write_yaml(first.settings)), {});
    EXPECT_EQ(again.library.remote.limits.blocking_eager, first.library.remote.limits.blocking_eager) << variable;
  }
}

double one_message_s(const std::vector<std::string>& settings, std::int64_t bytes) {
  return to_seconds(
      run_on(plain_system(one_switch, settings), {{send_to(1, 0, Bytes(bytes))}, {receive_from(0, 0)}}).time);
}

TEST(Rendezvous, MoreRailsOpenMoreNicsThanAMachinesDefault) {
  const auto usable = [](std::vector<std::string> variables) {
    return load_system({.machine = "leonardo", .environment = std::move(variables)}).library.nics.usable.size();
  };
  EXPECT_EQ(usable({}), 2);
  EXPECT_EQ(usable({"UCX_MAX_RNDV_RAILS=1"}), 2);
  EXPECT_EQ(usable({"UCX_MAX_RNDV_RAILS=4"}), 4);
}

TEST(Rendezvous, StripesOverNoMoreRailsThanItMayAndCanFill) {
  const auto rails = [](const std::string& setting) {
    return one_message_s({"node.nics=4"}, 4'000'000) /
           one_message_s({"node.nics=4", "mpi.rendezvous.stripe_above=0", setting}, 4'000'000);
  };
  EXPECT_NEAR(rails("mpi.rendezvous.rails=2"), 2, 0.02);
  EXPECT_NEAR(rails("mpi.rendezvous.rails=9"), 4, 0.02);
  EXPECT_NEAR(rails("mpi.rendezvous.least_stripe=1300000"), 3, 0.02);
}

TEST(Eager, PiecesOverlapTheCopiesWithTheTransfer) {
  // Each of the two copies takes as long as the wire.
  std::vector<std::string> settings{"mpi.eager_limit=1MiB", "mpi.buffered_eager=true", "node.copy_bandwidth=1GB/s"};
  EXPECT_NEAR(one_message_s(settings, 1'000'000), 3.024e-3, 1e-5);
  settings.emplace_back("mpi.eager_piece=10000");
  EXPECT_NEAR(one_message_s(settings, 1'000'000), 1.044e-3, 1e-5);
}

}  // namespace
}  // namespace fabrisim
