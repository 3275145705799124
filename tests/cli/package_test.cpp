#include "cli/commands.hpp"
#include "sim/text.hpp"

namespace fabrisim {
namespace {

using Package = CommandTest;

TEST_F(Package, AMovedTreeRunsAndAnotherProjectExtendsIt) {
  const std::string build = std::filesystem::path(FABRISIM_PROGRAM).parent_path().parent_path();
  output_of(fmt::format("cmake --install '{}' --prefix \"$PWD/first\" && mv first 'moved here'", build));
  output_of(
      "'moved here/bin/fabrisim' run barrier:ranks=4 --on spock --ppn 1 --set routing.algorithm=deterministic --model "
      "flow --out out");
  output_of(std::string(open_mpi_anywhere) + "'moved here/bin/fabrisim' record -o trace -- mpirun.openmpi -n 1 " +
            lammps_melt);
  output_of(
      "cd 'moved here/include/fabrisim' && find . -name '*.hpp' | sed 's/.*/#include \"&\"/' | c++ -std=c++20 -I. "
      "-fsyntax-only -x c++ -");
  output_of("cmake -S '" FABRISIM_SOURCE
            "/tools/example' -B example -G Ninja -DCMAKE_PREFIX_PATH=\"$PWD/moved here\" && cmake --build example");
  folder.write("mesh.yaml", "extends: small.yaml\ntopology: {kind: full-mesh, switches: 4, nodes_per_switch: 2}\n");
  const Json result = Json::parse(
      output_of("example/fabrisim-mesh run alltoall:ranks=8,size=900 --on mesh.yaml --ppn 1 --model flow --json"));
  // Each rank has one peer on its own switch, and six that are two switches away.
  EXPECT_EQ(result["packets"]["hops"], 8 * (1 + 6 * 2));
  output_of("example/fabrisim-sweep quickest");
  EXPECT_EQ(json("rerun quickest")["same_digest"], true);
  EXPECT_LE(std::stoi(output_of("find 'moved here/include' -type f | wc -l")), 50);
}

TEST_F(Package, CompletionKnowsCommandsOptionsAndPresets) {
  const auto offered = [&](const std::string& words) {
    return output_of(fmt::format("bash -c '. " FABRISIM_SOURCE
                                 "/tools/packaging/completion.bash; COMP_WORDS=(fabrisim {}); "
                                 "COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _fabrisim; echo -n ${{COMPREPLY[*]}}'",
                                 words));
  };
  EXPECT_EQ(offered("sw"), "sweep");
  EXPECT_EQ(offered("tune th"), "thresholds");
  EXPECT_EQ(offered("tune thresholds --mem"), "--memory-limit");
  EXPECT_EQ(offered("run --on fr"), "frontier");
  EXPECT_EQ(offered("run --on = fr"), "frontier");
  EXPECT_EQ(offered("describe fr"), "frontier");
  EXPECT_EQ(offered("run wav"), "wavefront:");
  EXPECT_EQ(offered("run --model an"), "analytic");
  EXPECT_EQ(offered("saturate --pattern to"), "tornado");
}

TEST_F(Package, EveryCommandsHelpHasAnExampleOfIt) {
  for (const std::string group : {"", "bench ", "tune "}) {
    const std::string commands =
        run(group + "--help | sed '1,/^Subcommands/d; /^Example/,$d' | grep -oE '^  [a-z_-]+'");
    EXPECT_GE(split(commands, "\n").size(), 3);
    for (const std::string_view word : split(commands, "\n")) {
      const std::string command = group + std::string(word);
      EXPECT_EQ(lacks(run(command + " --help"), {"Example:\n  fabrisim " + command}), "");
    }
  }
}

TEST_F(Package, TellsTheProjectsVersion) {
  EXPECT_EQ(run("--version"),
            output_of("sed -n 's/^project(fabrisim VERSION \\([^ ]*\\).*/fabrisim \\1/p' '" FABRISIM_SOURCE
                      "/CMakeLists.txt'"));
}

TEST_F(Package, TheKeysPageIsWhatTheProgramDeclares) {
  EXPECT_EQ(read_file(FABRISIM_SOURCE "/docs/keys.md"), run("keys")) << "run: fabrisim keys > docs/keys.md";
}

}  // namespace
}  // namespace fabrisim
