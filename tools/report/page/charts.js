const charting = /** @type {any} */ (globalThis).echarts;

// Okabe and Ito's colours, which stay apart for colour-blind readers, and then some more.
const palette = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#6b4c9a", "#8c6d31", "#b5b800", "#555555"];
const heat = ["#ffe9a3", "#feb24c", "#f03b20", "#800026"];
const nearToFar = ["#2b3a9e", "#1f9bb0", "#4fb548", "#e8b400", "#d7301f"];

/** @typedef {{name: string, unit: string, log?: boolean, labels?: string[], max?: number, min?: number}} Axis */
/** @typedef {{name: string, points: [Cell, Cell][], colour?: string, dots?: boolean}} Curve */

/** @type {(parent: HTMLElement, height: number, option: any) => void} */
function chart(parent, height, option) {
  const box = add(parent, "div", "", "chart");
  box.style.height = `${height}px`;
  const drawn = charting.init(box);
  drawn.setOption({animation: false, color: palette, aria: {enabled: true}, ...option, tooltip: {confine: true, ...option.tooltip}});
  new ResizeObserver(() => drawn.isDisposed() || drawn.resize()).observe(box);
}

/** A tooltip as an element, since a string would be taken for markup. @type {(...lines: string[]) => HTMLElement} */
function tip(...lines) {
  const box = document.createElement("div");
  for (const line of lines) add(box, "div", line);
  return box;
}

/** @type {(of: Axis, upright: boolean) => object} */
function axis(of, upright) {
  const title = {name: of.name, nameLocation: upright ? "end" : "middle", nameGap: upright ? 12 : 28, nameTextStyle: {align: upright ? "left" : "center"}};
  if (of.labels) return {...title, type: "category", data: of.labels, axisLabel: {hideOverlap: true, formatter: (/** @type {string} */ label) => label.replace(/ to .*/, "")}};
  const label = (/** @type {number} */ value) => (value === of.max && !of.log && of.unit !== "%" ? "" : show(value, of.unit));
  const interval = of.unit === "B" && of.max && !of.log ? 2 ** Math.ceil(Math.log2(of.max / 6)) : undefined;
  return {...title, interval, type: of.log ? "log" : "value", logBase: of.unit === "B" || of.unit === "1" ? 4 : 10, min: of.min, max: of.max, axisLabel: {formatter: label, hideOverlap: true}};
}

const frame = {grid: {left: 8, right: 28, top: 56, bottom: 30, containLabel: true}, legend: {type: "scroll", top: 0}};

/** @type {(parent: HTMLElement, x: Axis, y: Axis, curves: Curve[], style?: object, height?: number) => void} */
function plot(parent, x, y, curves, style = {}, height = 320) {
  const fits = (/** @type {Cell} */ value, /** @type {Axis} */ on) => value !== null && !(on.log && Number(value) <= 0);
  chart(parent, height, {
    ...frame,
    legend: {...frame.legend, show: curves.length > 1},
    xAxis: axis(x, false),
    yAxis: axis(y, true),
    tooltip: {formatter: (/** @type {any} */ at) => tip(at.seriesName, `${x.name}: ${x.labels ? at.name : show(at.value[0], x.unit)}`, `${y.name}: ${show(at.value[1], y.unit)}`)},
    series: curves.map((curve) => ({
      type: curve.dots ? "scatter" : "line", name: curve.name, color: curve.colour, symbol: "circle", symbolSize: curve.dots ? 8 : 5,
      data: curve.points.filter((point) => fits(point[0], x) && fits(point[1], y)), ...style,
    })),
  });
}

const stackedBars = {type: "bar", stack: "all", barCategoryGap: "12%", barMaxWidth: 70};
const areas = {areaStyle: {opacity: 1}, lineStyle: {width: 0}, symbolSize: 0, step: "end"};

/** The library stacks only on an axis of categories. The tallest comes first, to lie behind. @type {(curves: Curve[]) => Curve[]} */
function stacked(curves) {
  /** @type {number[]} */
  const sums = [];
  return curves.map((curve, index) => ({
    colour: palette[index % palette.length], ...curve,
    points: curve.points.map(([x, y], bin) => /** @type {[Cell, Cell]} */ ([x, (sums[bin] = (sums[bin] ?? 0) + Number(y))])),
  })).reverse();
}

/** @type {(parent: HTMLElement, bars: {name: string, value: number, label: string, colour?: string}[], most: number) => void} */
function ranking(parent, bars, most) {
  chart(parent, 16 + 28 * bars.length, {
    grid: {left: 190, right: 130, top: 4, bottom: 4},
    xAxis: {show: false, max: most || 1},
    yAxis: {type: "category", inverse: true, data: bars.map((bar) => bar.name), axisTick: {show: false}, axisLabel: {color: "#1c2430", fontSize: 13, width: 180, overflow: "truncate"}},
    tooltip: {formatter: (/** @type {any} */ at) => tip(at.name, bars[at.dataIndex].label)},
    series: [{type: "bar", data: bars.map((bar) => ({value: bar.value, itemStyle: {color: bar.colour}})), label: {show: true, position: "right", color: "#1c2430", formatter: (/** @type {any} */ at) => bars[at.dataIndex].label}}],
  });
}

/** @type {(colours: string[], least: number, most: number, ends: string[]) => object} */
function scale(colours, least, most, ends) {
  return {min: least, max: most, inRange: {color: colours}, text: ends, orient: "horizontal", left: "center", top: 0, itemHeight: 160, itemWidth: 12, hoverLink: false};
}

/** @type {(colours: string[], share: number) => string} */
const colourAt = (colours, share) => charting.color.lerp(Math.min(1, Math.max(0, share || 0)), colours);
