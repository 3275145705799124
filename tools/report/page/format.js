/** @typedef {number | string | null} Cell */
/** @typedef {{name: string, unit: string, cells: Cell[], isUsers?: boolean}} Column The name is shown as it is if it is a user's. */
/** @typedef {{labels: string[], each: number, hops: number[][], pairs: number[][]}} TrafficView */
/**
 * Two ends; the largest busy and stalled shares; the links' count and class; the busiest, and the most stalled if that is another.
 * @typedef {[number, number, number, number, number, number, number, string, string, string]} Mark
 */
/** @typedef {{start_s: number[], length_s: number[], busy_share: number[], stalled_share: number[]}} LinkTimeline */
/** @typedef {{name: string, class: string, place: number[], bytes: number, neighbours_bytes: number, busy_share: number, stalled_share: number, timeline: LinkTimeline}} LeadingLink */
/** @typedef {{marks: Mark[], links: number, step: number, by_group: boolean, leading: LeadingLink[]}} FabricView */
/** @typedef {{labels: string[], each: number, compute_s: number[], recorded_s: number[], mpi_s: number[], waiting_s: number[]}} RanksView */
/** @typedef {{traffic: Record<string, TrafficView>, fabric: FabricView, ranks: RanksView, legend: string}} RunViews */
/** @typedef {{name: string, order: number, command: string, version: string, options: Record<string, string[]>, summary: any, tables: Record<string, Column[]>, run?: RunViews}} Result Only one of two has a name. */

/** @type {Record<string, [number, string][]>} */
const scales = {
  s: [[1, "s"], [1e-3, "ms"], [1e-6, "µs"], [1e-9, "ns"]],
  B: [[2 ** 40, "TiB"], [2 ** 30, "GiB"], [2 ** 20, "MiB"], [1024, "KiB"], [1, "B"]],
  "B/s": [[1e12, "TB/s"], [1e9, "GB/s"], [1e6, "MB/s"], [1e3, "kB/s"], [1, "B/s"]],
  "1/s": [[1e9, "G/s"], [1e6, "M/s"], [1e3, "k/s"], [1, "/s"]],
  W: [[1e6, "MW"], [1e3, "kW"], [1, "W"]],
  count: [[1e9, "G"], [1e6, "M"], [1e3, "k"], [1, ""]],
  "%": [[0.01, "%"]],
};

/** @type {(value: Cell, unit: string, digits?: number) => string} */
function show(value, unit, digits = 3) {
  if (value === null) return "missing";
  if (typeof value === "string") return value;
  const steps = scales[unit];
  if (!steps) return value.toLocaleString("en", Math.abs(value) >= 1000 ? {maximumFractionDigits: 0} : {maximumSignificantDigits: digits});
  if (value === 0) return "0";
  const [size, name] = steps.find(([step]) => Math.abs(value) >= step) ?? steps[steps.length - 1];
  const scaled = value / size;
  return `${Math.abs(scaled) >= 100 && digits <= 3 ? Math.round(scaled) : Number(scaled.toPrecision(digits))}${name === "%" ? "" : " "}${name}`.trim();
}

/** @type {(column: Column) => string} */
function unitOf(column) {
  return column.unit === "1" && /(utilization|spread|change|error|share|occupancy\.\w+|median|p90|worst|mfu)$/.test(column.name) ? "%" : column.unit;
}

/** @type {(name: string) => string} */
function heading(name) {
  if (name === "mfu") return "MFU";
  if (name.startsWith("settings.")) return name.slice("settings.".length);
  return name.replace(/(_per_s|_s|_w)(?=$|\.)/, (ending) => (ending === "_per_s" ? " a second" : "")).replace(/[_.]/g, " ");
}

/** A spreadsheet must not take a name for a formula. @type {(cell: Cell) => string} */
function csvCell(cell) {
  if (typeof cell !== "string") return cell === null ? "" : String(cell);
  const safe = /^(\s*[=+\-@]|[\t\r])/.test(cell) && Number.isNaN(Number(cell)) ? `'${cell}` : cell;
  return /[",;\r\n\t]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

/** @type {(columns: Column[]) => string} */
function toCsv(columns) {
  const rows = [columns.map((column) => column.name), ...columns[0].cells.map((_, row) => columns.map((column) => column.cells[row]))];
  return rows.map((row) => `${row.map(csvCell).join(",")}\r\n`).join("");
}

/** @type {(values: number[]) => number} */
const largest = (values) => values.reduce((a, b) => Math.max(a, b), 0);

/** @type {<Item>(items: Item[]) => Item[]} */
const distinct = (items) => [...new Set(items)];

/** @type {(columns: Column[] | undefined, name: string) => any[]} */
const cellsOf = (columns, name) => columns?.find((column) => column.name === name)?.cells ?? [];

/** The fields that `units` names, as a table. @type {(rows: Record<string, Cell>[], units: Record<string, string>) => Column[]} */
const columnsOf = (rows, units) => Object.entries(units).map(([name, unit]) => ({name, unit, cells: rows.map((row) => row[name])}));
