const unusedColour = "#dfe3e8";

/** Links that share a place share a label. @type {(leading: LeadingLink[]) => Callout[]} */
function numbersOnMap(leading) {
  return distinct(leading.map((link) => String(link.place))).map((place) => {
    const [x, y, endX, endY] = place.split(",").map(Number);
    return {at: [(x + endX) / 2, (y + endY) / 2], text: leading.flatMap((link, index) => (String(link.place) === place ? [index + 1] : [])).join(", ")};
  });
}

/** @type {(mark: Mark) => HTMLElement} */
function markTip([, , , , busy, stalled, links, linkClass, busiest, mostStalled]) {
  if (links === 1) return tip(`${busiest} (${linkClass})`, `${show(busy, "%")} busy, ${show(stalled, "%")} stalled`);
  return tip(`Of ${links} ${linkClass} links here`, `busiest: ${busiest}, ${show(busy, "%")}`, stalled > 0 ? `most stalled: ${mostStalled || busiest}, ${show(stalled, "%")}` : "none stalled");
}

/** @type {(cell: HTMLElement, fabric: FabricView, shown: Mark[], valueOf: (mark: Mark) => number, most: number) => void} */
function fabricMap(cell, fabric, shown, valueOf, most) {
  const [xs, ys] = [0, 1].map((at) => {
    const all = fabric.marks.flatMap((mark) => [Number(mark[at]), Number(mark[at + 2])]).sort((a, b) => a - b);
    return {show: false, min: all[0] - 0.02, max: all[all.length - 1] + 0.02};
  });
  const marks = [...shown].sort((a, b) => valueOf(a) - valueOf(b));
  const isDot = (/** @type {Mark} */ mark) => mark[0] === mark[2] && mark[1] === mark[3];
  const dots = marks.filter(isDot);
  const strokes = marks.filter((mark) => !isDot(mark));
  const colour = (/** @type {Mark} */ mark) => (valueOf(mark) > 0 ? colourAt(heat, valueOf(mark) / most) : unusedColour);
  // Many strokes are drawn thinner, but one that was used never fades out.
  const thinnest = strokes.filter((mark) => valueOf(mark) > 0).length > 1000 ? 0.6 : 1.1;
  const lineStyle = (/** @type {Mark} */ mark) => ({color: colour(mark), opacity: 0.85, width: valueOf(mark) > 0 ? thinnest + (1.6 * valueOf(mark)) / most : 0.6});
  chart(cell, (width, drawn) => {
    const zoom = Math.min((width - 30) / (xs.max - xs.min), 660 / (ys.max - ys.min));
    const dotSize = fabric.step > 0 ? Math.max(2, fabric.step * zoom) : Math.min(10, Math.max(3, Math.min(width, 600) / 5 / Math.sqrt(dots.length)));
    return {
      height: (ys.max - ys.min) * zoom + 56,
      grid: {left: "center", top: 42, width: (xs.max - xs.min) * zoom, height: (ys.max - ys.min) * zoom},
      xAxis: xs, yAxis: ys,
      dataZoom: ["xAxisIndex", "yAxisIndex"].map((which) => ({type: "inside", [which]: 0, filterMode: "none", zoomOnMouseWheel: "ctrl", preventDefaultMouseMove: false})),
      visualMap: {...scale(heat, most || 1, [show(most, "%"), "above 0"], width), show: most > 0, seriesIndex: 2},
      tooltip: {formatter: (/** @type {any} */ at) => markTip((at.seriesIndex === 0 ? strokes : dots)[at.dataIndex])},
      series: [
        {type: "lines", coordinateSystem: "cartesian2d", progressive: 0, data: strokes.map((mark) => ({value: valueOf(mark), coords: [[mark[0], mark[1]], [mark[2], mark[3]]], lineStyle: lineStyle(mark)}))},
        {type: "scatter", z: 5, progressive: 0, symbol: fabric.step > 0 ? "rect" : "circle", symbolSize: dotSize, data: dots.map((mark) => ({value: [mark[0], mark[1], valueOf(mark)], itemStyle: {color: colour(mark), opacity: 1}}))},
        {type: "scatter", data: []},
        calloutSeries(numbersOnMap(fabric.leading), drawn, 9),
      ],
    };
  });
}

