const charting = /** @type {any} */ (globalThis).echarts;

// Okabe and Ito's colours, which stay apart for colour-blind readers, and then some more.
const palette = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#6b4c9a", "#8c6d31", "#b5b800", "#555555"];
// The least amount must still stand out from white paper, and from the grey of what is unused.
const heat = ["#f5b91e", "#f07818", "#d7261c", "#67001f"];
const nearToFar = ["#2b3a9e", "#1f9bb0", "#4fb548", "#e8b400", "#d7301f"];
const ink = "#1c2430";

/** @typedef {{name: string, unit: string, log?: boolean, labels?: string[], max?: number, min?: number, interval?: number, base?: number}} Axis */
/** @typedef {{name: string, points: [Cell, Cell][], colour?: string, dots?: boolean}} Curve */
/** @typedef {{at: [Cell, Cell], text: string}} Callout */
/** @typedef {(width: number, drawn: any) => {height: number} & Record<string, unknown>} Layout A chart's height and options at a width. */

/** @type {WeakMap<Element, () => void>} */
const fitters = new WeakMap();

/** Lays out again each chart whose width has changed. */
function fitCharts() {
  document.querySelectorAll(".chart").forEach((box) => fitters.get(box)?.());
}

/** @type {(parent: HTMLElement, layout: Layout) => {drawn: any, redraw: () => void}} */
function chart(parent, layout) {
  const box = add(parent, "div", "", "chart");
  // A canvas that is drawn again for paper comes out of Chromium's PDF blank or cut.
  const drawn = charting.init(box, null, {renderer: "svg", width: 1, height: 1});
  const redraw = () => {
    const width = box.clientWidth;
    const {height, tooltip, ...option} = layout(width, drawn);
    box.style.height = `${height}px`;
    drawn.resize({width, height});
    drawn.setOption({animation: false, color: palette, aria: {enabled: true}, ...option, tooltip: {confine: true, ...Object(tooltip)}});
  };
  fitters.set(box, () => drawn.getWidth() === box.clientWidth || redraw());
  redraw();
  return {drawn, redraw};
}

/** A tooltip as an element, since a string would be taken for markup. @type {(...lines: string[]) => HTMLElement} */
function tip(...lines) {
  const box = document.createElement("div");
  box.className = "tip";
  for (const line of lines) add(box, "div", line);
  return box;
}

/** @type {(text: string, size?: number) => number} */
const widthOf = (text, size = 12) => charting.format.getTextRect(text, `${size}px sans-serif`).width;

/** @type {(of: Axis, upright: boolean) => {axisLabel: object} & Record<string, unknown>} */
function axis(of, upright) {
  const title = {name: of.name, nameLocation: upright ? "end" : "middle", nameGap: upright ? 12 : 28, nameTextStyle: {align: upright ? "left" : "center"}};
  const spaced = {hideOverlap: true, padding: upright ? [2, 0] : [0, 3]};
  if (of.labels) return {...title, type: "category", data: of.labels, axisLabel: {...spaced, formatter: (/** @type {string} */ label) => label.replace(/ to .*/, "")}};
  // An end that the data set is no round number.
  const isEnd = (/** @type {number} */ value) => !of.log && of.unit !== "%" && value !== 0 && (value === of.max || value === of.min);
  const label = (/** @type {number} */ value) => (isEnd(value) ? "" : show(value, of.unit, of.min ? 4 : 3));
  return {...title, interval: of.interval, type: of.log ? "log" : "value", logBase: of.base ?? 10, min: of.min, max: of.max ?? null, axisLabel: {...spaced, formatter: label}};
}

/** The library's ticks are round in tens, so an axis of bytes gets its own, in at most so many steps. @type {(of: Axis, values: Cell[], steps: number) => Axis} */
function inPowersOfTwo(of, values, steps) {
  const sizes = values.map(Number).filter((value) => value > 0);
  if (of.unit !== "B" || of.labels || sizes.length === 0) return of;
  const max = of.max ?? 1.05 * largest(sizes);
  if (!of.log) return {...of, max, interval: 2 ** Math.max(0, Math.ceil(Math.log2(max / steps)))};
  const [least, most] = [Math.min(...sizes), largest(sizes)].map(Math.log2);
  const doublings = Math.max(1, Math.ceil((most - least) / steps));
  const first = Math.floor(least / doublings);
  return {...of, base: 2 ** doublings, min: 2 ** (doublings * first), max: 2 ** (doublings * Math.max(first + 1, Math.ceil(most / doublings)))};
}

