/** @typedef {{title: string, table?: string, x: string, y: string[], by?: string[], logX?: boolean, logY?: boolean}} Curves */

/** Curves from a table's columns: one for each `y`, and for each value of `by`. @type {(results: Result[], of: Curves) => void} */
function tableCurves(results, of) {
  const tables = results.map((result) => result.tables[of.table ?? "rows"] ?? []);
  /** @type {(name: string, log?: boolean) => Axis} */
  const axisOf = (name, log) => {
    const column = tables[0].find((known) => known.name === name) ?? {name, unit: "1", cells: []};
    return {name: name === "bytes" ? "message size" : heading(name.replace(/\.(mean|p99)$/, "")), unit: unitOf(column), log, labels: column.unit === "" ? distinct(column.cells.map(String)) : undefined};
  };
  const [x, y] = [axisOf(of.x, of.logX), axisOf(of.y[0], of.logY)];
  const curves = tables.flatMap((columns, index) => {
    const xs = cellsOf(columns, of.x);
    const groupOf = (/** @type {number} */ row) => (of.by ?? []).map((name) => `${heading(name)} ${show(cellsOf(columns, name)[row], axisOf(name).unit)}`).join(", ");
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
