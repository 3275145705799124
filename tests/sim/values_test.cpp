#include <gtest/gtest.h>

#include "sim/settings/settings_yaml.hpp"
#include "sim/statistics/histogram.hpp"
#include "sim/text.hpp"
#include "sim/units/quantity.hpp"
#include "support/fixtures.hpp"

namespace fabrisim {
namespace {

TEST(Quantity, ReadsWhatPeopleWrite) {
  for (const char* text : {"1500 ns", "1.5us", "1.5 µs", "1.5 μs", "0.0015ms", "1.5e-6 s", " 1.5\u00a0US "}) {
    EXPECT_EQ(parse_time(text), nanoseconds(1500)) << text;
  }
  for (const char* text : {"65536", "64KiB", "64 kib", "65.536 kB", "0.0625 MiB", "65536 bytes"}) {
    EXPECT_EQ(parse_bytes(text), kibibytes(64)) << text;
  }
  for (const char* text : {"12.5 GB/s", "100 Gb/s", "100Gbps", "12500 MBps", "100 Gbit/s"}) {
    EXPECT_DOUBLE_EQ(parse_bandwidth(text).bytes_per_s, 12.5e9) << text;
  }
  EXPECT_DOUBLE_EQ(parse_rate("20 M/s").per_s, 20e6);
  EXPECT_DOUBLE_EQ(parse_number("5%"), 0.05);
}

TEST(Quantity, RefusesWhatIsAmbiguous) {
  EXPECT_EQ(lacks(error_of([] { parse_time("100"); }), {"no unit"}), "");
  EXPECT_EQ(lacks(error_of([] { parse_rate("20"); }), {"no unit"}), "");
  EXPECT_EQ(lacks(error_of([] { parse_bandwidth("100 gb/s"); }), {"bits or bytes"}), "");
  EXPECT_EQ(lacks(error_of([] { parse_bytes("16 Kb"); }), {"bits or bytes"}), "");
  EXPECT_EQ(lacks(error_of([] { parse_bytes("16K"); }), {"unknown unit"}), "");
  EXPECT_EQ(lacks(error_of([] { parse_bandwidth("12,5 GB/s"); }), {"comma"}), "");
  EXPECT_EQ(lacks(error_of([] { parse_time("1e30 s"); }), {"limit"}), "");
  EXPECT_EQ(lacks(error_of([] { parse_time("nan s"); }), {"not a number"}), "");
}

TEST(Histogram, PercentilesAreRealSamplesWithinOnePercent) {
  TimeHistogram histogram;
  for (std::int64_t i = 1; i <= 10000; ++i) histogram.add(nanoseconds(i));
  EXPECT_EQ(histogram.max(), nanoseconds(10000));
  EXPECT_EQ(histogram.mean(), picoseconds(5'000'500));
  for (const double percent : {1.0, 50.0, 99.0}) {
    EXPECT_GE(histogram.percentile(percent).real(), percent * 1e5);
    EXPECT_LE(histogram.percentile(percent).real(), percent * 1e5 * 1.008);
  }
}

class MachineFile : public testing::Test {
 protected:
  System load(const std::string& text, std::vector<std::string> settings = {}, std::string library = "") {
    return load_system({folder.write("m.yaml", text), std::move(settings), std::move(library)});
  }
  std::string error_in(const std::string& text, const std::vector<std::string>& settings = {}) {
    return error_of([&] { load(text, settings); });
  }

