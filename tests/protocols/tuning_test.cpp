#include <gtest/gtest.h>

#include "protocols/collectives/node_map.hpp"
#include "protocols/tuning/tuning_file.hpp"
#include "sim/text.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

using enum Collective;

System library(const std::string& name, const std::vector<std::string>& environment = {}) {
  return load_system({.machine = "example-torus", .library = name, .environment = environment});
}

System with_file(const Folder& folder, const TuningFormat& format, const std::string& text) {
  std::vector environment{fmt::format("{}={}", format.variable, folder.write("rules", text))};
  if (!format.enabler.empty()) environment.emplace_back(format.enabler);
  return library(std::string(format.profile), environment);
}

/// With `ppn` ranks on each node, and any left over on the last.
std::string choice_of(const System& system, CollectiveCall call, std::uint32_t ppn = 1) {
  std::vector<NodeId> nodes(call.size);
  for (std::uint32_t rank = 0; rank < call.size; ++rank) nodes[rank] = rank / ppn;
  const NodeMap map(nodes);
  call.nodes = &map;
  call.selection = &system.library.collectives;
  const AlgorithmChoice choice = call.selection->choice_for(call);
  return std::string(choice.algorithm->name) + (choice.width != 0 ? fmt::format(" width {}", choice.width) : "") +
         (choice.segment > Bytes() && choice.segment < size_limit ? fmt::format(" segment {}", choice.segment.count())
                                                                  : "");
}

CollectiveCall call_of(Collective kind, std::uint32_t ranks, std::int64_t bytes = 0) {
  return {.kind = kind, .size = ranks, .bytes = Bytes(bytes)};
}

TEST(Tuning, OpenMpiHandsOverWhatAnAlgorithmIsNotMadeFor) {
  const System system = library("openmpi4-ucx");
  EXPECT_EQ(choice_of(system, call_of(allreduce, 32, 120)), "recursive-doubling");
  EXPECT_EQ(choice_of(system, call_of(allreduce, 32, 128)), "linear");
  EXPECT_EQ(choice_of(system, call_of(allreduce, 32, 256)), "rabenseifner");
  EXPECT_EQ(choice_of(system, call_of(allgather, 16, 8)), "recursive-doubling");
  EXPECT_EQ(choice_of(system, call_of(allgather, 12, 8)), "bruck");
  CollectiveCall one_element = call_of(bcast, 16, 1 << 20);
  one_element.element = one_element.bytes;
  EXPECT_EQ(choice_of(system, one_element), choice_of(system, call_of(bcast, 16, 1 << 20)));
  CollectiveCall ordered = call_of(reduce, 100, 8);
  ordered.commutes = false;
  EXPECT_EQ(choice_of(system, ordered), "in-order-binary");
}

TEST(Tuning, HanTakesCallsOnSeveralNodesUnlessItStandsAside) {
  const System five = library("openmpi-ucx");
  EXPECT_EQ(choice_of(five, call_of(bcast, 64, 8), 8), "han");
  for (const std::uint32_t ppn : {1U, 64U, 10U}) EXPECT_EQ(choice_of(five, call_of(bcast, 64, 8), ppn), "k-nomial");
  EXPECT_EQ(choice_of(five, call_of(allreduce, 64, 8), 10), "han");
  EXPECT_EQ(choice_of(five, call_of(alltoall, 64, 8), 8), "bruck");
  for (const char* const aside :
       {"OMPI_MCA_coll=^hcoll,han", "OMPI_MCA_coll=tuned,basic", "OMPI_MCA_coll_han_priority=0"})
    EXPECT_EQ(choice_of(library("openmpi-ucx", {aside}), call_of(bcast, 64, 8), 8), "k-nomial") << aside;
  EXPECT_EQ(choice_of(library("openmpi4-ucx"), call_of(bcast, 64, 8), 8), "k-nomial");
  EXPECT_EQ(choice_of(library("openmpi4-ucx", {"OMPI_MCA_coll_han_priority=100"}), call_of(bcast, 64, 8), 8), "han");
}

