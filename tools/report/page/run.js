/** @typedef {Result & {run: RunViews}} Run */

/** @type {Record<string, string>} */
const causeNames = {
  compute: "computing", recorded: "file calls, as recorded", software: "MPI library's own work", copies: "copies in memory", handshakes: "handshakes", retries: "retries",
  wire: "time on the wire", distance: "distance", nic: "waiting at the NIC", fabric: "queueing in the fabric",
};

/** @type {(runs: Run[]) => void} */
function criticalPath(runs) {
  const timeOf = (/** @type {string} */ cause) => largest(runs.map((run) => run.summary.critical_path_s[cause] ?? 0));
  const causes = Object.keys(causeNames).filter((cause) => timeOf(cause) > 0).sort((a, b) => timeOf(b) - timeOf(a));
  section("Critical path", "The chain of dependencies that ends the run, by cause. Its parts add up to the run time.", {}, (body) => {
    sideBySide(body, runs, (cell, {summary, tables}) => {
      ranking(cell, causes.map((cause) => {
        const value = summary.critical_path_s[cause];
        return {name: causeNames[cause], value, label: `${show(value, "s")} (${show(value / summary.time_s, "%", 2)})`, colour: cause === "compute" || cause === "recorded" ? "#9aa5b1" : palette[0]};
      }), largest(causes.map(timeOf)));
      sideBySide(cell, ["calls", "links"], (half, key) => {
        table(half, `Its time by ${key.slice(0, -1)}${summary.contributors[`${key}_exact`] ? "" : " (approximate: at least)"}`, tables[`contributors.${key}`]);
      });
    });
  });
}

/** @type {(view: TrafficView, level: string) => string} */
function mergedNote(view, level) {
  return view.each > 1 ? `Each place on an axis sums ${view.each} neighbouring ${level === "switch" ? "switches" : `${level}s`}, and bears the first one's name.` : "";
}

/** @type {(body: HTMLElement, runs: Run[], level: string, measure: string) => void} */
function hopHistograms(body, runs, level, measure) {
  const [column, unit] = measure === "volume" ? [3, "B"] : [2, "count"];
  const views = runs.map((run) => run.run.traffic[level]);
  const counts = distinct(views.flatMap((view) => view.hops.map((row) => row[1]))).sort((a, b) => a - b);
  const totals = views.flatMap((view) => view.hops.reduce((sums, row) => Object.assign(sums, {[row[0]]: sums[row[0]] + row[column]}), view.labels.map(() => 0)));
  sideBySide(body, views, (cell, view) => {
    const curves = counts.map((count, place) => ({
      name: count === 0 ? "same node" : `${count} ${count === 1 ? "switch" : "switches"}`,
      colour: colourAt(nearToFar, place / Math.max(1, counts.length - 1)),
      points: view.hops.filter((row) => row[1] === count).map((row) => /** @type {[Cell, Cell]} */ ([row[0], row[column]])),
    }));
    csvButton(add(cell, "h3", `Sent by each ${level}, by the switches crossed`), "hops", viewColumns(view, view.hops, "switches"));
    plot(cell, {name: `sending ${level}`, unit: "", labels: view.labels}, {name: measure, unit, max: largest(totals) * 1.03}, curves, stackedBars);
    add(cell, "p", mergedNote(view, level), "note");
  });
}

/** @type {(view: TrafficView, rows: number[][], second: string) => Column[]} */
function viewColumns(view, rows, second) {
  const cell = (/** @type {number[]} */ row, /** @type {number} */ at) => (at === 0 || (at === 1 && second === "destination") ? view.labels[row[at]] : row[at]);
  return ["source", second, "messages", "bytes"].map((name, at) => ({name, unit: "", cells: rows.map((row) => cell(row, at))}));
}

