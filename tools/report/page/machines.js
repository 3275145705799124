/** @type {(amount: number, currency: string | null | undefined) => string} */
const money = (amount, currency) => `${show(Math.round(amount), "1", 6)} ${currency ?? ""}`.trim();

/** @type {(cell: HTMLElement, summary: any) => void} */
function costChart(cell, summary) {
  /** @type {any[]} */
  const compared = summary.rows.map((/** @type {any} */ row) => ({...row, cost: row.compared_cost ?? row.cost}));
  const priced = compared.filter((row) => row.cost !== null).sort((/** @type {any} */ a, /** @type {any} */ b) => a.cost - b.cost);
  if (priced.length < 2 || distinct(priced.map((row) => row.currency).filter(Boolean)).length > 1) return;
  add(cell, "h3", "Cost against time. No other machine is both cheaper and quicker than those on the line.");
  const pointOf = (/** @type {any} */ row) => /** @type {[Cell, Cell]} */ ([row.cost, row.time_s]);
  const costs = priced.map((row) => row.cost);
  // A far larger budget would squeeze the machines into a corner.
  // It is for the network, so it says nothing of a cost that holds nodes.
  const showsBudget = summary.budget && summary.budget <= 2 * largest(costs) && priced.every((row) => (row.network_cost ?? row.cost) === row.cost);
  const around = (/** @type {number[]} */ values) => {
    const [least, most] = [Math.min(...values), largest(values)];
    const margin = Math.max(0.15 * (most - least), 0.02 * most) || 1;
    return {min: Math.max(0, least - margin), max: most + margin};
  };
  const name = ["network", "lifetime"].includes(summary.cost_basis) ? `${summary.cost_basis} cost` : "cost";
  const x = {name: summary.currency ? `${name} in ${summary.currency}` : name, unit: "count", ...around(showsBudget ? [...costs, summary.budget] : costs)};
  const frontier = {name: "frontier", colour: "#9aa5b1", points: priced.filter((row) => row.on_frontier).map(pointOf)};
  const dots = priced.map((row) => ({name: row.machine, dots: true, colour: palette[row.on_frontier ? 0 : 1], points: [pointOf(row)]}));
  plot(cell, x, {name: "time", unit: "s", ...around(priced.map((row) => row.time_s))}, [frontier, ...dots], {
    height: 360, legend: false, callouts: priced.map((row) => ({at: pointOf(row), text: row.machine})),
    rules: showsBudget ? [ruleSeries({xAxis: summary.budget}, `budget: ${money(summary.budget, summary.currency)}`)] : [],
  });
  add(cell, "p", "The axes need not start at 0.", "note");
}

/** @type {(cell: HTMLElement, rows: any[]) => void} */
function priceSources(cell, rows) {
  const priced = rows.filter((row) => row.cost !== null);
  const sourceOf = (/** @type {any} */ row) => `${row.currency ? `in ${row.currency}` : "no currency is named (see cost.currency)"}; ${row.cost_source ?? "this result does not hold their source"}`;
  list(cell, "Prices", distinct(priced.map(sourceOf)).map((source) => `${priced.filter((row) => sourceOf(row) === source).map((row) => row.machine).join(", ")}: ${source}.`));
}

/** @type {(results: Result[]) => void} */
function rejectedDesigns(results) {
  section("Budget and rejected designs", "These were not simulated.", {}, (body) => eachResult(body, results, (cell, {summary, options}) => {
    // Older results hold the budget only as an option, and only the designs that were over it.
    const budget = summary.budget ?? Number(options["--budget"]?.[0]);
    add(cell, "p", budget ? `The budget for the network is ${money(budget, summary.currency)}.` : "There is no budget; see --budget.");
    /** @type {any[]} */
    const rows = summary.rejected ?? summary.over_budget.map((/** @type {any} */ row) => ({...row, why: `it costs ${money(row.cost, null)}, which is over the budget`}));
    if (rows.length > 0) table(cell, "Rejected", columnsOf(rows, {machine: "", why: ""}));
    else add(cell, "p", "No design was rejected.");
  }));
}

/** @type {(results: Result[]) => void} */
function workForTheMoney(results) {
  section("Work for the money", "How much of the mix the whole machine gets through, over what it costs with its nodes. Longer is better.", {}, (body) => eachResult(body, results, (cell, {summary}) => {
    /** @type {any[]} */
    const rows = summary.rows.filter((/** @type {any} */ row) => row.performance_per_cost !== null);
    const label = (/** @type {any} */ row) => `${show(row.performance_per_cost, "%", 3)} of the best, for ${money(row.compared_cost ?? row.lifetime_cost ?? row.cost, row.currency)}`;
    ranking(cell, rows.map((row) => ({name: row.machine, value: row.performance_per_cost, label: label(row)})), 1);
  }));
}

figures.compare = figures.design = (results) => {
  if (results.some((result) => result.summary.ranked_by === "cost of work")) workForTheMoney(results);
  rankedRows(results, "Time of the mix of workloads", "The range is over the seeds and allocations. Shorter is better.", "rows", "machine");
  section("The machines", "Cost includes the nodes where they have a price. Throughput and performance per cost are against the best. “Same library” is the time with the first machine's node and library, so what still differs there is due to the fabric.", {}, (body) => eachResult(body, results, (cell, {summary, tables}) => {
    const named = (/** @type {string} */ name) => tables.rows.filter((column) => column.name === name);
    const columns = tables.rows.filter((column) => !["range_s", "on_frontier", "too_close_to_call", "cost_source", "currency", "topology"].includes(column.name));
    table(cell, "Side by side", [...columns.flatMap((column) => (column.name === "cost" ? [column, ...named("currency")] : [column])), ...named("topology")]);
    priceSources(cell, summary.rows);
    costChart(cell, summary);
  }, "wide"));
  if (results[0].command === "design") rejectedDesigns(results);
  section("By workload", "Idle is the same job on the same nodes, alone on the machine. Nineteen in twenty runs are within p95.", {}, (body) => eachResult(body, results, (cell, {tables}) => table(cell, "Times", tables.workloads), "wide"));
  section("What the answer rests on", "These are simulated times, not measured ones. The values below have no source, or a fit left them loose: ask each vendor for them.", {}, (body) => eachResult(body, results, (cell, {tables}) => {
    table(cell, "With faster compute, and with the assumed times and rates changed by 20% (first seed)", tables.variants);
    const machines = cellsOf(tables.assumed, "machine");
    const [keys, values] = ["key", "value"].map((name) => cellsOf(tables.assumed, name));
    const names = distinct(keys).sort();
    const columnOf = (/** @type {string} */ machine) => ({name: machine, isUsers: true, unit: "", cells: names.map((name) => values[keys.findIndex((key, row) => key === name && machines[row] === machine)] ?? "")});
    table(cell, "Assumed values", [{name: "key", unit: "", cells: names}, ...distinct(machines).map(columnOf)]);
  }, "wide"));
};
