#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "models/topology/registry.hpp"
#include "sim/text.hpp"
#include "support/shell.hpp"

namespace fabrisim {
namespace {

class Cli : public testing::Test {
 protected:
  Outcome run(const std::string& arguments) { return shell(folder, "fabrisim " + arguments); }
  nlohmann::json json(const std::string& arguments) {
    const Outcome outcome = run(arguments + " --json");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
  }
  std::string refusal(const std::string& arguments, int status = 2) {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.status, status) << arguments;
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  }

  Folder folder;
  const std::string ideal = " --on example-fat-tree --mpi ideal --set nic.latency=0ns --set links.bandwidth=1GB/s ";
};

TEST_F(Cli, RunReportsInWordsAndInJson) {
  folder.write("t.txt", "0 sleep 0.002\n0 send 1 0 12288\n1 sleep 0.003\n1 recv 0 0 12288\n");
  const std::string arguments = "run t.txt --ppn 1 --compute-scale 0.5 --threads 4" + ideal;
  const auto result = json(arguments);
  EXPECT_DOUBLE_EQ(result["time_s"], 0.0015);
  EXPECT_EQ(result["nodes"], 2);
  EXPECT_EQ(result["messages"]["by_protocol"]["eager"], 1);
  EXPECT_EQ(result["hops"]["messages"], nlohmann::json({{"1", 1}}));
  EXPECT_EQ(result["packets"]["hops"], 3);
  EXPECT_EQ(result["unexpected"]["peak_bytes"], 12288);
  EXPECT_NEAR(result["links"]["max_utilization"], 3 * 4160e-9 / 0.0015, 1e-9);
  EXPECT_EQ(lacks(run(arguments).out,
                  {"2 on 2 of 512 nodes", "from --ppn", "1.5 ms", "1 eager", "node0 -> leaf0", "1           12 KiB"}),
            "");
}

TEST_F(Cli, BenchLatencyFindsAPairThatFarApart) {
  const auto rows = json("bench latency --switches 5 --sizes 0,16385" + ideal)["rows"];
  const double empty = 6 * 50e-9 + 5 * 150e-9 + 64e-9;
  EXPECT_NEAR(rows[0]["time_s"], empty, 1e-12);
  EXPECT_NEAR(rows[1]["time_s"], 3 * empty + (16385 + 4 * 64) * 1e-9, 1e-12);
  EXPECT_EQ(rows[1]["protocol"], "rendezvous");
  EXPECT_EQ(lacks(refusal("bench latency --switches 2" + ideal), {"0, 1, 3, 5"}), "");
}

TEST_F(Cli, OtherCommandsAnswerInJson) {
  EXPECT_EQ(json("describe example-torus --set 'topology.dims=[4, 4]'")["switch_links"], 32);
  EXPECT_NEAR(json("saturate --on example-torus --loads 20% --duration 50us")["rows"][0]["accepted"], 0.2, 0.01);
  EXPECT_EQ(json("list")["topologies"].size(), topology_kinds().size());
  folder.write("t.txt", "0 barrier\n0 ibcast 1\n1 barrier\n");
  EXPECT_EQ(json("inspect t.txt")["collectives"]["barrier"], 2);
  EXPECT_EQ(json("inspect t.txt")["incomplete"]["MPI_Ibcast"], 1);
}

TEST_F(Cli, ExitStatusTellsBadInputFromDeadlock) {
  folder.write("stuck.txt", "0 recv 1 0 8\n1 recv 0 0 8\n");
  EXPECT_EQ(lacks(refusal("run stuck.txt --json" + ideal, 3), {"deadlock"}), "");
  EXPECT_EQ(lacks(refusal("run missing" + ideal), {"missing"}), "");
  EXPECT_EQ(lacks(refusal("run barrier:ranks=2"), {"--on"}), "");
  EXPECT_EQ(lacks(refusal("run barrier:ranks=2 --ppn 9" + ideal), {"9", "8 cores"}), "");
  EXPECT_EQ(lacks(refusal("run barrier:ranks=2 --threads 0" + ideal), {"--threads"}), "");
  EXPECT_EQ(lacks(refusal("describe example-tours"), {"example-torus"}), "");
  folder.write("lost.txt", "0 send 1 4 8\n1 init\n");
  EXPECT_EQ(lacks(run("run lost.txt --json" + ideal).err, {"never received", "tag 4"}), "");
}

TEST_F(Cli, SaturateFindsItsOwnPoint) {
  const auto found = json(
      "saturate --on example-fat-tree --set 'topology={down: [8, 4], up: [2]}' --pattern group-shift --duration 2ms");
  EXPECT_NEAR(found["saturation"], 0.25, 0.01);
}

TEST_F(Cli, NamesStayText) {
  folder.write("odd.yaml", "extends: example-torus\nname: \"a\\e[2J\\\"b\"\n");
  EXPECT_EQ(json("describe odd.yaml")["name"], "a\033[2J\"b");
  EXPECT_EQ(lacks(run("describe odd.yaml").out, {"a?[2J\"b"}), "");
}

std::vector<std::string> manual_pages() {
  std::vector<std::string> pages{read_file(FABRISIM_SOURCE "/README.md")};
  for (const auto& page : std::filesystem::directory_iterator(FABRISIM_SOURCE "/docs")) {
    if (page.path().extension() == ".md") pages.push_back(read_file(page.path()));
  }
  return pages;
}

TEST_F(Cli, TheManualsExamplesRun) {
  std::filesystem::create_directory_symlink(FABRISIM_SOURCE "/configs", folder.path("configs"));
  int examples = 0;
  for (const std::string& page : manual_pages()) {
    for (const std::string_view line : split(page, "\n")) {
      if (!line.starts_with("$ fabrisim ")) continue;
      const Outcome outcome = shell(folder, std::string(line.substr(2)));
      EXPECT_EQ(outcome.status, 0) << line << "\n" << outcome.err;
      ++examples;
    }
  }
  EXPECT_GT(examples, 5);
}

}  // namespace
}  // namespace fabrisim
