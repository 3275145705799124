/** Options that bear on an answer wherever they are given, with what the page calls them. */
const decidingOptions = {
  "--ppn": "ranks a node", "--buffers": "buffers", "--traffic-class": "traffic class", "--neighbour-class": "neighbours' class", "--fail-links": "failed links",
  "--slow-links": "slowed links", "--weights": "weights", "--shares": "shares of node-hours", "--mpi": "MPI library", "--set": "set", "--env": "variables", "--env-file": "variables from", "--model": "model", "--seed": "seed", "--seeds": "seeds",
};

/** @type {(result: Result) => boolean} */
const hasPackets = (result) => !["flow", "analytic"].includes(result.options["--model"]?.[0]);

/** The settings that decide a result's verdict. The four that are easiest to forget stand also where they have their defaults. @type {(result: Result) => [string, string][]} */
function conditionsOf({command, options, summary}) {
  const varied = (options["--vary"] ?? []).map((text) => `--${text.split("=")[0].trim()}`);
  const given = (/** @type {string} */ option) => (varied.includes(option) ? "varied" : options[option]?.join(", "));
  const isComparison = Boolean(summary.workloads);
  /** @type {[string, string | undefined][]} */
  const all = [];
  if (summary.workload || isComparison) all.push(["compute scale", given("--compute-scale") ?? "1"]);
  // Measured benchmarks ran where their manifest says.
  if ((given("--allocation") && !summary.curves) || isComparison) {
    const log = given("--jobs") ?? (summary.job_mix && "usual");
    const mix = log && (log === "usual" ? "a job mix of the usual sizes" : `the jobs of ${log}`);
    // Older results name no job mix, and were busy with copies.
    const copies = summary.busy && (given("--copies") || summary.job_mix === undefined) && `${given("--copies") ? `up to ${given("--copies")} ` : ""}copies of the job fill the machine`;
    const isCongestion = command === "bench congestion";
    const others = [given("--with"), given("--background") && `background load ${given("--background")}`, mix, copies, isCongestion && "its congestors"];
    const usualAllocation = summary.busy ? "random" : "first, random";
    if (!isCongestion) all.push(["placement", given("--placement") ?? "the library's default"]);
    all.push(["allocation", mix && (given("--allocation") ?? "first") === "first" ? "the scheduler's" : given("--allocation") ?? usualAllocation], ["neighbours", others.filter(Boolean).join(", ") || "none"]);
  }
  for (const [option, name] of Object.entries(decidingOptions)) all.push([name, given(option)]);
  return all.flatMap(([name, value]) => (value ? [/** @type {[string, string]} */ ([name, value])] : []));
}
