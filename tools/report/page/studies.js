/** @typedef {{title: string, table?: string, x: string, y: string[], by?: string[], logX?: boolean, logY?: boolean}} Curves */

/** Curves from a table's columns: one for each `y`, and for each value of `by`. @type {(results: Result[], of: Curves) => void} */
function tableCurves(results, of) {
  const tables = results.map((result) => result.tables[of.table ?? "rows"] ?? []);
  /** @type {(name: string, log?: boolean) => Axis} */
  const axisOf = (name, log) => {
    const column = tables[0].find((known) => known.name === name) ?? {name, unit: "1", cells: []};
    return {name: name === "bytes" ? "message size" : name === "limit_bytes" ? "largest message below the threshold" : heading(name.replace(/\.(mean|p99)$/, "")), unit: unitOf(column), log, labels: column.unit === "" ? distinct(column.cells.map(String)) : undefined};
  };
  const [x, y] = [axisOf(of.x, of.logX), axisOf(of.y[0], of.logY)];
  const curves = tables.flatMap((columns, index) => {
    const xs = cellsOf(columns, of.x);
    const groupOf = (/** @type {number} */ row) => (of.by ?? []).map((name) => `${name === "variable" ? "" : heading(name)} ${show(cellsOf(columns, name)[row], axisOf(name).unit)}`).join(", ");
    return distinct(xs.map((_, row) => groupOf(row))).flatMap((group) => of.y.map((name) => ({
      name: [results.length > 1 ? `${index + 1}: ${results[index].summary.machine ?? ""}` : "", group, of.y.length > 1 ? heading(name) : ""].filter(Boolean).join(", ") || y.name,
      points: xs.map((value, row) => /** @type {[Cell, Cell]} */ ([value, cellsOf(columns, name)[row]])).filter((_, row) => groupOf(row) === group)
        .sort((a, b) => (x.labels ? 0 : Number(a[0]) - Number(b[0]))),
    })));
  });
  const drawsZero = of.logX && tables.some((columns) => cellsOf(columns, of.x).includes(0));
  section(of.title, drawsZero ? "The scale is logarithmic, so 0 is only in the table." : "", {}, (body) => plot(body, x, y, curves, {}, 380));
}

/** The figures of each command's page. @type {Record<string, (results: Result[]) => void>} */
const figures = {
  "saturate": (results) => {
    tableCurves(results, {title: "Accepted load, as a share of a link", x: "offered", y: ["accepted"]});
    tableCurves(results, {title: "Packet latency", x: "offered", y: ["latency_s.mean", "latency_s.p99"], logY: true});
  },
  "bench": (results) => tableCurves(results, {title: "Time of one call", x: "bytes", y: ["time_s", "min_s", "max_s"], logX: true, logY: true}),
  "bench barrier": () => {},
  "bench latency": (results) => tableCurves(results, {title: "Half a round trip", x: "bytes", y: ["time_s"], logX: true, logY: true}),
  "bench bandwidth": (results) => tableCurves(results, {title: "Bandwidth", x: "bytes", y: ["bytes_per_s"], logX: true}),
  "bench message-rate": (results) => tableCurves(results, {title: "Message rate", x: "ppn", y: ["messages_per_s"], by: ["bytes"]}),
  "bench congestion": (results) => section("Impact of congestion", "Loaded over isolated time; 1 is no harm.", {}, (body) => sideBySide(body, results, (cell, {summary}) => {
    const most = largest(results.flatMap((result) => Object.values(result.summary.impact)));
    ranking(cell, Object.entries(summary.impact).map(([name, value]) => ({name, value, label: `${show(value, "1")} times`})), most);
  })),
};

/** @type {(results: Result[]) => void} */
function toPaste(results) {
  if (results.every((result) => !result.summary.lines?.length)) return;
  section("To use it", "", {}, (body) => sideBySide(body, results, (cell, {summary}) => add(cell, "pre", summary.lines.join("\n"))));
}

