#include "cli/commands.hpp"
#include "cli/hdf5_file.hpp"

namespace fabrisim {
namespace {

class ReportPage : public CommandTest {
 protected:
  Outcome browse(const std::string& arguments) {
    return shell(folder,
                 "timeout 120 chromium --headless --no-sandbox --disable-gpu --no-first-run --disable-sync "
                 "--disable-background-networking --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' "
                 "--user-data-dir=browser --enable-logging=stderr --window-size=1280,900 " +
                     arguments);
  }

  /// What the body of a function returns on the page, where it has `probe`. Expects a silent console.
  Json ask(const std::string& page, const std::string& script) {
    folder.write("probed.html", read_file(folder.path(page)) + "<script>" +
                                    read_file(FABRISIM_SOURCE "/tests/cli/page_probe.js") + "probe.tell((() => {" +
                                    script + "})());</script>");
    const Outcome browser = browse("--dump-dom probed.html");
    EXPECT_EQ(browser.err.substr(std::min(browser.err.find(":CONSOLE"), browser.err.size())), "");
    const std::size_t start = browser.out.find("seen: {\"");
    if (start == std::string::npos) throw std::runtime_error("the page did not open: " + browser.err);
    return Json::parse(browser.out.substr(start + 6, browser.out.find('\n', start) - start - 6));
  }

  /// Expects at least so many charts, all drawn whole: on a screen, on a phone and on paper.
  Json open(const std::string& page, int charts) {
    Json seen = ask(page, "return probe.tour();");
    EXPECT_GE(seen["charts"], charts) << page;
    EXPECT_EQ(seen["faults"], Json::array()) << page;
    return seen;
  }

  static double largest(const std::vector<double>& values) { return *std::max_element(values.begin(), values.end()); }

