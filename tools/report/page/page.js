/** @type {(cell: HTMLElement, result: Result, prefix: string) => void} */
function header(cell, {command, summary, run}, prefix) {
  const subject = String(summary.workload ?? "").replace(/\/(traces\.otf2|[^/]*\.meta)?$/, "").replace(/.*\//, "");
  add(cell, "h1", prefix + [run ? "" : summary.workloads ? "Networks compared" : `${command}${subject ? ":" : ""}`, subject, summary.machine ? `on ${summary.machine}` : ""].filter(Boolean).join(" "));
  const facts = [
    summary.region ? `only the region ${summary.region}` : "",
    summary.ranks && summary.nodes ? `${show(summary.ranks, "1")} ranks on ${show(summary.nodes, "1")} nodes` : "",
    summary.pattern ? `${summary.pattern} traffic` : "", summary.topology, summary.routing ? `${summary.routing} routing` : "", summary.library ? `MPI library ${summary.library}` : "",
  ];
  add(cell, "p", facts.filter(Boolean).join(" · "), "note");
}

function showPage() {
  /** @type {{documents: Result[], difference: any}} */
  const {documents: results, difference} = JSON.parse(document.getElementById("data")?.textContent ?? "");
  const {body} = document;
  body.classList.toggle("single", results.length === 1);
  sideBySide(body, results, (cell, result, index) => header(cell, result, results.length > 1 ? ["First: ", "Second: "][index] : ""));
  document.title = `${body.querySelector("h1")?.textContent} · fabrisim`;
  if (difference) {
    verdict(body, difference.verdict);
    const changes = ["setting", "first", "second"].map((name) => ({name, unit: "", cells: difference.changed.map((/** @type {any} */ change) => change[name])}));
    if (difference.changed.length > 0) foldedTable(body, "What differs", changes, difference.changed.length <= 4);
  }
  sideBySide(body, results, (cell, {summary}) => {
    verdict(cell, summary.verdict);
    list(cell, "Approximations", summary.approximations);
  });

  const alike = results.every((result) => result.command === results[0].command || (result.run && results[0].run));
  for (const group of alike ? [results] : results.map((result) => [result])) {
    const {command, run} = group[0];
    if (run) showRuns(/** @type {Run[]} */ (group));
    else (figures[command] ?? figures[command.split(" ")[0]])?.(group);
  }

  section("Tables", results[0].run ? "The tables of every rank, link and pair are in result.h5. To print one: fabrisim report result.h5 --csv links" : "", {}, (tables) => {
    sideBySide(tables, results, (cell, result) => {
      for (const [name, columns] of Object.entries(result.tables)) foldedTable(cell, heading(name), columns, name === "rows" && !result.summary.workloads);
    });
  });
  add(body, "footer", `Simulated by fabrisim ${distinct(results.map((result) => result.version)).join(" and ")}. Charts by Apache ECharts.`);
}

showPage();
