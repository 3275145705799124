// Users' text enters the page only as text nodes, in the charts too.

/** @type {(parent: HTMLElement, tag: string, text?: string, className?: string) => HTMLElement} */
function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), {textContent: text, className}));
}

/**
 * A cell for each result, side by side where there is room. One of two bears its name, which its CSV files take over.
 * @type {<Kind extends Result>(parent: HTMLElement, results: Kind[], fill: (cell: HTMLElement, result: Kind) => void, need?: "wide") => void}
 */
function eachResult(parent, results, fill, need) {
  const row = add(parent, "div", "", `columns ${need ?? ""}`);
  const cells = results.map(() => add(row, "div"));
  results.forEach((result, index) => {
    if (result.name) {
      cells[index].dataset.run = result.name;
      add(cells[index], "p", result.name, `run-name run-${result.order}`);
    }
    fill(cells[index], result);
  });
}

/**
 * A section with choices, which is drawn again when one changes.
 * @type {(title: string, note: string, choices: Record<string, string[]>, draw: (body: HTMLElement, chosen: Record<string, string>) => void) => void}
 */
function section(title, note, choices, draw) {
  const whole = add(document.body, "section");
  add(whole, "h2", title);
  if (note) add(whole, "p", note, "note");
  const controls = add(whole, "div", "", "controls");
  const body = add(whole, "div");
  const chosen = Object.fromEntries(Object.entries(choices).map(([name, options]) => [name, options[0]]));
  for (const [name, options] of Object.entries(choices)) {
    const select = /** @type {HTMLSelectElement} */ (add(add(controls, "label", `${name} `), "select"));
    select.name = name;
    for (const option of options) select.add(new Option(option, option));
    select.addEventListener("change", () => {
      chosen[name] = select.value;
      body.style.minHeight = `${body.offsetHeight}px`;
      body.querySelectorAll(".chart").forEach((old) => charting.dispose(old));
      body.replaceChildren();
      draw(body, chosen);
      body.style.minHeight = "";
    });
  }
  draw(body, chosen);
}

/** @type {(parent: HTMLElement, name: string, columns: Column[]) => void} */
function csvButton(parent, name, columns) {
  add(parent, "button", "CSV").addEventListener("click", () => {
    const run = parent.closest("[data-run]")?.getAttribute("data-run");
    const named = run ? [{name: "run", unit: "", cells: columns[0].cells.map(() => run)}, ...columns] : columns;
    const href = URL.createObjectURL(new Blob([toCsv(named)], {type: "text/csv"}));
    Object.assign(document.createElement("a"), {href, download: `${name}${run ? ` (${run})` : ""}.csv`}).click();
  });
}

/** Lines for a job script, with a button that copies them. @type {(parent: HTMLElement, lines: string[]) => void} */
function linesToCopy(parent, lines) {
  const box = add(parent, "div", "", "lines");
  const text = add(box, "pre", lines.join("\n"));
  const button = add(box, "button", "Copy");
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(`${text.textContent}\n`);
      button.textContent = "Copied";
    } catch {
      // A page that came over plain HTTP may not write to the clipboard.
      getSelection()?.selectAllChildren(text);
      button.textContent = "Press Ctrl+C";
    }
  });
}

/** @type {(parent: HTMLElement, title: string, columns: Column[] | undefined, tag?: string) => void} */
function table(parent, title, columns, tag = "h3") {
  if (!columns?.length) return;
  csvButton(add(parent, tag, title), title, columns);
  const mostRows = 2000;
  const rows = columns[0].cells.length;
  if (rows > mostRows) add(parent, "p", `The first ${mostRows} of ${rows} rows; the CSV has all.`, "note");
  const shown = columns.filter((column) => column.cells.some((cell) => cell !== "" && (cell !== null || column.name === "cost")));
  const grid = add(add(parent, "div", "", "scroll"), "table");
  const head = add(add(grid, "thead"), "tr");
  const lines = add(grid, "tbody");
  for (const column of shown) add(head, "th", column.isUsers ? column.name : heading(column.name), column.unit ? "number" : "");
  for (let row = 0; row < Math.min(rows, mostRows); ++row) {
    const line = add(lines, "tr");
    for (const column of shown) {
      const unit = (["measured", "predicted"].includes(column.name) && cellsOf(columns, "unit")[row]) || unitOf(column);
      const text = show(column.cells[row], unit, unit === "%" ? 3 : 4);
      add(line, "td", text, column.unit ? "number" : text.length > 24 ? "long" : "");
    }
  }
}

/** @type {(parent: HTMLElement, title: string, columns: Column[], open: boolean) => void} */
function foldedTable(parent, title, columns, open) {
  const folded = add(parent, "details");
  folded.toggleAttribute("open", open);
  table(folded, title, columns, "summary");
}

/** @type {(parent: HTMLElement, sentences: string[] | undefined, conditions?: [string, string][]) => void} */
function verdict(parent, sentences, conditions = []) {
  if (!sentences?.length && conditions.length === 0) return;
  const box = add(parent, "div", "", "verdict");
  for (const sentence of sentences ?? []) add(box, "p", sentence.replaceAll("`", ""));
  if (conditions.length === 0) return;
  const settings = add(box, "ul", "", "conditions");
  for (const [name, value] of conditions) add(add(settings, "li", `${name} `), "b", value);
}

/** @type {(parent: HTMLElement, title: string, sentences: string[] | undefined) => void} */
function list(parent, title, sentences) {
  if (!sentences?.length) return;
  add(parent, "h3", title);
  const items = add(parent, "ul", "", "note");
  for (const sentence of sentences) add(items, "li", sentence);
}