/** @type {(results: Result[], title: string, note: string, name: string, label: string) => void} */
function rankedRows(results, title, note, name, label) {
  const most = largest(results.flatMap((result) => cellsOf(result.tables[name], "time_s")));
  section(title, note, {}, (body) => sideBySide(body, results, (cell, {summary}) => {
    /** @type {any[]} */
    const rows = summary[name].filter((/** @type {any} */ row) => row.time_s !== null);
    ranking(cell, rows.map((row) => ({name: row[label], value: row.time_s, label: show(row.time_s, "s") + (row.spread ? ` ± ${show(row.spread / 2, "%", 2)}` : "")})), most);
  }));
}

figures.sweep = (results) => {
  const keys = (results[0].tables.rows ?? []).map((column) => column.name).filter((name) => name.startsWith("settings."));
  const counts = new Map(keys.map((key) => [key, distinct(cellsOf(results[0].tables.rows, key)).length - (key === "settings.seed" ? Infinity : 0)]));
  const [x] = [...keys].sort((a, b) => Number(counts.get(b)) - Number(counts.get(a)));
  if (x) tableCurves(results, {title: "Run time", x, y: ["time_s"], by: keys.filter((key) => key !== x)});
};

figures["tune thresholds"] = (results) => {
  toPaste(results);
  tableCurves(results, {title: "Run time by threshold", x: "limit_bytes", y: ["time_s"], by: ["variable"], logX: true});
  tableCurves(results, {title: "Unexpected data by threshold", x: "limit_bytes", y: ["unexpected_bytes"], by: ["variable"], logX: true});
};

figures["tune placement"] = (results) => {
  toPaste(results);
  rankedRows(results, "Run time by placement", "", "rows", "placement");
  rankedRows(results, "Run time by allocation", "With the best order of ranks.", "allocations", "allocation");
};

figures["tune collectives"] = (results) => {
  toPaste(results);
  for (const collective of distinct(results.flatMap((result) => cellsOf(result.tables.rows, "collective")))) {
    section(collective, "The quickest algorithm, and its speed-up over the library's own choice.", {}, (body) => sideBySide(body, results, (cell, {summary}) => {
      /** @type {any[]} */
      const rows = summary.rows.filter((/** @type {any} */ row) => row.collective === collective);
      const [sizes, counts, names] = ["bytes", "ranks", "algorithm"].map((key) => distinct(rows.map((row) => row[key])));
      chart(cell, 110 + 30 * counts.length, {
        ...frame,
        xAxis: axis({name: "message size", unit: "", labels: sizes.map((size) => show(size, "B"))}, false),
        yAxis: axis({name: "ranks", unit: "", labels: counts.map(String)}, true),
        visualMap: {type: "piecewise", dimension: 2, orient: "horizontal", left: "center", top: 0, pieces: names.map((label, value) => ({value, label, color: palette[value % palette.length]}))},
        tooltip: {formatter: (/** @type {any} */ at) => tip(rows[at.dataIndex].algorithm, `${show(rows[at.dataIndex].time_s, "s")}, against ${show(rows[at.dataIndex].baseline_s, "s")}`)},
        series: [{
          type: "heatmap", itemStyle: {borderColor: "#fff", borderWidth: 2},
          label: {show: true, color: "#fff", formatter: (/** @type {any} */ at) => `${(rows[at.dataIndex].baseline_s / rows[at.dataIndex].time_s || 1).toFixed(2)}×`},
          data: rows.map((row) => [sizes.indexOf(row.bytes), counts.indexOf(row.ranks), names.indexOf(row.algorithm)]),
        }],
      });
    }));
  }
};