/** @type {(body: HTMLElement, runs: Run[], level: string, measure: string, byHops: boolean) => void} */
function heatMaps(body, runs, level, measure, byHops) {
  const [column, unit] = measure === "volume" ? [3, "B"] : [2, "count"];
  const views = runs.map((run) => run.run.traffic[level]);
  const amounts = views.flatMap((view) => view.pairs.map((row) => row[column]));
  const most = largest(amounts) || 1;
  const least = amounts.reduce((low, amount) => Math.min(low, amount || low), most);
  const farthest = largest(views.flatMap((view) => view.pairs.map((row) => row[4]))) || 1;
  // Amounts span many powers of ten, so the scale is logarithmic.
  const strength = (/** @type {number} */ amount) => (most === least ? 1 : Math.log(Math.max(amount, least) / least) / Math.log(most / least));
  sideBySide(body, views, (cell, view) => {
    csvButton(add(cell, "h3", `From each ${level} to each`), "traffic", viewColumns(view, view.pairs, "destination"));
    const side = Math.min(cell.clientWidth - 130, 560);
    chart(cell, side + 110, {
      grid: {left: "center", top: 56, width: side, height: side, show: true},
      xAxis: axis({name: `receiving ${level}`, unit: "", labels: view.labels}, false),
      yAxis: {...axis({name: `sending ${level}`, unit: "", labels: view.labels}, true), inverse: true, nameLocation: "start"},
      visualMap: {
        dimension: 2,
        ...(byHops ? scale(nearToFar, 0, farthest, [`${farthest} switches; paler is less`, "same node"]) : scale(heat, 0, 1, [`${show(most, unit)} (logarithmic)`, most === least ? "" : show(least, unit)])),
      },
      tooltip: {formatter: (/** @type {any} */ at) => {
        const [from, to, messages, bytes, switches] = view.pairs[at.dataIndex];
        return tip(`${view.labels[from]} → ${view.labels[to]}`, `${show(messages, "1")} messages, ${show(bytes, "B")}`, `${switches} switches crossed on average`);
      }},
      series: [{type: "heatmap", progressive: 0, data: view.pairs.map((row) => ({
        value: [row[1], row[0], byHops ? row[4] : strength(row[column])], itemStyle: byHops ? {opacity: 0.2 + 0.8 * strength(row[column])} : undefined,
      }))}],
    });
  });
}

/** @type {(runs: Run[]) => void} */
function fabric(runs) {
  const note = "Each direction of a link is a stroke that leaves its switch; a dot stands for the switch's links to hosts. Grey is none. Ctrl and the wheel zoom.";
  section("The fabric", note, {"Colour by": ["share of time busy", "share of time stalled for credits"]}, (body, chosen) => {
    const column = chosen["Colour by"].includes("busy") ? 4 : 5;
    const most = largest(runs.flatMap((run) => run.run.fabric.marks.map((mark) => mark[column]))) || 1;
    sideBySide(body, runs, (cell, {run, tables}) => {
      const marks = [...run.fabric.marks].sort((a, b) => a[column] - b[column]);
      const [xs, ys] = [0, 1].map((at) => {
        const all = marks.flatMap((mark) => [Number(mark[at]), Number(mark[at + 2])]).sort((a, b) => a - b);
        return {show: false, min: all[0] - 0.02, max: all[all.length - 1] + 0.02};
      });
      const zoom = Math.min((cell.clientWidth - 30) / (xs.max - xs.min), 720 / (ys.max - ys.min));
      const isDot = (/** @type {Mark} */ mark) => mark[0] === mark[2] && mark[1] === mark[3];
      const colour = (/** @type {Mark} */ mark) => (mark[column] > 0 ? colourAt(heat, mark[column] / most) : "#d5dae0");
      const dots = marks.filter(isDot);
      const strokes = marks.filter((mark) => !isDot(mark));
      const dotSize = run.fabric.step > 0 ? Math.max(2, run.fabric.step * zoom) : Math.min(10, Math.max(3, 120 / Math.sqrt(dots.length)));
      chart(cell, (ys.max - ys.min) * zoom + 56, {
        grid: {left: "center", top: 42, width: (xs.max - xs.min) * zoom, height: (ys.max - ys.min) * zoom},
        xAxis: xs, yAxis: ys,
        dataZoom: ["xAxisIndex", "yAxisIndex"].map((which) => ({type: "inside", [which]: 0, filterMode: "none", zoomOnMouseWheel: "ctrl"})),
        visualMap: {...scale(heat, 0, most, [show(most, "%"), "0"]), seriesIndex: 2},
        tooltip: {formatter: (/** @type {any} */ at) => {
          const mark = (at.seriesIndex === 0 ? strokes : dots)[at.dataIndex];
          return tip(mark[7], `${show(mark[4], "%")} busy, ${show(mark[5], "%")} stalled`, mark[6] > 1 ? `the busiest of ${mark[6]} here` : "");
        }},
        series: [
          {type: "lines", coordinateSystem: "cartesian2d", progressive: 0, data: strokes.map((mark) => ({
            coords: [[mark[0], mark[1]], [mark[2], mark[3]]],
            lineStyle: {color: colour(mark), opacity: mark[column] > 0 ? (strokes.length > 4000 ? 0.1 + 0.9 * (mark[column] / most) ** 1.5 : 0.9) : 0.5, width: (strokes.length > 4000 ? 0.5 : 0.9) + (1.6 * mark[column]) / most},
          }))},
          {type: "scatter", z: 5, progressive: 0, symbol: run.fabric.step > 0 ? "rect" : "circle", symbolSize: dotSize, data: dots.map((mark) => ({value: [mark[0], mark[1]], itemStyle: {color: colour(mark), opacity: 1}}))},
          {type: "scatter", data: []},
        ],
      });
      const merged = run.fabric.step > 0 || run.fabric.by_group ? ` The ${show(run.fabric.links, "1")} link directions are merged into ${show(marks.length, "1")} marks, each of which shows its busiest.` : "";
      add(cell, "p", (run.fabric.by_group ? "Each dot is a whole group, clockwise from the top." : run.legend) + merged, "note");
      table(cell, "Busiest links, by this job's traffic", tables["links.busiest"]);
    });
  });
}

