/**
 * `answer` labels the rows that the study settled on, and `rules` gives lines across the chart.
 * @typedef {{title: string, x: string, y: string[], by?: string[], logX?: boolean, logY?: boolean, answer?: (row: any, summary: any) => string, rules?: (summary: any) => object[]}} Curves
 */

/** @type {Record<string, string>} */
const axisNames = {"bytes": "message size", "limit_bytes": "largest message below the threshold", "offered": "offered load", "accepted": "accepted load", "values.ranks": "ranks"};

/** Curves from the columns of `rows`: one for each `y`, and for each value of `by`. @type {(results: Result[], of: Curves) => void} */
function tableCurves(results, of) {
  const tables = results.map((result) => result.tables.rows ?? []);
  const everyCell = (/** @type {string} */ name) => tables.flatMap((columns) => cellsOf(columns, name));
  if (everyCell(of.x).length === 0) return;
  /** @type {(name: string, log?: boolean) => Axis} */
  const axisOf = (name, log) => {
    const column = tables.flat().find((known) => known.name === name) ?? {name, unit: "1", cells: []};
    return {name: axisNames[name] ?? heading(name.replace(/\.(mean|p99)$/, "")), unit: unitOf(column), log, labels: column.unit === "" ? distinct(everyCell(name).map(String)) : undefined};
  };
  const [x, y] = [axisOf(of.x, of.logX), axisOf(of.y[0], of.logY)];
  const pointAt = (/** @type {Column[]} */ columns, /** @type {string} */ name, /** @type {number} */ row) => /** @type {[Cell, Cell]} */ ([cellsOf(columns, of.x)[row], cellsOf(columns, name)[row]]);
  const curves = tables.flatMap((columns, index) => {
    const rows = cellsOf(columns, of.x).map((_, row) => row);
    const by = (of.by ?? []).filter((name) => cellsOf(columns, name).length > 0);
    const groupOf = (/** @type {number} */ row) => by.map((name) => `${name === "variable" ? "" : heading(name)} ${show(cellsOf(columns, name)[row], axisOf(name).unit)}`.trim()).join(", ");
    return distinct(rows.map(groupOf)).flatMap((group) => of.y.map((name) => ({
      name: [results[index].name, group, of.y.length > 1 ? heading(name) : ""].filter(Boolean).join(", ") || y.name,
      points: rows.filter((row) => groupOf(row) === group).map((row) => pointAt(columns, name, row))
        .sort((a, b) => (x.labels ? x.labels.indexOf(String(a[0])) - x.labels.indexOf(String(b[0])) : Number(a[0]) - Number(b[0]))),
    })));
  });
  const callouts = results.flatMap(({summary}, index) => cellsOf(tables[index], of.x).flatMap((_, row) => {
    const text = of.answer?.(summary.rows[row], summary);
    return text ? [{at: pointAt(tables[index], of.y[0], row), text}] : [];
  }));
  const notes = [
    (of.logX && everyCell(of.x).some((value) => value <= 0)) || (of.logY && everyCell(of.y[0]).includes(0)) ? "The scale is logarithmic, so 0 is only in the table." : "",
    everyCell(of.y[0]).includes(null) ? "Points that failed or deadlocked are only in the table." : "",
  ];
  const extras = {height: 340, callouts, rules: results.flatMap(({summary}) => of.rules?.(summary) ?? []), legend: curves.length > 1 || Boolean(of.by?.length || results[0].name)};
  section(of.title, notes.join(" ").trim(), {}, (body) => plot(body, x, y, curves, extras));
}

/** The figures of each command's page. @type {Record<string, (results: Result[]) => void>} */
const figures = {
  "saturate": (results) => {
    /** @type {Omit<Curves, "title" | "y">} */
    const marked = {
      x: "offered", answer: (row, {saturation}) => (row.offered === saturation ? `saturates at ${show(saturation, "1")}` : ""),
      rules: ({saturation}) => (saturation ? [ruleSeries({xAxis: saturation}, "")] : []),
    };
    tableCurves(results, {title: "Accepted load, as a share of a link", y: ["accepted"], ...marked});
    tableCurves(results, {title: "Packet latency", y: ["latency_s.mean", "latency_s.p99"], logY: true, ...marked});
  },
  "bench": (results) => tableCurves(results, {title: "Time of one call", x: "bytes", y: ["time_s", "min_s", "max_s"], logX: true, logY: true}),
  "bench barrier": () => {},
  "bench latency": (results) => tableCurves(results, {title: "Half a round trip", x: "bytes", y: ["time_s"], logX: true, logY: true}),
  "bench bandwidth": (results) => tableCurves(results, {title: "Bandwidth", x: "bytes", y: ["bytes_per_s"], logX: true}),
  "bench message-rate": (results) => tableCurves(results, {title: "Message rate", x: "ppn", y: ["messages_per_s"], by: ["bytes"]}),
  "bench congestion": (results) => section("Impact of congestion", "Loaded over isolated time; 1 is no harm.", {}, (body) => eachResult(body, results, (cell, {summary}) => {
    const most = largest(results.flatMap((result) => Object.values(result.summary.impact)));
    ranking(cell, Object.entries(summary.impact).map(([name, value]) => ({name, value, label: `${value.toFixed(2)}×`})), most);
  })),
};

