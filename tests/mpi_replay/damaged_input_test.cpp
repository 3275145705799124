#include <fmt/format.h>
#include <gtest/gtest.h>

#include "models/topology/host_list.hpp"
#include "models/topology/site/site_file.hpp"
#include "protocols/mpi/environment/job_script.hpp"
#include "sim/io/files.hpp"
#include "sim/settings/settings_yaml.hpp"
#include "support/dumpi_writer.hpp"
#include "tools/studies/rules/rules.hpp"

namespace fabrisim {
namespace {

class DamagedInput : public testing::Test {
 protected:
  static std::string repeated(const std::string& text, int times) {
    std::string all;
    for (; times > 0; --times) all += text;
    return all;
  }
  std::string trace_error(const std::string& name, const std::string& text) {
    return error_of([&] { load_workload(folder.write(name, text)); });
  }
  std::string dumpi_error(const std::vector<std::string>& ranks) {
    return error_of([&] { load_workload(write_dumpi(folder, ranks)); });
  }
  std::string yaml_error(const std::string& text) {
    return error_of([&] { read_yaml_file(folder.write("m.yaml", text), Source::file); });
  }

  Folder folder;
};

TEST_F(DamagedInput, AnOverlongPathIsAMissingRankFile) {
  EXPECT_EQ(lacks(trace_error("t.meta", "numprocs=1\nfileprefix=" + std::string(300, 't')), {"rank 0", "missing"}), "");
  EXPECT_EQ(lacks(trace_error("list.txt", repeated("a/", 1'000'000)), {"rank 0", "missing"}), "");
}

TEST_F(DamagedInput, ADumpiClockDoesNotWrap) {
  using namespace std::string_literals;
  const std::string meta = write_dumpi(folder, {""});
  std::string bytes = read_bytes(folder.path("t-0000.bin"));
  // Two barriers, each of which ends half a turn of the 16-bit seconds after the other.
  const std::string turn = "\0\x34\x08\0\0\0\0\0\0\0\0\0\0\0\0\0\2"s + "\0\x34\x08\x80\0\0\0\0\0\x80\0\0\0\0\0\0\2"s;
  const std::size_t body = bytes.size() - 64;
  bytes.insert(body, std::string(8, '\0') + repeated(turn, 150'000) + "\x01\x25");
  bytes[bytes.size() - 17] = static_cast<char>(body);
  folder.write("t-0000.bin", bytes);
  EXPECT_EQ(lacks(error_of([&] { load_workload(meta); }), {"rank 0", "clock", "30 days"}), "");
}

TEST_F(DamagedInput, AGridIsNoLargerThanTheJob) {
  const std::string grid = "99 h2 i3 i[2000000000,2000000000,2000000000] i[0,0,0] i0 h4; 111 i3 h4 i[0,0,0] h5";
  EXPECT_EQ(lacks(dumpi_error({grid, grid}), {"more places"}), "");
}

TEST_F(DamagedInput, TheSumOfAllSendsDoesNotWrap) {
  WorkloadInfo info;
  info.p2p.bytes = Bytes(std::int64_t{1} << 62);
  EXPECT_EQ(lacks(error_of([&] { info.count_send(size_limit); }), {"limit of 4 EiB"}), "");
}

TEST_F(DamagedInput, LongHostNamesAreRefusedBeforeTheyAreMultiplied) {
  const std::string zeros(1'000'000, '0');
  for (const std::string& list : {"[0-99999]" + zeros, "[" + zeros + "-99999]", zeros.substr(0, 254) + "[9-10]"})
    EXPECT_EQ(lacks(error_of([&] { expand_host_list(list); }), {"255 characters"}), "");
}

TEST_F(DamagedInput, SpellingsOfARateAreOneClassOfLink) {
  const auto classes = [&](const std::string& rate) {
    Settings settings("site");
    const std::string text =
        "Switch 2 \"S-1\"\n[1] \"H-2\"[1] # \"a\" lid 1 4xEDR\n[2] \"H-3\"[1] # \"b\" lid 2 " + rate;
    return read_ibnetdiscover(folder.write("site.txt", text), settings)->link_classes().size();
  };
  EXPECT_EQ(classes("004xEDR"), classes("4xEDR"));
}

TEST_F(DamagedInput, YamlThatWouldFillTheMemoryIsRefused) {
  EXPECT_EQ(lacks(yaml_error(",\n"), {"m.yaml:1", "comma"}), "");
  EXPECT_EQ(lacks(yaml_error("a: " + std::string(3000, '[')), {"limit of 8 levels"}), "");
  EXPECT_EQ(lacks(yaml_error("a:\n" + repeated("- 1\n", 500'000)), {"limit of 500,000"}), "");
  std::string aliases = "a: &a " + std::string(100'000, 'x') + "\n";
  for (int key = 0; key < 1000; ++key) aliases += fmt::format("k{}: *a\n", key);
  EXPECT_EQ(lacks(yaml_error(aliases), {"aliases", "limit"}), "");
}

TEST_F(DamagedInput, AJobScriptHasLimits) {
  const auto error = [&](const std::string& text) {
    return error_of([&] { read_job_script(folder.write("job.sh", text)); });
  };
  EXPECT_EQ(lacks(error(std::string(5'000'000, '#')), {"job.sh", "limit of 4 MiB"}), "");
  std::string script;
  for (int name = 0; name < 3000; ++name) script += fmt::format("export A{}=1\n", name);
  EXPECT_EQ(lacks(error(script + repeated("srun a\n", 700)), {"job.sh", "limit of 2,000,000"}), "");
}

TEST_F(DamagedInput, MpibenchCountsAreNotCutToFit) {
  const std::string path = folder.write(
      "bench.out", "Bcast Bytes: 8 Iters: 1 Avg: 1 Min: 1 Max: 1 Comm: MPI_COMM_WORLD Ranks: 4294967298\n");
  EXPECT_EQ(lacks(error_of([&] { read_mpibench(path, [](const std::string& /*warning*/) {}); }), {"out:1", "limit"}),
            "");
}

}  // namespace
}  // namespace fabrisim
