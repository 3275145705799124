#include <gtest/gtest.h>

#include "sim/text.hpp"
#include "support/fixtures.hpp"
#include "support/shell.hpp"

namespace fabrisim {
namespace {

System with(const std::string& library, const std::vector<std::string>& environment, const std::string& script = "") {
  const Folder folder;
  return load_system(
      {"example-torus", {}, library, {}, environment, script.empty() ? "" : folder.write("job.sh", script)});
}

std::int64_t eager_limit(const System& system) { return system.library.remote.limits.eager.count(); }

TEST(Variables, AreReadAsTheirLibraryReadsThem) {
  EXPECT_EQ(eager_limit(with("pami", {"PAMID_RZV=8k"})), 8191);
  EXPECT_EQ(eager_limit(with("pami", {"PAMID_EAGER=100", "PAMID_RZV=8K"})), 99);
  EXPECT_EQ(eager_limit(with("pami", {"PAMID_EAGER=8KiB"})), 2047);
  EXPECT_EQ(eager_limit(with("cray-mpich-rxm", {"FI_OFI_RXM_BUFFER_SIZE=0x8000"})), 32768);
  EXPECT_EQ(eager_limit(with("cray-mpich-cxi", {"FI_CXI_RDZV_THRESHOLD=0"})), 192 + 2049);
  EXPECT_EQ(eager_limit(with("cray-mpich-cxi", {"FI_CXI_RDZV_THRESHOLD=4096", "FI_CXI_RDZV_GET_MIN=0"})), 4096);
  EXPECT_EQ(eager_limit(with("mvapich2", {"MV2_IBA_EAGER_THRESHOLD=64K"})), 65536 - 32);
  EXPECT_EQ(eager_limit(with("openmpi-ucx", {"UCX_RNDV_THRESH=intra:1k,inter:8kb"})), 8191);
  EXPECT_EQ(with("cray-mpich-rxm", {"FI_OFI_RXM_BUFFER_SIZE=65536"}).library.remote.limits.protocol_for(Bytes(70000)),
            Protocol::rendezvous);
}

TEST(Variables, ThoseWithNoEffectGetAWord) {
  const auto warnings = [](const std::string& library, const std::string& variable) {
    return join(with(library, {variable}).settings.warnings());
  };
  EXPECT_EQ(lacks(warnings("pami", "PAMID_EAGR=1"), {"not modelled", "PAMID_EAGER"}), "");
  EXPECT_EQ(lacks(warnings("pami", "UCX_RNDV_THRESH=1"), {"not a variable of the library pami"}), "");
  EXPECT_EQ(lacks(warnings("cray-mpich-rxm", "FI_OFI_RXM_SAR_LIMIT=256K"), {"reads '256K' as 256"}), "");
  EXPECT_EQ(warnings("pami", "PAMID_EAGER=1"), "");
  const Outcome outcome =
      shell(Folder(),
            "fabrisim bench latency --on spock --sizes 8 --env MPICH_OFI_NUM_NICS=1 --env MPICH_GPU_IPC_THRESHOLD=1");
  EXPECT_EQ(lacks(outcome.err, {"one NIC each", "no buffer was on a GPU"}), "");
}

TEST(JobScript, OnlyWhatTheFirstLaunchSeesCounts) {
  const System system = with("pami", {},
                             "#!/bin/bash\r\n#SBATCH --distribution=cyclic\r\nPAMID_EAGER='4K' # a comment\r\nexport "
                             "PAMID_EAGER X=$HOME\r\nPAMID_SHORT=1\r\nsrun ./a\r\nexport PAMID_EAGER=1\r\n");
  EXPECT_EQ(eager_limit(system), 4095);
  EXPECT_EQ(lacks(join(system.settings.warnings()),
                  {"--distribution", "PAMID_SHORT is not exported", "after the first launch"}),
            "");
  EXPECT_EQ(eager_limit(with("pami", {"PAMID_EAGER=9"}, "export PAMID_EAGER=$N\n")), 8);
}

TEST(JobScript, AValueThatOnlyRunningItWouldTellIsRefused) {
  for (const char* script :
       {"export PAMID_EAGER=$((4*1024))\n", "export PAMID_EAGER=\"${N:-1}\"\n",
        "if [ -n \"$A\" ]; then\n  export PAMID_EAGER=1\nfi\n", "test -f a && export PAMID_EAGER=1\n",
        "for n in 1 2; do export PAMID_EAGER=$n; srun a; done\n"}) {
    EXPECT_EQ(lacks(error_of([&] { with("pami", {}, script); }), {"job.sh:", "PAMID_EAGER", "--env"}), "") << script;
  }
}

TEST(JobScript, AVariableIsTakenOrNamed) {
  EXPECT_EQ(eager_limit(with("pami", {}, "PAMID_EAGER=9 timeout 10 srun a\n")), 8);
  for (const char* script : {"PAMID_EAGER=9 $RUN a\n", "export PAMID_EAGER=9\nsrun --export=NONE a\n"}) {
    const System system = with("pami", {}, script);
    EXPECT_EQ(eager_limit(system), 2047) << script;
    EXPECT_EQ(lacks(join(system.settings.warnings()), {"PAMID_EAGER"}), "") << script;
  }
  EXPECT_NE(error_of([] { with("pami", {}, "if true; then PAMID_EAGER=9 srun a; fi\n"); }), "");
}

TEST(RankReorder, ChoosesThePlacementUnlessItIsGiven) {
  Scenario scenario{config_of({.machine = "spock", .environment = {"MPICH_RANK_REORDER_METHOD=0"}}),
                    load_workload("barrier:ranks=4"),
                    {2}};
  EXPECT_EQ(place(scenario).placement()[1].node, 1);
  scenario.layout.placement = "block";
  EXPECT_EQ(place(scenario).placement()[1].node, 0);
  EXPECT_EQ(
      lacks(join(unused_settings(scenario, *scenario.machine.resolve())), {"MPICH_RANK_REORDER_METHOD has no effect"}),
      "");
}

TEST(Manual, NamesEveryVariable) {
  const std::string page = read_file(FABRISIM_SOURCE "/docs/libraries.md") + read_file(FABRISIM_SOURCE "/docs/nccl.md");
  for (const std::string& name : test_catalog().libraries.names()) {
    const std::string profile = read_file(test_catalog().libraries.find(name));
    for (const std::string_view line : split(profile, "\n")) {
      const std::string variable(trim(line.substr(0, line.find(':'))));
      const bool is_variable = variable == upper(variable) && variable.find('_') != std::string::npos;
      EXPECT_TRUE(!is_variable || page.find(variable) != std::string::npos) << variable;
    }
  }
}

TEST(Variables, EachReachesItsSetting) {
  const auto library = [](const std::string& name, const std::string& variable) {
    return with(name, {variable}).library;
  };
  EXPECT_EQ(library("pami", "PAMID_SHORT=65").remote.limits.immediate, Bytes(64));
  EXPECT_EQ(library("pami", "PAMID_RZV_LOCAL=8K").local.limits.eager, Bytes(8191));
  EXPECT_EQ(library("pami", "PAMI_ROUTING=4K").rendezvous.adaptive_above, kibibytes(4));
  EXPECT_EQ(library("mvapich2", "MV2_SMP_EAGERSIZE=1K").local.limits.eager, Bytes(992));
  EXPECT_EQ(library("cray-mpich-rxm", "FI_VERBS_MIN_RNR_TIMER=3").matching.retry_delay, microseconds(30));
  EXPECT_EQ(library("cray-mpich-cxi", "FI_CXI_RX_MATCH_MODE=hybrid").matching.place, MatchingSpec::Place::hybrid);
  EXPECT_EQ(library("cray-mpich-cxi", "MPICH_GPU_IPC_THRESHOLD=99").gpu.ipc_threshold, Bytes(99));
  EXPECT_EQ(library("cray-mpich-cxi", "MPICH_OFI_NIC_POLICY=NUMA").nics.policy, NicChoice::Policy::numa);
  EXPECT_EQ(library("cray-mpich-cxi", "MPICH_RANK_REORDER_METHOD=2").placement, "folded");
}

}  // namespace
}  // namespace fabrisim