  /// The hosts' links stall, since those between the switches are too few.
  const std::string jam =
      "run alltoall:ranks=16,size=8KiB,compute=20us --on small.yaml --ppn 1 --set switch.buffer=4KiB --set "
      "'topology={kind: dragonfly, groups: 4, switches_per_group: 2, nics_per_switch: 2, links_per_group_pair: 1}' ";
  const std::string halo = "run halo3d:ranks=32,size=20KiB,iterations=1 --ppn 2 ";
};

TEST_F(ReportPage, DrawsARunAtEveryGranularity) {
  run(halo + "--on small.yaml --out out");
  EXPECT_EQ(lacks(open("out/report.html", 7)["headings"].dump(),
                  {"From each rank", "From each node", "From each switch", "From each group", "Sent by each rank"}),
            "");
}

TEST_F(ReportPage, DrawsATreeAndADragonflySideBySide) {
  run(halo + "--on small.yaml --set 'topology={kind: fat-tree, down: [4, 4], up: [2]}' --out a");
  run(halo +
      "--on small.yaml --out b --set "
      "'topology={kind: dragonfly, groups: 4, switches_per_group: 2, nics_per_switch: 2, links_per_group_pair: 1}'");
  run("report a/result.h5 b/result.h5 -o both.html");
  EXPECT_EQ(lacks(open("both.html", 16)["title"], {"fat-tree", "against", "dragonfly"}), "");
}

TEST_F(ReportPage, StaysSmallForTensOfThousandsOfRanks) {
  run("run bcast:ranks=75000 --on frontier --ppn 8 --model analytic --out large");
  EXPECT_LT(std::filesystem::file_size(folder.path("large/report.html")), 4'000'000);
}

TEST_F(ReportPage, NamesStayText) {
  const std::string name = R"(</script><!--<script><b class="injected">'&amp;, $& FABRISIM_DATA)";
  folder.write("odd.yaml", "extends: small.yaml\nname: " + Json(name).dump() + "\n");
  run(halo + "--on odd.yaml --out out");
  const Json seen = open("out/report.html", 7);
  EXPECT_EQ(lacks(seen["title"], {name}), "");
  EXPECT_EQ(seen["injected"], 0);
  run("compare alltoall:ranks=8,size=1KiB --on odd.yaml --on small.yaml --out bids");
  EXPECT_EQ(open("bids/report.html", 1)["injected"], 0);
  run(halo + "--on small.yaml --out plain");
  run("report out plain -o both.html");
  EXPECT_EQ(open("both.html", 14)["injected"], 0);
}

TEST_F(ReportPage, DrawsASweepWithAPointThatDeadlocks) {
  folder.write("swap.txt", "0 send 1 0 9000\n0 recv 1 0 9000\n1 send 0 0 9000\n1 recv 0 0 9000\n");
  run("sweep swap.txt --on small.yaml --ppn 1 --vary mpi.eager_limit=8KiB..32KiB --out out");
  EXPECT_EQ(lacks(open("out/report.html", 1)["title"], {"sweep", "swap.txt"}), "");
}

TEST_F(ReportPage, DrawsATrainingStepAndASweepOfLayouts) {
  const std::string job = " train:ranks=16,layers=4,hidden=512,sequence=256,pipeline=2 --on dgx-a100";
  run("run" + job + " --out step");
  const Json bars =
      ask("step/report.html", R"(return {all: probe.series("A training step")[0].data.map((bar) => bar.value)};)");
  double total_s = 0;
  for (const Json& bar : bars["all"]) total_s += bar.get<double>();
  EXPECT_NEAR(total_s, json("run" + job)["time_s"].get<double>(), 1e-9);
  run("sweep" + job + " --vary tensor=1,2,3 --out layouts");
  open("layouts/report.html", 2);
}

TEST_F(ReportPage, ItsFiguresAreThoseOfTheStoredResult) {
  const Json summary = json(jam + "--out out");
  const double time_s = summary["time_s"];
  const Json seen = ask("out/report.html", R"(
    const sum = (values) => values.reduce((a, b) => a + b, 0);
    const onMap = () => { const [strokes, dots] = probe.series("The fabric"); return {strokes: strokes.data.map((one) => one.value), dots: dots.data.map((one) => one.value[2])}; };
    const lanes = probe.series("Busiest and")[1].data;
    const seen = {
      path: sum(probe.series("Critical path")[0].data.map((bar) => bar.value)),
      sent: sum(probe.series("Who talks").flatMap((one) => one.data).map((point) => point[1])),
      computing: probe.series("Time by rank")[0].data.map((point) => point[1]),
      queued: probe.series("Over time", 2)[0].data.filter((_, at) => at % 2 === 0).map((point) => point[1]),
      busy: onMap(),
      lanes: [3, 4].map((at) => Math.max(...lanes.map(([, lane]) => sum(lanes.filter((bin) => bin[1] === lane).map((bin) => bin[at] * (bin[2] - bin[0])))))),
      marked: probe.series("The fabric")[3].data.flatMap((one) => one.name.split(", ")).length,
      listed: probe.texts("tbody tr", probe.section("Busiest and")).length,
    };
    probe.choose("Colour by", "share of time stalled for credits");
    return {...seen, stalled: onMap()};)");
  const Hdf5File file(folder.path("out/result.h5"));
  EXPECT_NEAR(seen["path"], time_s, 1e-12);
  EXPECT_EQ(seen["sent"], file.sum("/traffic/bytes"));
  EXPECT_EQ(seen["computing"], Json(file.numbers("/ranks/compute_s")));
  EXPECT_EQ(seen["queued"], Json(file.numbers("/timeline/queued_packets")));
  EXPECT_EQ(seen["marked"], seen["listed"]);

  // A switch's dot must show the largest value of its hosts' links, whichever of them has it.
  const auto from = file.numbers("/links/from_switch");
  const auto to = file.numbers("/links/to_switch");
  for (const auto& [measure, lane] : {std::pair("busy", 0U), std::pair("stalled", 1U)}) {
    const auto times = file.numbers(fmt::format("/links/{}_s", measure));
    EXPECT_NEAR(seen["lanes"][lane], largest(times), 1e-12) << measure;
    std::map<double, double> by_switch;
    std::map<std::string, std::vector<double>> expected;
    for (std::size_t link = 0; link < times.size(); ++link) {
      const bool is_hosts = from[link] < 0 || to[link] < 0;
      double& value = is_hosts ? by_switch[std::max(from[link], to[link])] : expected["strokes"].emplace_back();
      value = std::max(value, times[link] / time_s);
    }
    for (const auto& [id, value] : by_switch) expected["dots"].push_back(value);
    for (auto& [kind, values] : expected) {
      std::sort(values.begin(), values.end());
      ASSERT_GT(values.back(), 0) << measure << kind;
      ASSERT_EQ(seen[measure][kind].size(), values.size()) << measure << kind;
      for (std::size_t i = 0; i < values.size(); ++i)
        EXPECT_NEAR(seen[measure][kind][i], values[i], 1e-6) << measure << kind;
    }
  }
}

TEST_F(ReportPage, AHiddenSeriesLeavesTheStackAndTheTooltip) {
  run(jam + "--out out");
  const Json seen = ask("out/report.html", R"(
    const chart = probe.chart("Over time", 1);
    for (const name of ["global links", "host links"]) chart.dispatchAction({type: "legendToggleSelect", name});
    const points = chart.getOption().series.find((one) => one.name === "local links").data;
    chart.dispatchAction({type: "showTip", x: chart.getWidth() / 2, y: chart.getHeight() / 2});
    return {rates: points.filter((_, at) => at % 2 === 0).map((point) => point[1]), tip: probe.texts(".tip div")};)");
  const Hdf5File file(folder.path("out/result.h5"));
  std::vector<double> rates = file.numbers("/timeline/local_bytes");
  const auto lengths = file.numbers("/timeline/length_s");
  for (std::size_t bin = 0; bin < rates.size(); ++bin) rates[bin] /= lengths[bin];
  EXPECT_EQ(seen["rates"], Json(rates));
  ASSERT_EQ(seen["tip"].size(), 2);
  EXPECT_EQ(lacks(seen["tip"][1], {"local links: "}), "");
}

TEST_F(ReportPage, EveryUsedGlobalLinkStandsOutOnALargeDragonflyHoweverLittleItCarries) {
  run("run alltoall:ranks=24,size=8,compute=1s --on frontier --ppn 1 --allocation spread --out out");
  const Json seen = ask("out/report.html", R"(
    probe.choose("Links", "global");
    const used = probe.series("The fabric")[0].data.filter((one) => one.value > 0).map((one) => one.lineStyle);
    const blue = (style) => 255 - style.opacity * (255 - echarts.color.parse(style.color)[2]);
    return {used: used.length, palest: Math.max(...used.map(blue))};)");
  EXPECT_GE(seen["used"], 24 * 3);
  EXPECT_LT(seen["palest"], 100);
}

TEST_F(ReportPage, StatesTheDecidingSettingsAndNamesTwoRunsInEverySectionAndFile) {
  folder.write("odd.yaml", "extends: small.yaml\nname: =1+1\n");
  run("run halo1d:ranks=8 --on odd.yaml --out a");
  run("run halo1d:ranks=8 --on small.yaml --compute-scale 0.5 --placement cyclic --allocation spread --with "
      "barrier:ranks=4 --out b");
  run("report a b -o both.html");
  const Json seen = ask("both.html", R"(
    return {
      settings: [...document.querySelectorAll(".conditions")].map((one) => probe.texts("li", one).slice(0, 4).join("; ")),
      names: [...document.querySelectorAll("section")].map((one) => probe.texts(".run-name", one).slice(0, 2).join("|")),
      files: probe.downloads(probe.section("Critical path")),
    };)");
  EXPECT_EQ(seen["settings"],
            Json::array({"compute scale 1; placement block; allocation first; neighbours none",
                         "compute scale 0.5; placement cyclic; allocation spread; neighbours barrier:ranks=4"}));
  ASSERT_GE(seen["names"].size(), 8);
  for (const Json& names : seen["names"])
    EXPECT_EQ(lacks(names, {"=1+1, allocation first", "|small, allocation spread"}), "");
  EXPECT_EQ(lacks(seen["files"].front()["text"], {"run,name,time_s\r\n\"'=1+1, allocation first"}), "");
  EXPECT_EQ(lacks(seen["files"].back()["name"], {"small, allocation spread", ".csv"}), "");
}

TEST_F(ReportPage, StudiesMarkTheirAnswerAndCopyTheirLines) {
  const Json saturation = json("saturate --on small.yaml --pattern tornado --duration 100us --out load");
  open("load/report.html", 2);
  const std::string marks = "marks: probe.charts()[0].getOption().series.find((one) => one.id === 'callouts').data";
  EXPECT_EQ(ask("load/report.html", "return {" + marks + "};")["marks"][0]["value"][0], saturation["saturation"]);

  const Json advice =
      json("tune thresholds wavefront:ranks=16,size=24KiB,compute=20us --on frontier --ppn 1 --out tuned");
  open("tuned/report.html", 2);
  const Json seen = ask("tuned/report.html", R"(
    let copied = "";
    navigator.clipboard.writeText = async (text) => { copied = text; };
    document.querySelector(".lines button").click();
    return {copied, )" + marks + ".filter((one) => one.name.startsWith('use '))};");
  std::string lines;
  for (const Json& line : advice["lines"]) lines += line.get<std::string>() + "\n";
  EXPECT_EQ(seen["copied"], lines);
  ASSERT_FALSE(seen["marks"].empty());
  EXPECT_EQ(seen["marks"].back()["value"][1], advice["best"]["time_s"]);
}

TEST_F(ReportPage, EachPointOfTheCostChartHasALabelOfItsOwn) {
  std::string machines;
  for (const std::string name : {"bid-a", "bid-b", "bid-c", "bid-d", "bid-e"}) {
    folder.write(name + ".yaml",
                 "extends: small.yaml\nname: " + name + "\ncost: {currency: EUR, switch: 9, nic: 1, cable: 1}\n");
    machines += " --on " + name + ".yaml";
  }
  run("compare barrier:ranks=4 --idle --seeds 1 --out out" + machines);
  const Json seen = ask("out/report.html", R"(
    const labels = probe.labels(probe.chart("The machines"));
    const own = labels.filter(({text}) => text.startsWith("bid-"));
    return {apart: own.filter((one) => !own.some((other) => other !== one && other.place.intersect(one.place))).length, all: labels.map(({text}) => text)};)");
  EXPECT_EQ(seen["apart"], 5);
  EXPECT_EQ(lacks(seen["all"].dump(), {"cost in EUR"}), "");
}

TEST_F(ReportPage, ADesignPrintsWithItsBudgetItsRejectsAndItsFoldedTables) {
  run("design barrier:ranks=2 --ppn 1 --idle --seeds 1 --nodes 27 --radix 8 --budget 50000 --prices slim-fly --out "
      "out");
  open("out/report.html", 2);
  browse("--print-to-pdf=page.pdf out/report.html");
  EXPECT_EQ(lacks(output_of("pdftotext -layout page.pdf -"),
                  {"is 50,000 USD", "over the budget", "switches of 11 ports", "slim-fly.yaml", "allocations"}),
            "");
  // Only the folded table `summary` has this.
  EXPECT_EQ(lacks(output_of("pdftotext page.pdf -"), {"files.fat-tree"}), "");
}

TEST_F(ReportPage, DrawsAResultThatHasNoLinkTimeline) {
  run("report '" FABRISIM_SOURCE "/tests/data/format_1.h5' -o old.html");
  EXPECT_EQ(lacks(open("old.html", 7)["headings"].dump(), {"Over the whole run"}), "");
}

}  // namespace
}  // namespace fabrisim