/** A legend that wraps, since paper does not scroll, and the grid below it. @type {(names: string[], width: number, height: number) => {height: number, legend: object, grid: object}} */
function frame(names, width, height) {
  let [rows, used] = [0, Infinity];
  for (const name of names) {
    const own = widthOf(name) + 29;
    if (used + own > width) [rows, used] = [rows + 1, 0];
    used += own;
  }
  return {
    height: height + 22 * rows,
    legend: {show: rows > 0, data: names, top: 0, left: 0, itemWidth: 14, itemHeight: 12, textStyle: {width: width - 30, overflow: names.some((name) => widthOf(name) > width - 30) ? "truncate" : "none"}},
    grid: {left: 8, right: 24, top: 32 + 22 * rows, bottom: 30, containLabel: true},
  };
}

/**
 * A series of rings with labels. Each label takes the nearest free place, where the library would hide or stack it.
 * @type {(callouts: Callout[], drawn: any, ring?: number) => object}
 */
function calloutSeries(callouts, drawn, ring = 14) {
  /** @typedef {{x: number, y: number, width: number, height: number}} Patch By its middle. */
  /** @type {Patch[]} */
  const placed = [];
  const meet = (/** @type {Patch} */ a, /** @type {Patch} */ b) => 2 * Math.abs(a.x - b.x) < a.width + b.width && 2 * Math.abs(a.y - b.y) < a.height + b.height;
  const labelLayout = (/** @type {any} */ {dataIndex, labelRect}) => {
    const [width, height] = [labelRect.width + 4, labelRect.height + 2];
    const rings = callouts.map(({at}) => drawn.convertToPixel("grid", at)).map(([x, y]) => ({x, y, width: ring, height: ring}));
    const taken = [...rings, ...placed.slice(0, dataIndex).filter(Boolean)];
    const grid = drawn.getModel().getComponent("grid").coordinateSystem.getRect();
    const within = (/** @type {number} */ value, /** @type {number} */ size, /** @type {number} */ low, /** @type {number} */ high) => Math.max(low + size / 2, Math.min(value, high - size / 2));
    const places = [10, 24, 42, 62, 84, 108, 134].flatMap((gap) => [[0, -1], [1, 0], [0, 1], [-1, 0], [1, -1], [-1, -1], [1, 1], [-1, 1]].map(([right, down]) => ({
      x: within(rings[dataIndex].x + right * (width / 2 + gap), width, Math.min(grid.x, drawn.getWidth() - width), drawn.getWidth()),
      y: within(rings[dataIndex].y + down * (height / 2 + gap), height, grid.y - 6, grid.y + grid.height + 4), width, height,
    })));
    placed[dataIndex] = places.find((place) => !taken.some((other) => meet(place, other))) ?? places[0];
    return {x: placed[dataIndex].x, y: placed[dataIndex].y, align: "center", verticalAlign: "middle"};
  };
  const room = drawn.getDom().clientWidth - 40;
  return {
    id: "callouts", type: "scatter", z: 9, silent: true, symbolSize: ring, itemStyle: {color: "transparent", borderColor: ink, borderWidth: 1.5, opacity: 1},
    data: callouts.map(({at, text}) => ({value: at, name: text, label: widthOf(text) > room ? {width: room, overflow: "breakAll"} : {width: null}})),
    label: {show: true, formatter: (/** @type {any} */ at) => callouts[at.dataIndex].text, color: ink, backgroundColor: "#fff", borderColor: "#9aa5b1", borderWidth: 1, borderRadius: 3, padding: [1, 4], lineHeight: 14},
    labelLine: {show: true, lineStyle: {color: ink}}, labelLayout,
  };
}

/** A dashed line across a chart, at `{xAxis: value}` or `{yAxis: value}`. @type {(place: object, text: string) => object} */
function ruleSeries(place, text) {
  const label = {position: "insideEndTop", formatter: () => text, color: "#566273"};
  return {type: "line", data: [], markLine: {silent: true, symbol: "none", precision: 20, lineStyle: {color: "#566273"}, label, data: [place]}};
}

