// Users' text enters the page only as text nodes, or as text on a canvas.

/** @type {(parent: HTMLElement, tag: string, text?: string, className?: string) => HTMLElement} */
function add(parent, tag, text = "", className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), {textContent: text, className}));
}

/** A row with a cell for each result. @type {<Item>(parent: HTMLElement, items: Item[], fill: (cell: HTMLElement, item: Item, index: number) => void) => void} */
function sideBySide(parent, items, fill) {
  const row = add(parent, "div", "", "columns");
  const cells = items.map(() => add(row, "div"));
  items.forEach((item, index) => fill(cells[index], item, index));
}

/**
 * A section with choices, which is drawn again when one changes.
 * @type {(title: string, note: string, choices: Record<string, string[]>, draw: (body: HTMLElement, chosen: Record<string, string>) => void) => void}
 */
function section(title, note, choices, draw) {
  add(document.body, "h2", title);
  if (note) add(document.body, "p", note, "note");
  const controls = add(document.body, "div", "", "controls");
  const body = add(document.body, "div");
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
    const href = URL.createObjectURL(new Blob([toCsv(columns)], {type: "text/csv"}));
    Object.assign(document.createElement("a"), {href, download: `${name}.csv`}).click();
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
  const head = add(grid, "tr");
  for (const column of shown) add(head, "th", heading(column.name), column.unit ? "number" : "");
  for (let row = 0; row < Math.min(rows, mostRows); ++row) {
    const line = add(grid, "tr");
    for (const column of shown) add(line, "td", show(column.cells[row], unitOf(column), unitOf(column) === "%" ? 2 : 4), column.unit ? "number" : "");
  }
}

/** @type {(parent: HTMLElement, title: string, columns: Column[], open: boolean) => void} */
function foldedTable(parent, title, columns, open) {
  const folded = add(parent, "details");
  folded.toggleAttribute("open", open);
  table(folded, title, columns, "summary");
}

/** @type {(parent: HTMLElement, sentences: string[] | undefined) => void} */
function verdict(parent, sentences) {
  if (!sentences?.length) return;
  const box = add(parent, "div", "", "verdict");
  for (const sentence of sentences) add(box, "p", sentence.replaceAll("`", ""));
}

/** @type {(parent: HTMLElement, title: string, sentences: string[] | undefined) => void} */
function list(parent, title, sentences) {
  if (!sentences?.length) return;
  add(parent, "h3", title);
  const items = add(parent, "ul", "", "note");
  for (const sentence of sentences) add(items, "li", sentence);
}