TEST(Tuning, AFileChangesOnlyTheCallsThatItsWinnersName) {
  const Winners winners{
      {allreduce, {{6, {{Bytes(64), "recursive-doubling"}, {Bytes(4097), ""}}}}},
      {alltoall, {{6, {{Bytes(8), "bruck"}, {Bytes(9), ""}}}, {7, {{Bytes(512), "pairwise"}, {Bytes(513), ""}}}}}};
  const auto winner_of = [](const CollectiveCall& call) -> std::string {
    if (call.non_blocking) return "";
    if (call.kind == allreduce && call.size == 6 && call.bytes >= Bytes(64) && call.bytes <= Bytes(4096))
      return "recursive-doubling";
    if (call.kind == alltoall && call.size == 6 && call.bytes == Bytes(8)) return "bruck";
    return call.kind == alltoall && call.size == 7 && call.bytes == Bytes(512) ? "pairwise" : "";
  };
  for (const TuningFormat& format : {open_mpi_tuning(), mpich_tuning()}) {
    const Folder folder;
    const System own = library(std::string(format.profile));
    const System tuned = with_file(folder, format, format.write(winners, kibibytes(64)));
    EXPECT_EQ(join(tuned.settings.warnings()), join(own.settings.warnings()));
    Random random(1, 0, 0);
    for (int draw = 0; draw < 40'000; ++draw) {
      const auto ranks = draw % 2 == 0 ? between(random, 2, 9) : between(random, 2, 300);
      const std::int64_t bytes = (std::int64_t{random.below(4) == 0 ? 3 : 1} << random.below(22)) + random.below(3) - 1;
      CollectiveCall call = call_of(static_cast<Collective>(random.below(collective_names.size())), ranks,
                                    std::max<std::int64_t>(bytes, 1));
      call.user_operator = random.below(4) == 0;
      call.commutes = !call.user_operator || random.below(2) == 0;
      call.non_blocking = random.below(4) == 0;
      const std::uint32_t ppn = winner_of(call).empty() && random.below(2) == 0 ? 2 : 1;
      ASSERT_EQ(choice_of(tuned, call, ppn), winner_of(call).empty() ? choice_of(own, call, ppn) : winner_of(call))
          << format.name << ": " << name_of(call.kind) << " of " << bytes << " on " << ranks << " at " << ppn;
    }
  }
}

TEST(Tuning, OpenMpisRulesAreReadWithTheirOptions) {
  const Folder folder;
  const System system = with_file(folder, open_mpi_tuning(), R"(rule-file-version-2
3
7 1 4 3 # bcast
0 6 0 0
0x400 2 4 8192
9223372036854775807 0 0 0
3 1 2 2 # alltoall
0 4 0 0 8
4096 2 0 0
17 1 1 1 0 1 0 0 # a neighbourhood collective
)");
  EXPECT_EQ(choice_of(system, call_of(bcast, 2, 1023)), "binomial");
  EXPECT_EQ(choice_of(system, call_of(bcast, 900, 1024)), "chain width 4 segment 8192");
  EXPECT_EQ(choice_of(system, call_of(alltoall, 16, 255)), "linear width 8");
  EXPECT_EQ(choice_of(system, call_of(alltoall, 16, 256)), "pairwise");
  EXPECT_EQ(
      lacks(error_of([&] { with_file(folder, open_mpi_tuning(), "1 7 1 2 1\n8 6 0 0\n"); }), {"rules:2", "must be 0"}),
      "");
  EXPECT_EQ(
      lacks(error_of([&] { with_file(folder, open_mpi_tuning(), R"({"rule_file_version": 3})"); }), {"Open MPI 6"}),
      "");
}

TEST(Tuning, ARuleRefusesAnOptionThatItsAlgorithmWouldIgnore) {
  EXPECT_EQ(lacks(error_of([] { Rule(allreduce, "rabenseifner segment 8KiB"); }), {"takes no segment"}), "");
  EXPECT_EQ(lacks(error_of([] { Rule(bcast, "chain width 0"); }), {"from 1"}), "");
  EXPECT_EQ(lacks(error_of([] { Rule(bcast, "chain when ranks < 4"); }), {"if CONDITION"}), "");
}

}  // namespace
}  // namespace fabrisim
