/** @typedef {{name: string, colour: string, values: number[]}} Layer */

/** @type {(runs: Run[]) => Axis} */
const timeAxis = (runs) => ({name: "time", unit: "s", max: largest(runs.map((run) => run.summary.time_s))});

/** The charts over time have the same margins, so that one moment lies on one vertical line. */
const timeMargins = {left: 64, right: 24, bottom: 48, containLabel: false};

/** @type {(start: number, end: number) => string} */
const span = (start, end) => `${show(start, "s", 4)} to ${show(end, "s", 4)}`;

/**
 * The library stacks only on an axis of categories, so the layers that the legend leaves on are summed here.
 * A point holds the time, the top of its layer, the layer's own value, and the bin.
 * @type {(cell: HTMLElement, run: Run, x: Axis, y: Axis, layers: Layer[]) => void}
 */
function stackedOverTime(cell, run, x, y, layers) {
  const [starts, lengths] = ["start_s", "length_s"].map((name) => cellsOf(run.tables.timeline, name));
  /** @type {Map<string, boolean>} */
  let selected = new Map();
  const {drawn, redraw} = chart(cell, (width) => {
    const shown = layers.filter((layer) => selected.get(layer.name) ?? true);
    const tops = starts.map(() => 0);
    const series = layers.map((layer, index) => ({
      type: "line", name: layer.name, color: layer.colour, z: layers.length - index, symbol: "none", areaStyle: {opacity: 1}, lineStyle: {width: 0}, emphasis: {disabled: true},
      // A point at each end of a bin makes it a step, and makes the point nearest to the pointer one of that bin.
      data: layer.values.flatMap((value, bin) => {
        if (shown.includes(layer)) tops[bin] += value;
        return [0, 0.999].map((part) => [starts[bin] + part * lengths[bin], tops[bin], value, bin]);
      }),
    }));
    const framed = frame(layers.length > 1 ? layers.map((layer) => layer.name) : [], width, 190);
    return {
      ...framed,
      grid: {...framed.grid, ...timeMargins},
      xAxis: axis(x, false),
      yAxis: {...axis(shown.length < layers.length ? {...y, max: undefined} : y, true), splitNumber: 4},
      tooltip: {trigger: "axis", formatter: (/** @type {any[]} */ [{value: [, , , bin]}]) => tip(span(starts[bin], starts[bin] + lengths[bin]), ...shown.map((layer) => `${layer.name}: ${show(layer.values[bin], y.unit)}`))},
      series,
    };
  });
  for (const event of ["legendselectchanged", "legendselected", "legendunselected"]) {
    drawn.on(event, (/** @type {any} */ change) => {
      selected = new Map(Object.entries(change.selected));
      redraw();
    });
  }
}

/** @type {(runs: Run[]) => void} */
function overTime(runs) {
  /** @type {(run: Run, name: string, column: string, colour: string) => Layer} */
  const layer = (run, name, column, colour) => ({name, colour, values: cellsOf(run.tables.timeline, column)});
  const bytesOf = (/** @type {Run} */ run) => run.tables.timeline.filter((column) => column.unit === "B");
  const classes = distinct(runs.flatMap(bytesOf).map((column) => column.name));
  /** @type {[Axis, (run: Run) => Layer[]][]} */
  const panels = [
    [{name: "ranks", unit: "count"}, (run) => [layer(run, "computing", "computing_ranks", "#9aa5b1"), layer(run, "working in MPI", "library_ranks", palette[0])]],
    [{name: "traffic, summed over links", unit: "B/s"}, (run) => bytesOf(run).map((column) => ({
      name: `${column.name.replace(/_bytes$/, "")} links`, colour: palette[classes.indexOf(column.name) % palette.length],
      values: column.cells.map((bytes, bin) => Number(bytes) / cellsOf(run.tables.timeline, "length_s")[bin]),
    }))],
    [{name: "packets queued in switches", unit: "count"}, (run) => [layer(run, "queued", "queued_packets", palette[6])]],
    [{name: "links stalled for credits", unit: "count"}, (run) => [layer(run, "stalled", "stalled_links", palette[3])]],
  ];
  const note = "Means within each bin, stacked. Ranks that neither compute nor work are waiting. Links count all jobs' traffic.";
  const whole = runs.every(hasPackets) ? "" : " Without packets, all of a message's bytes count at one moment, and there are no queues or stalls.";
  section("Over time", note + whole, {}, (body) => {
    for (const [y, layersOf] of runs.some(hasPackets) ? panels : panels.slice(0, 2)) {
      const most = largest(runs.map(layersOf).flatMap((layers) => layers[0].values.map((_, bin) => layers.reduce((sum, one) => sum + one.values[bin], 0))));
      if (most === 0) add(body, "p", `Zero throughout: ${y.name}.`, "note");
      else eachResult(body, runs, (cell, run) => stackedOverTime(cell, run, timeAxis(runs), {...y, max: most * 1.03}, layersOf(run)));
    }
  });
}
