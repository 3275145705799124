#include "cli/commands.hpp"

namespace fabrisim {
namespace {

/// Goes through every choice on the page, and leaves what it saw as the document's only text.
constexpr const char* page_probe = R"(<script>
function hasInk(canvas) {
  const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
  copy.drawImage(canvas, 0, 0);
  return copy.getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
}
const seen = {blank: 0, headings: [], title: document.querySelector("h1").textContent};
function look() {
  const charts = [...document.querySelectorAll(".chart")];
  seen.charts = Math.min(seen.charts ?? Infinity, charts.length);
  seen.blank += charts.filter((chart) => ![...chart.querySelectorAll("canvas")].some(hasInk)).length;
  seen.headings.push(...[...document.querySelectorAll("h3")].map((heading) => heading.textContent));
}
look();
for (const select of document.querySelectorAll("select")) {
  for (const option of [...select.options].slice(1)) {
    select.value = option.value;
    select.dispatchEvent(new Event("change"));
    look();
  }
}
seen.injected = document.querySelectorAll(".injected").length;
document.body.textContent = `seen: ${JSON.stringify(seen).replace(/[<>&]/g, (c) => `\\u00${c.charCodeAt(0).toString(16)}`)}\n`;
</script>)";

class ReportPage : public CommandTest {
 protected:
  /// Expects at least so many charts, all drawn, and a silent console.
  Json open(const std::string& page, int charts) {
    folder.write("probed.html", read_file(folder.path(page)) + page_probe);
    const Outcome browser =
        shell(folder,
              "timeout 120 chromium --headless --no-sandbox --disable-gpu --no-first-run --disable-sync "
              "--disable-background-networking --disable-component-update --host-resolver-rules='MAP * ~NOTFOUND' "
              "--user-data-dir=browser --enable-logging=stderr --window-size=1150,900 --dump-dom probed.html");
    EXPECT_EQ(browser.err.substr(std::min(browser.err.find(":CONSOLE"), browser.err.size())), "");
    const std::size_t start = browser.out.find("seen: {\"");
    if (start == std::string::npos) throw std::runtime_error("the page did not open: " + browser.err);
    Json seen = Json::parse(browser.out.substr(start + 6, browser.out.find('\n', start) - start - 6));
    EXPECT_GE(seen["charts"], charts) << page;
    EXPECT_EQ(seen["blank"], 0) << page;
    return seen;
  }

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
  EXPECT_EQ(lacks(open("both.html", 14)["title"], {"First"}), "");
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
}

TEST_F(ReportPage, DrawsASweepWithAPointThatDeadlocks) {
  folder.write("swap.txt", "0 send 1 0 9000\n0 recv 1 0 9000\n1 send 0 0 9000\n1 recv 0 0 9000\n");
  run("sweep swap.txt --on small.yaml --ppn 1 --vary mpi.eager_limit=8KiB..32KiB --out out");
  EXPECT_EQ(lacks(open("out/report.html", 1)["title"], {"sweep", "swap.txt"}), "");
}

}  // namespace
}  // namespace fabrisim
