/** @type {(result: Result) => string} */
function titleOf({command, summary, run}) {
  const subject = String(summary.workload ?? "").replace(/\/(traces\.otf2|[^/]*\.meta)?$/, "").replace(/.*\//, "");
  const kind = command === "design" ? "Networks designed" : summary.workloads ? "Networks compared" : `${command}${subject ? ":" : ""}`;
  return [run ? "" : kind, subject, summary.machine ? `on ${summary.machine}` : ""].filter(Boolean).join(" ");
}

/** @type {(result: Result) => string} */
function factsOf({command, options, summary}) {
  return [
    summary.region ? `only the region ${summary.region}` : "",
    command === "design" ? `${options["--nodes"]} nodes, from switches of ${options["--radix"]} ports` : "",
    summary.ranks && summary.nodes ? `${show(summary.ranks, "1")} ranks on ${show(summary.nodes, "1")} nodes` : "",
    !summary.ranks && summary.nodes ? `${show(summary.nodes, "1")} nodes` : "",
    summary.pattern ? `${summary.pattern} traffic` : "", summary.topology, summary.routing ? `${summary.routing} routing` : "", summary.library ? `MPI library ${summary.library}` : "",
  ].filter(Boolean).join(" · ");
}

/** @type {(result: Result) => string[] | undefined} */
function verdictOf({command, summary}) {
  if (summary.verdict || command !== "saturate") return summary.verdict;
  return [summary.saturation === null ? "Only the given loads were tried. Without --loads, saturate finds the highest load that is accepted in full."
    : `It saturates at ${show(summary.saturation, "1")} of a NIC's link: that is the highest load that was accepted in full.`];
}

/** A browser lays a page out for paper without running its scripts again, so the page takes the paper's width beforehand. */
function prepareForPrint() {
  /** @type {Element[]} */
  let unfolded = [];
  addEventListener("beforeprint", () => {
    document.body.classList.add("printing");
    unfolded = [...unfolded, ...document.querySelectorAll("details:not([open])")];
    for (const details of unfolded) details.toggleAttribute("open", true);
    fitCharts();
    for (const table of document.querySelectorAll("table")) table.style.zoom = String(Math.min(1, (table.parentElement?.clientWidth ?? Infinity) / table.offsetWidth));
  });
  addEventListener("afterprint", () => {
    document.body.classList.remove("printing");
    for (const details of unfolded.splice(0)) details.toggleAttribute("open", false);
    for (const table of document.querySelectorAll("table")) table.style.zoom = "";
    fitCharts();
  });
}

function showPage() {
  /** @type {{documents: Result[], difference: {verdict: string[], changed: string[][]} | null}} */
  const {documents, difference} = JSON.parse(document.getElementById("data")?.textContent ?? "");
  const results = documents.map((result, index) => ({...result, order: index + 1}));
  const isPair = results.length > 1;
  const {body} = document;
  body.classList.toggle("single", !isPair);
  document.title = `${add(body, "h1", isPair ? results.map((result) => result.name).join(" against ") : titleOf(results[0])).textContent} · fabrisim`;
  if (difference) {
    verdict(body, difference.verdict);
    const changes = ["setting", ...results.map((result) => result.name)].map((name, at) => ({name, isUsers: true, unit: "", cells: difference.changed.map((change) => change[at] || "not set")}));
    if (difference.changed.length > 0) foldedTable(body, "What differs", changes, difference.changed.length <= 4);
  }
  eachResult(body, results, (cell, result) => {
    if (isPair) add(cell, "h3", titleOf(result));
    add(cell, "p", factsOf(result), "note");
    verdict(cell, verdictOf(result), conditionsOf(result));
    list(cell, "Approximations", result.summary.approximations);
  });

  for (const group of difference ? [results] : results.map((result) => [result])) {
    const {command, run} = group[0];
    if (run) showRuns(/** @type {Run[]} */ (group));
    else (figures[command] ?? figures[command.split(" ")[0]])?.(group);
  }

  section("Tables", results[0].run ? "The tables of every rank, link and pair are in result.h5. To print one: fabrisim report result.h5 --csv links" : "", {}, (tables) => {
    eachResult(tables, results, (cell, result) => {
      for (const [name, columns] of Object.entries(result.tables)) foldedTable(cell, heading(name), columns, name === "rows" && !result.summary.workloads);
    }, "wide");
  });
  add(body, "footer", `Simulated by fabrisim ${distinct(results.map((result) => result.version)).join(" and ")}. Charts by Apache ECharts.`);
  new ResizeObserver(() => requestAnimationFrame(fitCharts)).observe(body);
  prepareForPrint();
}

showPage();
