// Runs after a page's own script, and reads it as a visitor would see it.
const probe = {
  charts: (within = document) => [...within.querySelectorAll(".chart")].map((box) => echarts.getInstanceByDom(box)),
  section: (title) => [...document.querySelectorAll("section")].find((one) => one.firstChild.textContent.startsWith(title)),
  chart: (title, index = 0) => probe.charts(probe.section(title))[index],
  series: (title, index = 0) => probe.chart(title, index).getOption().series,
  texts: (selector, within = document) => [...within.querySelectorAll(selector)].map((one) => one.textContent),

  choose(name, value) {
    const select = document.querySelector(`select[name="${name}"]`);
    select.value = value;
    select.dispatchEvent(new Event("change"));
  },

  /** Each text that a chart draws, with its place. */
  labels: (chart) => chart.getZr().storage.getDisplayList(true).filter((one) => one.type === "tspan" && one.style.text.trim()).map((one) => {
    const place = one.getBoundingRect().clone();
    place.applyTransform(one.getComputedTransform());
    return {text: one.style.text, place};
  }),

  /** What is blank, collapsed, cut off or wider than the page. */
  faults() {
    const edge = document.body.getBoundingClientRect().right + 1;
    const found = [...document.querySelectorAll("h1, h3, p, li, pre, svg, .printing table")].filter((one) => one.getBoundingClientRect().right > edge).map((one) => `too wide: ${one.tagName}`);
    for (const chart of probe.charts()) {
      if (chart.getDom().querySelectorAll("svg path").length === 0) found.push("blank chart");
      if (chart.getWidth() < 300 || chart.getWidth() !== chart.getDom().clientWidth) found.push(`a chart of ${chart.getWidth()} px`);
      if (chart.getModel().getComponent("grid").coordinateSystem.getRect().width < 150) found.push("collapsed chart");
      const isCut = ({place}) => place.x < -2 || place.y < -2 || place.x + place.width > chart.getWidth() + 2 || place.y + place.height > chart.getHeight() + 2;
      found.push(...probe.labels(chart).filter(isCut).map(({text}) => `cut off: ${text}`));
    }
    return found;
  },

  /** Goes through every choice, and then through a phone's width and the paper's. */
  tour() {
    const seen = {charts: probe.charts().length, title: probe.texts("h1")[0], headings: [], faults: probe.faults()};
    for (const select of document.querySelectorAll("select")) {
      for (const option of [...select.options].slice(1)) {
        probe.choose(select.name, option.value);
        seen.headings.push(...probe.texts("h3"));
        seen.faults.push(...probe.faults());
      }
      probe.choose(select.name, select.options[0].value);
    }
    seen.headings.push(...probe.texts("h3"));
    document.documentElement.style.width = "390px";
    fitCharts();
    seen.faults.push(...probe.faults().map((fault) => `on a phone, ${fault}`));
    document.documentElement.style.width = "";
    dispatchEvent(new Event("beforeprint"));
    seen.faults.push(...probe.faults().map((fault) => `in print, ${fault}`));
    dispatchEvent(new Event("afterprint"));
    return {...seen, injected: document.querySelectorAll(".injected").length};
  },

  /** The name and text of the file that each CSV button within would save. */
  downloads(within) {
    const files = [];
    let text = "";
    globalThis.Blob = function (parts) { text = parts.join(""); };
    URL.createObjectURL = () => "";
    HTMLAnchorElement.prototype.click = function () { files.push({name: this.download, text}); };
    for (const button of within.querySelectorAll("button")) button.click();
    return files;
  },

  /** Leaves the answer as the document's only text. */
  tell(answer) {
    document.body.textContent = `seen: ${JSON.stringify(answer).replace(/[<>&]/g, (letter) => `\\u00${letter.charCodeAt(0).toString(16)}`)}\n`;
  },
};
