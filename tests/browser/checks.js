// Added to a page by browser.cpp, with the other scripts here. The checks use the page as a reader would, and leave their verdict in it.

/** @type {string[]} */
const failedChecks = [];
window.addEventListener("error", (event) => failedChecks.push(`error: ${event.message}`));
document.addEventListener("securitypolicyviolation", (event) => failedChecks.push(`tried to load ${event.blockedURI}`));

/**
 * @param {unknown} holds
 * @param {string} claim
 */
function check(holds, claim) {
  if (!holds) failedChecks.push(claim);
}

/** @param {string} selector */
function all(selector) {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(selector)]);
}

/** @param {string} selector */
function textsOf(selector) {
  return all(selector).map((node) => node.textContent || "");
}

/**
 * @param {string} id
 * @param {string} value
 */
function enter(id, value) {
  control(id).value = value;
  control(id).dispatchEvent(new Event("input"));
}

/**
 * The figures in one column of a table, from the top.
 * @param {string} id
 * @param {string} title
 */
function columnOf(id, title) {
  return all(`#${id} td:nth-child(${textsOf(`#${id} th`).indexOf(title) + 1})`).map((cell) => Number(cell.dataset.value));
}

/**
 * @param {number[]} shown
 * @param {number[]} expected
 */
function sameFigures(shown, expected) {
  const sorted = d3.sort(expected);
  return shown.length === expected.length && d3.sort(shown).every((/** @type {number} */ value, /** @type {number} */ i) => Math.abs(value / sorted[i] - 1) < 1e-5);
}

/** @param {string} id */
function checkChart(id) {
  const svg = document.querySelector(`#${id} > svg`);
  if (!(svg instanceof SVGElement)) return check(false, `${id} is drawn`);
  const saved = standaloneSvg(svg);
  check(!new DOMParser().parseFromString(saved, "image/svg+xml").querySelector("parsererror"), `${id} saves as SVG`);
  check(!/NaN|undefined|var\(--(ink|blue|paper)/.test(saved), `${id} has no gaps in its figures or colours`);
  const boxes = all(`#${id} [aria-label="labels"] text`).map((label) => label.getBoundingClientRect());
  const shrunk = boxes.map((box) => ({ left: box.left + 2, right: box.right - 2, top: box.top + 2, bottom: box.bottom - 2 }));
  check(d3.cross(shrunk, shrunk, overlap).filter(Boolean).length === boxes.length, `labels of ${id} do not collide`);
}

/**
 * @param {unknown} shown
 * @param {unknown} expected
 * @param {string} what
 */
function checkSame(shown, expected, what) {
  check(JSON.stringify(shown) === JSON.stringify(expected), `${what}: ${JSON.stringify(shown)} is not ${JSON.stringify(expected)}`);
}

/**
 * @param {string} id
 * @param {string} label
 */
function pick(id, label) {
  const index = textsOf(`#${id} option`).indexOf(label);
  check(index >= 0, `${label} can be chosen`);
  enter(id, String(index));
}

/** @param {string} id */
function rowsOf(id) {
  return all(`#${id} tbody tr`).map((row) => [...row.children].map((cell) => cell.textContent));
}

/**
 * The value and the detail of a card.
 * @param {string} title
 */
function cardOf(title) {
  const card = all("#cards > div")[textsOf("#cards dt").indexOf(title)];
  return card ? [...card.querySelectorAll("dd")].map((part) => part.textContent || "") : [];
}

/** @param {number} width */
function narrowTo(width) {
  document.body.style.maxWidth = `${width}px`;
  window.dispatchEvent(new Event("resize"));
}

/** @param {() => void | Promise<void>} checks */
function runChecks(checks) {
  window.addEventListener("load", async () => {
    await Promise.resolve().then(checks).catch((error) => failedChecks.push(error.stack));
    check(performance.getEntriesByType("resource").length === 0, "nothing is requested");
    document.body.append(element("output", {}, [failedChecks.join("; ") || "all passed"]));
  });
}