figures.compare = figures.design = (results) => {
  const {busy, seeds} = results[0].summary;
  const method = busy ? `Each job runs on scattered nodes while copies of it fill the rest of the machine. The range is over ${seeds} seeds.` : `Each job has the machine to itself. The range is over ${seeds} seeds and the allocations.`;
  rankedRows(results, "Time of the mix of workloads", `${method} Shorter is better.`, "rows", "machine");
  section("The machines", "Cost and power are the network's alone: switches, NICs and cables. Performance per cost is against the best.", {}, (body) => sideBySide(body, results, (cell, {summary, tables}) => {
    table(cell, "Side by side", tables.rows.filter((column) => !["on_frontier", "too_close_to_call"].includes(column.name)));
    /** @type {any[]} */
    const priced = summary.rows.filter((/** @type {any} */ row) => row.cost !== null).sort((/** @type {any} */ a, /** @type {any} */ b) => a.cost - b.cost);
    if (priced.length < 2) return;
    add(cell, "h3", "Cost against time. No other machine is both cheaper and quicker than those on the line.");
    const frontier = {name: "frontier", colour: "#9aa5b1", points: priced.filter((row) => row.on_frontier).map((row) => /** @type {[Cell, Cell]} */ ([row.cost, row.time_s]))};
    const label = {show: true, position: "top", formatter: (/** @type {any} */ at) => (at.seriesIndex === 0 ? "" : at.seriesName)};
    const dots = priced.map((row) => ({name: row.machine, dots: true, points: [/** @type {[Cell, Cell]} */ ([row.cost, row.time_s])]}));
    plot(cell, {name: "cost", unit: "count"}, {name: "time", unit: "s"}, [frontier, ...dots], {label, labelLayout: {hideOverlap: true}}, 380);
  }));
  section("By workload", "Idle is the same job alone on the machine.", {}, (body) => sideBySide(body, results, (cell, {tables}) => table(cell, "Times", tables.workloads)));
  section("What the answer rests on", "These are simulated times, not measured ones. The values below have no source: ask each vendor for them.", {}, (body) => sideBySide(body, results, (cell, {tables}) => {
    table(cell, "With faster compute, and with the assumed times and rates changed by 20% (first seed)", tables.variants);
    const machines = cellsOf(tables.assumed, "machine");
    const [keys, values] = ["key", "value"].map((name) => cellsOf(tables.assumed, name));
    const names = distinct(keys).sort();
    const columnOf = (/** @type {string} */ machine) => ({name: `settings.${machine}`, unit: "", cells: names.map((name) => values[keys.findIndex((key, row) => key === name && machines[row] === machine)] ?? "")});
    table(cell, "Assumed values", [{name: "key", unit: "", cells: names}, ...distinct(machines).map(columnOf)]);
  }));
};

figures.validate = figures.calibrate = (results) => {
  section("Errors", "Of the predicted over the measured value, less one, without its sign.", {}, (body) => sideBySide(body, results, (cell, {tables}) => {
    table(cell, "By benchmark", tables.curves);
    table(cell, "Fitted values", tables.values);
  }));
  const nameOf = (/** @type {any} */ row) => (row.benchmark ? `${row.benchmark}, ${row.nodes} × ${row.ppn} ranks (${row.file})` : "Recorded and predicted");
  for (const name of distinct(results.flatMap((result) => result.summary.rows.map(nameOf)))) {
    section(name, "", {}, (body) => sideBySide(body, results, (cell, {summary}) => {
      /** @type {any[]} */
      const rows = summary.rows.filter((/** @type {any} */ row) => nameOf(row) === name);
      const unit = rows[0]?.unit;
      const curves = ["measured", "predicted"].map((key) => ({name: key, dots: key === "measured", points: rows.map((row) => /** @type {[Cell, Cell]} */ ([row.bytes, row[key]]))}));
      const bars = rows.flatMap((row) => ["measured", "predicted"].map((key) => ({name: `${row.quantity ?? ""} ${key}`, value: row[key], label: show(row[key], unit)})));
      if (rows.some((row) => row.bytes > 0)) plot(cell, {name: "message size", unit: "B", log: true}, {name: unit === "s" ? "time" : "bandwidth", unit, log: true}, curves);
      else ranking(cell, bars, largest(bars.map((bar) => bar.value)));
    }));
  }
};