/** @typedef {{style?: object, height?: number, callouts?: Callout[], rules?: object[], legend?: boolean}} PlotExtras */

/** @type {(parent: HTMLElement, x: Axis, y: Axis, curves: Curve[], extras?: PlotExtras) => void} */
function plot(parent, x, y, curves, {style = {}, height = 300, callouts = [], rules = [], legend = curves.length > 1} = {}) {
  const fitsOn = (/** @type {Cell} */ value, /** @type {Axis} */ on) => value !== null && !(on.log && Number(value) <= 0);
  const fits = (/** @type {[Cell, Cell]} */ point) => fitsOn(point[0], x) && fitsOn(point[1], y);
  const [xs, ys] = [0, 1].map((at) => curves.flatMap((curve) => curve.points.filter(fits).map((point) => point[at])));
  chart(parent, (width, drawn) => ({
    ...frame(legend ? curves.map((curve) => curve.name) : [], width, height),
    xAxis: axis(inPowersOfTwo(x, xs, Math.min(9, Math.floor(width / 80))), false),
    yAxis: axis(inPowersOfTwo(y, ys, 6), true),
    tooltip: {formatter: (/** @type {any} */ at) => tip(at.seriesName, `${x.name}: ${x.labels ? at.name : show(at.value[0], x.unit)}`, `${y.name}: ${show(at.value[1], y.unit)}`)},
    series: [...curves.map((curve) => ({
      type: curve.dots ? "scatter" : "line", name: curve.name, color: curve.colour, symbol: "circle", symbolSize: curve.dots ? 8 : 5, data: curve.points.filter(fits), ...style,
    })), calloutSeries(callouts.filter(({at}) => fits(at)), drawn), ...rules],
  }));
}

const stackedBars = {type: "bar", stack: "all", barCategoryGap: "12%", barMaxWidth: 70};

/** Rows that bear their names above them, which leaves the whole width to the data. @type {(names: string[], width: number, lift: number) => object} */
function namesAbove(names, width, lift) {
  const axisLabel = {interval: 0, color: ink, fontSize: 12, inside: true, margin: 0, verticalAlign: "bottom", padding: [0, 0, lift, 0], width, overflow: "truncate"};
  return {type: "category", inverse: true, data: names, axisTick: {show: false}, axisLine: {show: false}, axisLabel};
}

/** @type {(parent: HTMLElement, bars: {name: string, value: number, label: string, colour?: string}[], most: number) => void} */
function ranking(parent, bars, most) {
  const names = bars.map((bar) => bar.name);
  // The same room in each chart keeps one scale for two results.
  const [left, right] = [Math.max(170, largest(names.map((name) => widthOf(name, 13))) + 12), 130];
  chart(parent, (width) => {
    const isNarrow = width < left + right + 220;
    const beside = {interval: 0, color: ink, fontSize: 13, inside: false, margin: 8, verticalAlign: "middle", padding: 0, width: null};
    return {
      height: 12 + (isNarrow ? 38 : 28) * bars.length,
      grid: {left: isNarrow ? 0 : left, right, top: isNarrow ? 10 : 4, bottom: isNarrow ? 0 : 4},
      xAxis: {show: false, max: most || 1},
      yAxis: {...namesAbove(names, width, 11), ...(isNarrow ? {} : {axisLabel: beside})},
      tooltip: {formatter: (/** @type {any} */ at) => tip(at.name, bars[at.dataIndex].label)},
      series: [{
        type: "bar", barWidth: isNarrow ? 14 : 19, data: bars.map((bar) => ({value: bar.value, itemStyle: {color: bar.colour}})),
        label: {show: true, position: "right", color: ink, formatter: (/** @type {any} */ at) => bars[at.dataIndex].label},
      }],
    };
  });
}

/** @type {(colours: string[], most: number, ends: string[], width: number) => object} */
function scale(colours, most, ends, width) {
  const itemHeight = Math.min(160, width - widthOf(ends.join("")) - 40);
  return {min: 0, max: most, inRange: {color: colours}, text: ends, orient: "horizontal", left: "center", top: 0, itemHeight, itemWidth: 12, hoverLink: false};
}

/** @type {(colours: string[], share: number) => string} */
const colourAt = (colours, share) => charting.color.lerp(Math.min(1, Math.max(0, share || 0)), colours);