/** @type {(runs: Run[]) => void} */
function overTime(runs) {
  const time = {name: "time", unit: "s", max: largest(runs.map((run) => run.summary.time_s))};
  /** @type {(run: Run, name: string, values: number[]) => Curve} */
  const curve = (run, name, values) => {
    const starts = [...cellsOf(run.tables.timeline, "start_s"), run.summary.time_s];
    return {name, points: starts.map((start, bin) => [start, values[Math.min(bin, values.length - 1)]])};
  };
  const series = (/** @type {Run} */ run, /** @type {string} */ name) => cellsOf(run.tables.timeline, name);
  /** @type {[Axis, (run: Run) => Curve[]][]} */
  const panels = [
    [{name: "ranks", unit: "count"}, (run) => [curve(run, "computing", series(run, "computing_ranks")), curve(run, "working in the library", series(run, "library_ranks"))]],
    [{name: "traffic, summed over links", unit: "B/s"}, (run) => run.tables.timeline.filter((column) => column.unit === "B").map((column) =>
      curve(run, `${column.name.replace(/_bytes$/, "")} links`, column.cells.map((bytes, bin) => Number(bytes) / series(run, "length_s")[bin])))],
    [{name: "packets queued in switches", unit: "count"}, (run) => [{...curve(run, "queued", series(run, "queued_packets")), colour: palette[3]}]],
    [{name: "links stalled for credits", unit: "count"}, (run) => [{...curve(run, "stalled", series(run, "stalled_links")), colour: palette[6]}]],
  ];
  section("Over time", "Means within each bin, stacked. Ranks that neither compute nor work are waiting. Links count all jobs' traffic.", {}, (body) => {
    for (const [y, curvesOf] of panels) {
      const all = runs.map((run) => stacked(curvesOf(run)));
      const most = largest(all.flatMap((curves) => curves[0].points.map((point) => Number(point[1]))));
      if (most === 0) add(body, "p", `Zero throughout: ${y.name}.`, "note");
      else sideBySide(body, all, (cell, curves) => plot(cell, time, {...y, max: most * 1.03}, curves, areas, 210));
    }
  });
}