/** @type {(results: Result[]) => void} */
function toPaste(results) {
  if (results.every((result) => !result.summary.lines?.length)) return;
  section("To use it", "", {}, (body) => eachResult(body, results, (cell, {summary}) => (summary.lines.length > 0 ? linesToCopy(cell, summary.lines) : add(cell, "p", "Nothing needs to change."))));
}

/** @type {(results: Result[], title: string, note: string, name: string, label: string) => void} */
function rankedRows(results, title, note, name, label) {
  const most = largest(results.flatMap((result) => cellsOf(result.tables[name], "time_s")));
  section(title, note, {}, (body) => eachResult(body, results, (cell, {summary}) => {
    /** @type {any[]} */
    const rows = summary[name].filter((/** @type {any} */ row) => row.time_s !== null);
    ranking(cell, rows.map((row) => ({name: row[label], value: row.time_s, label: show(row.time_s, "s") + (row.spread ? ` ± ${show(row.spread / 2, "%", 2)}` : "")})), most);
  }));
}

/** The curve, the efficiency and the causes of a sweep over ranks. @type {(results: Result[], others: string[]) => void} */
function scalingFigures(results, others) {
  /** @type {Omit<Curves, "title" | "y">} */
  const marked = {x: "values.ranks", by: others, logX: true, answer: (row) => (row.knee ? `knee: ${row.values.ranks} ranks` : "")};
  tableCurves(results, {title: "Run time by ranks", y: ["time_s"], logY: true, ...marked});
  tableCurves(results, {title: "Efficiency", y: ["efficiency"], ...marked, rules: () => [ruleSeries({yAxis: 0.7}, "knee")]});
  section("Critical path by ranks", "Each job's time, by cause.", {}, (body) => eachResult(body, results, (cell, {summary}) => {
    /** @type {any[]} */
    const rows = summary.rows.filter((/** @type {any} */ row) => row.time_s > 0).slice(0, 40);
    const names = Object.keys(rows[0]?.critical_path_s ?? {});
    const curves = names.map((name, index) => ({
      name, colour: palette[index % palette.length],
      points: rows.map((row) => /** @type {[Cell, Cell]} */ ([Object.values(row.settings).join(", "), row.critical_path_s[name] / row.time_s])),
    })).filter((curve) => curve.points.some((point) => Number(point[1]) > 0));
    const labels = rows.map((row) => Object.values(row.settings).join(", "));
    plot(cell, {name: Object.keys(rows[0]?.settings ?? {}).join(", "), unit: "", labels}, {name: "share of the run", unit: "%", max: 1}, curves, {style: stackedBars, legend: true});
  }));
}

figures.sweep = (results) => {
  const [keys, others] = results.map(({tables}) => (tables.rows ?? []).map((column) => column.name).filter((name) => name.startsWith("settings.")));
  if (others && String(others) !== String(keys)) {
    for (const result of results) figures.sweep([result]);
    return;
  }
  if (results.every(({tables}) => cellsOf(tables.rows, "efficiency").length > 0)) {
    scalingFigures(results, keys.filter((key) => key !== "settings.ranks"));
    return;
  }
  const counts = new Map(keys.map((key) => [key, distinct(cellsOf(results[0].tables.rows, key)).length - (key === "settings.seed" ? Infinity : 0)]));
  const [x] = [...keys].sort((a, b) => Number(counts.get(b)) - Number(counts.get(a)));
  /** @type {Curves["answer"]} */
  const answer = (row, summary) => {
    /** @type {any[]} */
    const done = summary.rows.filter((/** @type {any} */ other) => other.time_s !== null);
    return row === done.reduce((best, other) => (other.time_s < best.time_s ? other : best), done[0]) && done.some((other) => other.time_s > row.time_s) ? "quickest" : "";
  };
  if (x) tableCurves(results, {title: "Run time", x, y: ["time_s"], by: keys.filter((key) => key !== x), answer});
  if (x && cellsOf(results[0].tables.rows, "mfu").length > 0) tableCurves(results, {title: "MFU", x, y: ["mfu"], by: keys.filter((key) => key !== x)});
};