  Folder folder;
  const std::string ring = "topology: {kind: torus, dims: [4]}\n";
};

TEST_F(MachineFile, ErrorsNameThePlaceTheKeyAndTheMend) {
  EXPECT_EQ(lacks(error_in(ring + "links:\n  latncy: 5 ns\n"), {"m.yaml:3", "links.latncy", "links.latency"}), "");
  EXPECT_EQ(lacks(error_in("topology: {kind: torus, dim: [4]}"), {"m.yaml:1", "topology.dim:", "topology.dims"}), "");
  EXPECT_EQ(lacks(error_in(ring + "node: {cores: 2}\nnode: {nics: 2}\n"), {"m.yaml:3", "duplicate", "m.yaml:2"}), "");
  EXPECT_EQ(lacks(error_in(ring + "links: {bandwidth: 12,5 GB/s}"), {"links.bandwidth", "comma"}), "");
  EXPECT_EQ(lacks(error_in(ring + "links: 5"), {"links", "section"}), "");
  EXPECT_EQ(lacks(error_in(ring, {"links.latency=0.5ns"}), {"--set", "links.latency", "1 ns"}), "");
  EXPECT_EQ(lacks(error_in(ring, {"switch.buffer=1KiB"}), {"switch.buffer", "cannot hold a packet"}), "");
  EXPECT_EQ(lacks(error_in(ring, {"routing.algorithm=ugal"}), {"dimension-order"}), "");
  EXPECT_EQ(lacks(error_in(ring, {"topology.dims=[9999,9999,9999]"}), {"topology.dims", "limit"}), "");
  EXPECT_EQ(lacks(error_in("extends: m.yaml"), {"extends", "loop"}), "");
}

TEST_F(MachineFile, ExtendsMergesKeysButAnotherKindReplacesItsSection) {
  folder.write("base.yaml", ring + "name: base\nnode: {cores: 3, nics: 2}\n");
  const System same_kind = load("extends: base.yaml\ntopology: {wrap: false}\nnode: {cores: 5}");
  EXPECT_EQ(same_kind.machine.topology->shape(), "4 mesh");
  EXPECT_EQ(same_kind.machine.name, "m");
  EXPECT_EQ(same_kind.machine.node.cores, 5);
  EXPECT_EQ(same_kind.machine.wiring().nics(), 8);
  EXPECT_EQ(load("extends: base.yaml\ntopology: {kind: Fat-Tree, down: [6]}").machine.wiring().nodes(), 3);
}

TEST_F(MachineFile, TheMachineOverridesItsLibraryUntilAnotherIsChosen) {
  const std::string text = ring + "mpi: {eager_limit: 1 KiB}";
  EXPECT_EQ(load(text).library.remote.limits.eager, kibibytes(1));
  EXPECT_GT(load(text).library.remote.send_overhead, Time());
  const System replaced = load(text, {"mpi.header=8"}, "ideal");
  EXPECT_EQ(replaced.library.remote.limits.eager, kibibytes(16));
  EXPECT_EQ(replaced.library.header, Bytes(8));
  EXPECT_EQ(lacks(replaced.settings.warnings().at(0), {"mpi.eager_limit"}), "");
}

TEST_F(MachineFile, TagsGiveEachValueItsBasis) {
  const System system = load("sources: {a: a book}\ntopology: !a {kind: torus, dims: !assumed [4]}");
  EXPECT_EQ(system.settings.values().at("topology.kind").basis, "a book");
  EXPECT_EQ(system.settings.values().at("topology.dims").basis, "assumed");
  EXPECT_EQ(lacks(error_in(ring + "node: {cores: !b 2}"), {"m.yaml:2", "!b", "sources"}), "");
  EXPECT_EQ(lacks(load(ring, {"routing.zone=2"}).settings.warnings().at(0), {"routing.zone has no effect"}), "");
}

TEST_F(MachineFile, EveryValueOfAPresetHasASourceOrIsAssumed) {
  for (const std::string& name : test_catalog().machines.names()) {
    const System preset = load_system({name});
    EXPECT_EQ(preset.settings.warnings(), std::vector<std::string>()) << name;
    for (const auto& [key, setting] : preset.settings.values()) {
      EXPECT_TRUE(key == "name" || key == "about" || setting.source == Source::fallback || !setting.basis.empty())
          << name << " " << key;
    }
  }
}

TEST_F(MachineFile, EveryPresetLoadsAndItsResolvedFileRunsTheSame) {
  for (const std::string& name : test_catalog().machines.names()) {
    const System preset = load_system({name});
    const System again = load(write_yaml(preset.settings));
    const std::string workload = "halo3d:ranks=27,size=20KiB,iterations=1";
    EXPECT_EQ(run_on(again, workload).digest, run_on(preset, workload).digest) << name;
  }
}

TEST(Text, NaturalOrderCountsNumbersWhole) {
  const std::vector<std::string> names{"",  "n", "n-1", "n01", "n1", "n1a", "n2", "n10", "n99999999999999999999999",
                                       "na"};
  for (std::size_t a = 0; a < names.size(); ++a) {
    for (std::size_t b = 0; b < names.size(); ++b) EXPECT_EQ(natural_less(names[a], names[b]), a < b) << a << " " << b;
  }
}

}  // namespace
}  // namespace fabrisim
