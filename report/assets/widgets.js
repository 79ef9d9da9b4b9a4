// Formats, elements and tables that every page uses. Users' text only ever enters the page as text nodes.

/** @param {string} id */
function byId(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no element ${id}`);
  return found;
}

/** @param {string} id */
function control(id) {
  return /** @type {HTMLSelectElement} */ (byId(id));
}

function pageData() {
  return JSON.parse(byId("data").textContent || "null");
}

/**
 * @param {string} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function element(tag, attributes, children = []) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children) node.append(child);
  return node;
}

/**
 * Three or four digits and a prefix, as the command line prints them.
 * @param {Maybe} value
 * @param {string} unit
 */
function quantity(value, unit) {
  if (value === null) return "–";
  const prefixes = ["n", "µ", "m", "", "k", "M", "G", "T", "P", "E"];
  let power = value === 0 ? 0 : -3;
  while (power < (unit === "s" ? 0 : 6) && value / 1000 ** power >= 999.95) power += 1;
  const scaled = value / 1000 ** power;
  return `${scaled.toFixed(scaled < 9.995 ? 2 : 1)} ${prefixes[power + 3]}${unit}`.trim();
}

/** @param {Maybe} value */
function seconds(value) {
  return quantity(value, "s");
}

/**
 * @param {Maybe} low
 * @param {Maybe} high
 */
function interval(low, high) {
  return low === null ? "–" : `${seconds(low)} to ${seconds(high)}`;
}

/** @param {Maybe} value */
function ratio(value) {
  if (value === null) return "–";
  return `${value < 0.1 ? value.toPrecision(2) : value.toFixed(Number(value < 10) + Number(value < 100))}×`;
}

/** @param {number} share */
function percent(share) {
  return `${(100 * share).toFixed(share > 0 && share < 0.0095 ? 1 : 0)}%`;
}

/**
 * @param {Maybe} value
 * @param {(value: number) => string} format
 * @returns {Cell}
 */
function figureCell(value, format) {
  return { text: value === null ? "–" : format(value), value };
}

/**
 * @param {string} id
 * @param {string[]} labels The value of an option is its index.
 */
function fillSelect(id, labels) {
  const select = control(id);
  select.replaceChildren();
  labels.forEach((label, index) => select.add(new Option(label, String(index))));
}

/**
 * Text between backticks is set as code.
 * @param {string} line
 */
function withCode(line) {
  return line.split(/`([^`]+)`/).map((part, i) => (i % 2 ? element("code", {}, [part]) : part));
}

/**
 * @param {string} id
 * @param {string[]} lines
 */
function showList(id, lines) {
  byId(id).replaceChildren(...lines.map((line) => element("li", {}, withCode(line))));
}

/** @param {Card[]} cards */
function showCards(cards) {
  const parts = cards.map((card) => [element("dt", {}, [card.title]), element("dd", {}, [card.value]), element("dd", {}, [card.detail])]);
  byId("cards").classList.toggle("in-threes", cards.length > 4);
  byId("cards").replaceChildren(...parts.map((children) => element("div", {}, children)));
}

/**
 * Unknown figures come last in both directions.
 * @param {Cell} a
 * @param {Cell} b
 * @param {number} direction
 */
function compareCells(a, b, direction) {
  if (a.value === null || b.value === null) return Number(a.value === null) - Number(b.value === null);
  if (a.value !== undefined && b.value !== undefined) return direction * (a.value - b.value);
  return direction * a.text.localeCompare(b.text, "en", { numeric: true });
}

/** @param {Cell} cell */
function cellElement(cell) {
  const node = element("td", cell.value === undefined ? {} : { class: "figure", "data-value": String(cell.value) });
  if (cell.title) node.title = cell.title;
  if (cell.choose) {
    node.appendChild(element("button", { type: "button", "data-key": cell.key || cell.text }, [cell.text])).addEventListener("click", cell.choose);
  } else {
    node.textContent = cell.text;
  }
  return node;
}

/**
 * A table that sorts by a click on a title. The holder keeps the order, the scroll position and the focus across redraws.
 * Columns with no value are left out.
 * @param {HTMLElement} holder
 * @param {string[]} titles
 * @param {Cell[][]} rows
 */
function showTable(holder, titles, rows) {
  const kept = [...titles.keys()].filter((i) => rows.some((row) => !["", "–"].includes(row[i].text)));
  const lines = rows.map((row) => ({ row, node: element("tr", {}, kept.map((i) => cellElement(row[i]))) }));
  const body = element("tbody", {}, lines.map((line) => line.node));
  const heads = kept.map((i) => element("th", { scope: "col", class: rows.some((row) => row[i].value !== undefined) ? "figure" : "" }));
  const sort = () => {
    const column = titles.findIndex((title, i) => title === holder.dataset.sort && kept.includes(i));
    if (column < 0) return;
    const order = holder.dataset.order || "";
    heads.forEach((head) => head.removeAttribute("aria-sort"));
    heads[kept.indexOf(column)].setAttribute("aria-sort", order);
    const sorted = [...lines].sort((a, b) => compareCells(a.row[column], b.row[column], order === "ascending" ? 1 : -1));
    for (const line of sorted) body.append(line.node);
  };
  heads.forEach((head, position) => {
    const title = titles[kept[position]];
    head.appendChild(element("button", { type: "button" }, [title])).addEventListener("click", () => {
      holder.dataset.order = head.getAttribute("aria-sort") === "ascending" ? "descending" : "ascending";
      holder.dataset.sort = title;
      sort();
    });
  });
  sort();
  const focused = holder.querySelector("button:focus")?.getAttribute("data-key");
  const { scrollTop, scrollLeft } = holder;
  holder.replaceChildren(element("table", {}, [element("thead", {}, [element("tr", {}, heads)]), body]));
  holder.hidden = rows.length === 0;
  holder.scrollTo(scrollLeft, scrollTop);
  [...body.querySelectorAll("button")].find((button) => button.dataset.key === focused)?.focus({ preventScroll: true });
  return lines;
}

/**
 * @param {{node: HTMLElement}[]} lines
 * @param {(position: number) => boolean} isChosen By the row's place in the order given, whatever the table is sorted by.
 */
function markChosenRows(lines, isChosen) {
  lines.forEach((line, position) => isChosen(position) && line.node.setAttribute("aria-current", "true"));
}

/**
 * The tables and notes that a command also prints as text.
 * @param {{tables: PlainTable[], notes: string[]}} page
 */
function showAppendix(page) {
  for (const table of page.tables) {
    const holder = element("div", { class: "table" });
    showTable(holder, table.columns, table.rows);
    byId("tables").append(element("h2", {}, [table.title]), holder);
  }
  showList("notes", page.notes);
  byId("notes-section").hidden = page.notes.length === 0;
}

/** The bar of controls stays at the top, and a browser counts what lies under it as in view. */
function keepFocusInView() {
  const bar = document.querySelector(".controls.main");
  document.addEventListener("focusin", ({ target }) => {
    if (!bar || !(target instanceof HTMLElement) || !target.closest("main")) return;
    const covered = bar.getBoundingClientRect().bottom - target.getBoundingClientRect().top;
    if (covered > 0 && target.matches(":focus-visible")) window.scrollBy(0, -covered - 8);
  });
}

/**
 * Draws now, and again for print and when one of the controls or the width of the page changes.
 * @param {string[]} ids
 * @param {() => void} draw
 */
function keepDrawn(ids, draw) {
  for (const id of ids) byId(id).addEventListener("input", draw);
  keepFocusInView();
  // After Back, a browser puts the earlier choices into the controls and sends no event from them.
  const choices = () => JSON.stringify(ids.map((id) => control(id).value));
  let drawnChoices = "";
  window.addEventListener("pageshow", () => setTimeout(() => choices() !== drawnChoices && draw()));
  for (const event of ["beforeprint", "afterprint"]) {
    window.addEventListener(event, () => {
      document.body.classList.toggle("printing", event === "beforeprint");
      draw();
    });
  }
  let width = document.body.clientWidth;
  window.addEventListener("resize", () => {
    if (width === document.body.clientWidth) return;
    width = document.body.clientWidth;
    draw();
  });
  draw();
  drawnChoices = choices();
}