figures["tune thresholds"] = (results) => {
  toPaste(results);
  // NCCL's variables are no sizes, so they have no place on a curve.
  if (results.every(({tables}) => cellsOf(tables.rows, "setting").length > 0)) {
    rankedRows(results, "Run time by setting", "Each is run with the values chosen before it.", "rows", "setting");
    return;
  }
  /** @type {Omit<Curves, "title" | "y">} */
  const marked = {x: "limit_bytes", by: ["variable"], logX: true, answer: (row, {lines}) => {
    if (row.remark === "chosen") return `use ${row.variable}=${row.value}`;
    return row.remark === "default" ? (lines.length > 0 ? "default" : "keep the default") : "";
  }};
  tableCurves(results, {title: "Run time by threshold", y: ["time_s"], ...marked});
  tableCurves(results, {title: "Unexpected data by threshold", y: ["unexpected_bytes"], ...marked, rules: (summary) => [ruleSeries({yAxis: summary.memory_limit_bytes}, "memory limit")]});
};

figures["tune placement"] = (results) => {
  toPaste(results);
  rankedRows(results, "Run time by placement", "", "rows", "placement");
  rankedRows(results, "Run time by allocation", "With the best order of ranks.", "allocations", "allocation");
};

figures["tune collectives"] = (results) => {
  toPaste(results);
  for (const collective of distinct(results.flatMap((result) => cellsOf(result.tables.rows, "collective")))) {
    section(collective, "The quickest algorithm, and its speed-up over the library's own choice.", {}, (body) => eachResult(body, results, (cell, {summary}) => {
      /** @type {any[]} */
      const rows = summary.rows.filter((/** @type {any} */ row) => row.collective === collective);
      const [sizes, counts, names] = ["bytes", "ranks", "algorithm"].map((key) => distinct(rows.map((row) => row[key])));
      const algorithms = distinct(results.flatMap((result) => result.summary.rows).filter((row) => row.collective === collective).map((row) => row.algorithm));
      const axes = [{name: "message size", unit: "", labels: sizes.map((size) => show(size, "B"))}, {name: "ranks", unit: "", labels: counts.map(String)}];
      chart(cell, (width) => {
        // Where the sizes do not fit side by side, they run upwards.
        const turned = (/** @type {any[]} */ pair) => (width - 70 < 56 * sizes.length && counts.length < sizes.length ? [pair[1], pair[0]] : pair);
        const [across, up] = turned(axes);
        return {
          ...frame(names, width, 86 + 30 * up.labels.length),
          xAxis: axis(across, false), yAxis: axis(up, true),
          tooltip: {formatter: (/** @type {any} */ {data: {row}}) => tip(row.algorithm, `${show(row.time_s, "s")}, against ${show(row.baseline_s, "s")}`)},
          series: names.map((name) => ({
            type: "heatmap", name, itemStyle: {color: palette[algorithms.indexOf(name) % palette.length], borderColor: "#fff", borderWidth: 2},
            label: {show: true, color: "#fff", formatter: (/** @type {any} */ at) => `${at.value[2].toFixed(2)}×`},
            data: rows.filter((row) => row.algorithm === name).map((row) => ({row, value: [...turned([sizes.indexOf(row.bytes), counts.indexOf(row.ranks)]), row.baseline_s / row.time_s || 1]})),
          })),
        };
      });
    }));
  }
};

figures.validate = figures.calibrate = (results) => {
  if (results.some((result) => result.tables.curves)) section("Errors", "Of the predicted over the measured value, less one, without its sign.", {}, (body) => eachResult(body, results, (cell, {tables}) => {
    table(cell, "By benchmark", tables.curves);
    table(cell, "Fitted values", tables.values);
  }, "wide"));
  const nameOf = (/** @type {any} */ row) => (row.benchmark ? `${row.benchmark}, ${row.nodes} × ${row.ppn} ranks (${row.file})` : "Recorded and predicted");
  for (const name of distinct(results.flatMap((result) => result.summary.rows.map(nameOf)))) {
    section(name, "", {}, (body) => eachResult(body, results, (cell, {summary}) => {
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