/** @type {(runs: Run[]) => void} */
function fabric(runs) {
  const note = "Each direction of a link is a stroke that leaves its switch; a dot stands for the switch's links to hosts, and shows the largest of their values. Grey is none. Numbers mark the links of the next section.";
  const classes = distinct(runs.flatMap((run) => run.run.fabric.marks.map((mark) => mark[7]))).sort();
  section("The fabric", note, {"Colour by": ["share of time busy", "share of time stalled for credits"], "Links": ["all", ...classes]}, (body, chosen) => {
    const showsBusy = chosen["Colour by"].includes("busy");
    const valueOf = (/** @type {Mark} */ mark) => mark[showsBusy ? 4 : 5];
    const shownOf = (/** @type {Run} */ run) => run.run.fabric.marks.filter((mark) => chosen.Links === "all" || mark[7] === chosen.Links);
    const most = largest(runs.flatMap(shownOf).map(valueOf));
    eachResult(body, runs, (cell, run) => {
      const {fabric: view, legend} = run.run;
      fabricMap(cell, view, shownOf(run), valueOf, most);
      const merged = view.step > 0 || view.by_group ? ` The ${show(view.links, "1")} link directions are merged into ${show(view.marks.length, "1")} marks, each of which shows the largest value among its links.` : "";
      const none = hasPackets(run) || showsBusy ? `None of these links was ${showsBusy ? "used" : "stalled"}. ` : "This model has no credits, so nothing stalls. ";
      add(cell, "p", (largest(shownOf(run).map(valueOf)) > 0 ? "" : none) + (view.by_group ? "Each dot is a whole group, clockwise from the top." : legend) + merged, "note");
    });
    add(body, "p", "Ctrl and the wheel zoom.", "note on-screen");
  });
}

/** A lane for each link: its busy share rises from the floor, and its stalled share hangs from the top. @type {(cell: HTMLElement, leading: LeadingLink[], time: Axis) => void} */
function linkLanes(cell, leading, time) {
  const lane = 22;
  const bins = leading.flatMap(({timeline}, index) => timeline.start_s.map((start, bin) => [start, index, start + timeline.length_s[bin], timeline.busy_share[bin], timeline.stalled_share[bin]]));
  /** @type {(name: string, color: string, z: number, extent: (bin: number[]) => number[]) => object} */
  const band = (name, color, z, extent) => ({
    type: "custom", name, color, z, progressive: 0, encode: {x: [0, 2], y: 1}, data: bins,
    renderItem: (/** @type {any} */ {dataIndex}, /** @type {any} */ api) => {
      const bin = bins[dataIndex];
      const [[from, middle], [to]] = [bin[0], bin[2]].map((moment) => api.coord([moment, bin[1]]));
      const [top, share] = extent(bin);
      // A slight overlap leaves no seams.
      return share > 0 ? {type: "rect", shape: {x: from, y: middle + lane * (top - 0.5), width: to - from + 0.7, height: Math.max(0.5, lane * share)}, style: {fill: color}} : null;
    },
  });
  chart(cell, (width) => ({
    ...frame(["busy", "stalled"], width, 66 + (lane + 24) * leading.length),
    grid: {...timeMargins, top: 38},
    xAxis: {...axis(time, false), splitLine: {show: false}},
    yAxis: namesAbove(leading.map((link, index) => `${index + 1}. ${link.name}`), width - timeMargins.left, lane / 2 + 4),
    tooltip: {formatter: (/** @type {any} */ {value: [start, index, end, busy, stalled]}) => tip(leading[index].name, span(start, end), `${show(busy, "%")} busy, ${show(stalled, "%")} stalled`)},
    series: [band("idle", "#eef1f4", 1, () => [0, 1]), band("busy", palette[0], 2, (bin) => [1 - bin[3], bin[3]]), band("stalled", palette[3], 3, (bin) => [0, bin[4]])],
  }));
}

/** @type {(runs: Run[]) => void} */
function leadingLinks(runs) {
  const note = "The five links that sent for longest, and the five that waited longest for credits, counting all jobs' traffic. Where a lane is full, the link was busy or stalled throughout.";
  section("Busiest and most stalled links", note, {}, (body) => eachResult(body, runs, (cell, run) => {
    const {leading} = run.run.fabric;
    if (leading.length === 0) {
      add(cell, "p", "No link was used.", "note");
      return;
    }
    const hasNeighbours = leading.some((link) => link.neighbours_bytes > 0);
    const rows = leading.map((link, index) => ({mark: index + 1, link: link.name, class: link.class, busy_share: link.busy_share, stalled_share: link.stalled_share, bytes: link.bytes, neighbours_bytes: link.neighbours_bytes}));
    table(cell, "Over the whole run", columnsOf(rows, {mark: "1", link: "", class: "", busy_share: "1", stalled_share: "1", bytes: "B", ...(hasNeighbours ? {neighbours_bytes: "B"} : {})}));
    const bins = leading.flatMap(({name, timeline}) => timeline.start_s.map((start, bin) => ({
      link: name, start_s: start, length_s: timeline.length_s[bin], busy_share: timeline.busy_share[bin], stalled_share: timeline.stalled_share[bin],
    })));
    if (bins.length > 0) {
      csvButton(add(cell, "h3", "When they were busy"), "link_timeline", columnsOf(bins, {link: "", start_s: "s", length_s: "s", busy_share: "1", stalled_share: "1"}));
      linkLanes(cell, leading, timeAxis(runs));
    } else {
      add(cell, "p", hasPackets(run) ? "This result does not say when they were busy. One from fabrisim rerun RESULT --out DIR does." : "Only a run with packets says when they were busy.", "note");
    }
    if (hasNeighbours) table(cell, "Busiest with this job's own traffic", run.tables["links.busiest"]);
  }));
}