/** @type {(runs: Run[]) => void} */
function latencies(runs) {
  const edges = runs.flatMap((run) => cellsOf(run.tables.latency, "below_s"));
  if (edges.length === 0) return;
  const x = {name: "latency", unit: "s", log: true, min: 10 ** Math.floor(Math.log10(edges.reduce((a, b) => Math.min(a, b)) / 1.2)), max: 10 ** Math.ceil(Math.log10(largest(edges)))};
  const note = "From the send call to the last byte's arrival; for rendezvous that includes waiting for the receiver.";
  section("Message latency", note, {"Curves by": ["protocol", "size", "protocol and size"]}, (body, chosen) => {
    sideBySide(body, runs, (cell, {tables}) => {
      const [protocols, sizes, bounds, counts] = ["protocol", "up_to_bytes", "below_s", "messages"].map((name) => cellsOf(tables.latency, name));
      const by = chosen["Curves by"];
      const nameOf = (/** @type {number} */ row) => [by.includes("protocol") ? protocols[row] : "", by.includes("size") ? `up to ${show(sizes[row], "B")}` : ""].join(" ").trim();
      const rows = bounds.map((_, row) => row);
      const curves = distinct([...rows].sort((a, b) => sizes[a] - sizes[b]).map(nameOf)).map((name) => {
        const own = rows.filter((row) => nameOf(row) === name).sort((a, b) => bounds[a] - bounds[b]);
        const total = own.reduce((sum, row) => sum + counts[row], 0);
        let seen = 0;
        /** @type {[Cell, Cell][]} */
        const points = own.map((row) => [bounds[row], (seen += counts[row]) / total]);
        return {name: `${name} (${show(total, "1")})`, points: [/** @type {[Cell, Cell]} */ ([bounds[own[0]] / 1.125, 0]), ...points]};
      });
      plot(cell, x, {name: "messages at least this quick", unit: "%", max: 1}, curves, {symbolSize: 3});
      if (curves.length === 1) add(cell, "p", `All are ${curves[0].name}.`, "note");
    });
  });
}

/** @type {(runs: Run[]) => void} */
function rankTimes(runs) {
  section("Time by rank", "", {}, (body) => sideBySide(body, runs, (cell, {run: {ranks}}) => {
    /** @type {[string, number[], string][]} */
    const parts = [["computing", ranks.compute_s, "#9aa5b1"], ["file calls", ranks.recorded_s, palette[7]],
      ["working in MPI", ranks.mpi_s.map((time, bin) => time - ranks.waiting_s[bin]), palette[0]], ["waiting in MPI", ranks.waiting_s, palette[1]]];
    const curves = parts.filter((part) => largest(part[1]) > 0).map(([name, times, colour]) => ({name, colour, points: times.map((time, bin) => /** @type {[Cell, Cell]} */ ([bin, time]))}));
    plot(cell, {name: "rank", unit: "", labels: ranks.labels}, {name: "time", unit: "s", max: largest(runs.map((run) => run.summary.time_s))}, curves, stackedBars, 280);
    if (ranks.each > 1) add(cell, "p", `Each bar is the mean of ${ranks.each} ranks.`, "note");
    if (curves.length === 1) add(cell, "p", `All of it is ${curves[0].name}.`, "note");
  }));
}

/** @type {(runs: Run[]) => void} */
function showRuns(runs) {
  criticalPath(runs);
  const choices = {"By": ["node", "rank", "switch", "group"], "Measure": ["volume", "messages"], "Heat map colour": ["amount", "switches crossed"]};
  const note = "Messages within collectives count too. A group is a dragonfly's group, a tree's pod or a torus's plane.";
  section("Who talks to whom, and how far", note, choices, (body, chosen) => {
    hopHistograms(body, runs, chosen.By, chosen.Measure);
    heatMaps(body, runs, chosen.By, chosen.Measure, chosen["Heat map colour"] !== "amount");
  });
  fabric(runs);
  overTime(runs);
  latencies(runs);
  rankTimes(runs);
}
