// What all charts share: the frame, axes with units, labels that do not collide, legends, and saving as SVG.

const chartFont = "12px system-ui, sans-serif";
const colours = { ink: "var(--ink)", muted: "var(--muted)", paper: "var(--paper)", blue: "var(--blue)", orange: "var(--orange)", grey: "var(--grey)" };
const labelBelow = { labelAnchor: "center", labelOffset: 40 };
const tip = { lineHeight: 1.3, lineWidth: 32 };
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));
ruler.font = chartFont;

/** @param {string} text */
function textWidth(text) {
  return ruler.measureText(text).width;
}

/**
 * Without as much of its middle as it must lose to fit: names often differ only at their ends.
 * @param {string} text
 * @param {number} width
 */
function fitted(text, width) {
  const letters = Array.from(text);
  let shown = text;
  for (let kept = letters.length - 1; kept > 1 && textWidth(shown) > width; kept -= 1) {
    shown = `${letters.slice(0, Math.floor(kept / 2)).join("")}…${letters.slice(-Math.ceil(kept / 2)).join("")}`;
  }
  return shown;
}

/**
 * Breaks a name into lines that fit, after a separator where there is one. The last line keeps the name's end.
 * @param {string} name
 * @param {number} width
 * @param {number} mostLines
 */
function wrappedName(name, width, mostLines) {
  const words = name.split(/(?<=[_<, :])/).flatMap((word) => (textWidth(word) > width ? Array.from(word) : [word]));
  const lines = [""];
  for (const word of words) {
    if (lines.length < mostLines && textWidth(`${lines[lines.length - 1]}${word}`) > width) lines.push("");
    lines[lines.length - 1] += word;
  }
  return lines.map((line) => fitted(line.trim(), width)).join("\n");
}

/**
 * Room for the longest of some labels.
 * @param {string[]} labels
 */
function labelMargin(labels) {
  return 16 + d3.max(labels.flatMap((label) => label.split("\n")), textWidth);
}

/**
 * Black or white, whichever reads better on `fill`.
 * @param {string} fill
 */
function inkOn(fill) {
  return d3.lab(fill).l > 55 ? "#111" : "#fff";
}

/**
 * The chart as a file of its own, with the page's colours written out.
 * @param {SVGElement} svg
 */
function standaloneSvg(svg) {
  const page = getComputedStyle(document.documentElement);
  const copy = /** @type {SVGElement} */ (svg.cloneNode(true));
  copy.style.background = colours.paper;
  copy.style.color = colours.ink;
  copy.querySelectorAll('[aria-label="tip"]').forEach((tip) => tip.remove());
  const text = new XMLSerializer().serializeToString(copy);
  return text.replace(/var\((--[a-z]+)\)/g, (whole, name) => page.getPropertyValue(name).trim() || whole);
}

/**
 * @param {SVGElement} svg
 * @param {string} name
 */
function saveSvg(svg, name) {
  const address = URL.createObjectURL(new Blob([standaloneSvg(svg)], { type: "image/svg+xml" }));
  element("a", { href: address, download: `${name}.svg` }).click();
  URL.revokeObjectURL(address);
}

/**
 * @param {string} id
 * @param {number} paperWidth
 */
function chartWidth(id, paperWidth = 760) {
  return document.body.classList.contains("printing") ? paperWidth : Math.max(byId(id).clientWidth, 280);
}

/**
 * On a phone a chart says less, so that all of it is in view and its text keeps its size.
 * @param {string} id
 */
function isNarrow(id) {
  return chartWidth(id) < 560;
}

/**
 * Every so many of an axis's ticks, so that their labels do not touch.
 * @param {any} axis
 * @param {number} length In pixels.
 */
function withRoomyTicks(axis, length) {
  if (axis.type === "band") return axis;
  if (!Array.isArray(axis.ticks)) return { ...axis, ticks: Math.min(axis.ticks, Math.max(length / 80, 1)) };
  const step = Math.ceil((axis.ticks.length * labelMargin(axis.ticks.map(axis.tickFormat))) / length);
  return { ...axis, ticks: axis.ticks.filter((/** @type {number} */ tick, /** @type {number} */ i) => i % step === 0) };
}

/**
 * @param {string} id
 * @param {string} description For screen readers.
 * @param {{x: any, y: any, height: number, marks: unknown[], key?: LegendEntry[]} & Record<string, unknown>} chart Options of
 *   Plot.plot(), and the entries of a legend.
 */
function showChart(id, description, { key = [], ...chart }) {
  const options = { width: chartWidth(id), marginTop: 36, marginRight: 28, marginBottom: 46, marginLeft: 72, ...chart };
  const x = withRoomyTicks(options.x, options.width - options.marginLeft - options.marginRight);
  // The title of the y axis shares the legend's line, if there is room.
  const titleWidth = options.y.label ? textWidth(options.y.label) + 16 : 0;
  const legend = legendOf(key, options.width, titleWidth);
  // Left to itself, Plot blanks some of a logarithmic axis's ticks.
  const logAxes = [[x, Plot.axisX], [options.y, Plot.axisY]].filter(([scale]) => scale.type === "log");
  const axes = logAxes.map(([scale, axis]) => axis(scale.ticks, { text: scale.tickFormat, labelArrow: "none", ...(axis === Plot.axisX && labelBelow) }));
  const svg = Plot.plot({
    style: { font: chartFont },
    ariaLabel: description,
    ...options,
    height: options.height + legend.height,
    marginBottom: options.marginBottom + legend.height,
    x: { ...labelBelow, ...x },
    marks: [axes, options.marks, legend.mark],
  });
  svg.setAttribute("role", "img");
  const save = element("button", { type: "button", "aria-label": `Save as SVG: ${description}` }, ["Save as SVG"]);
  save.addEventListener("click", () => saveSvg(svg, id));
  byId(id).replaceChildren(svg, save);
  return svg;
}

/**
 * @param {string} id
 * @param {string} reason
 */
function showNoChart(id, reason) {
  byId(id).replaceChildren(element("p", { class: "empty" }, [reason]));
}

/**
 * "200 µs" where quantity() says "200.0 µs".
 * @param {string} unit
 */
function tickFormat(unit) {
  return (/** @type {number} */ value) => (value === 0 ? "0" : quantity(value, unit).replace(/\.0+(?!\d)|(\.\d)0(?!\d)/, "$1"));
}

/**
 * An axis from zero.
 * @param {number[]} values
 * @param {string} label
 * @param {(value: number) => string} format
 */
function linearAxis(values, label, format) {
  return { domain: [0, d3.max(values)], ticks: 6, tickFormat: format, grid: true, label, labelArrow: "none" };
}

/**
 * A logarithmic axis with a handful of round ticks.
 * @param {number[]} values Positive.
 * @param {string} label
 * @param {(value: number) => string} format
 */
function logAxis(values, label, format) {
  const [least, most] = d3.extent(values);
  const padding = Math.max(1.15, (most / least) ** 0.05);
  const [low, high] = [least / padding, most * padding];
  const decades = d3.range(Math.floor(Math.log10(low)), Math.log10(high) + 1, Math.ceil(Math.log10(high / low) / 8));
  const ticksAt = (/** @type {number[]} */ steps) =>
    d3.cross(decades, steps, (/** @type {number} */ power, /** @type {number} */ step) => Number(`${step}e${power}`))
      .filter((/** @type {number} */ tick) => tick >= low && tick <= high);
  const ticks = [[1], [1, 2, 5], [1, 1.5, 2, 3, 5, 7]].map(ticksAt).find((found) => found.length >= 4) || d3.ticks(low, high, 4);
  return { type: "log", domain: [low, high], ticks, tickFormat: format, grid: true, label: `${label} (log scale)`, labelArrow: "none" };
}

/**
 * A row for each index, in the order given.
 * @param {{index: number, label: string}[]} rows
 */
function rowAxis(rows) {
  const labels = new Map(rows.map((row) => [row.index, row.label]));
  return { type: "band", domain: [...labels.keys()], tickFormat: (/** @type {number} */ index) => labels.get(index), tickSize: 0, label: null, padding: 0.2 };
}

/**
 * The options of a chart with a labelled row for each index. Long labels take two lines.
 * @param {string} id
 * @param {{index: number, label: string}[]} rows
 */
function labelledRows(id, rows) {
  const wrapped = rows.map(({ index, label }) => ({ index, label: wrappedName(label, 0.3 * chartWidth(id), 2) }));
  return { marginLeft: labelMargin(wrapped.map((row) => row.label)), y: rowAxis(wrapped) };
}

/**
 * @param {Box} a
 * @param {Box} b
 */
function overlap(a, b) {
  return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/**
 * From a point to the nearest part of a box.
 * @param {{x: number, y: number}} point
 * @param {Box} box
 */
function distanceTo({ x, y }, box) {
  return Math.hypot(Math.max(box.left - x, 0, x - box.right), Math.max(box.top - y, 0, y - box.bottom));
}

/**
 * The first place beside a point where a label covers nothing, and is nearer to no other point.
 * @param {{x: number, y: number, radius: number}} point In pixels.
 * @param {{x: number, y: number}[]} points All of them.
 * @param {number} width
 * @param {Box[]} taken
 * @param {Box} frame
 */
function freePlace(point, points, width, taken, frame) {
  const { x, y, radius } = point;
  const gap = radius + 3;
  const offsets = [[gap, -7], [-gap - width, -7], [-width / 2, -gap - 14], [-width / 2, gap], [radius, -radius - 14], [radius, radius], [-radius - width, -radius - 14], [-radius - width, radius]];
  return offsets
    .map(([dx, dy]) => ({ left: x + dx, right: x + dx + width, top: y + dy, bottom: y + dy + 14 }))
    .filter((box) => box.left >= frame.left && box.right <= frame.right && box.top >= frame.top && box.bottom <= frame.bottom)
    .filter((box) => points.every((other) => distanceTo(other, box) >= distanceTo(point, box)))
    .find((box) => !taken.some((other) => overlap(box, other)));
}

/**
 * A mark that labels points in the order given, and leaves a point to its tooltip where there is no room.
 * @param {{x: number, y: number, label: string, radius?: number}[]} points An empty label only keeps the point clear.
 */
function pointLabels(points) {
  return (/** @type {unknown} */ index, /** @type {any} */ scales, /** @type {unknown} */ values, /** @type {any} */ size) => {
    // A wider margin holds labels of its own.
    const frame = { left: size.marginLeft, right: Math.min(size.width, size.width - size.marginRight + 28), top: size.marginTop - 8, bottom: size.height - size.marginBottom };
    const spots = points.map((point) => ({ x: scales.x(point.x), y: scales.y(point.y), label: fitted(point.label, Math.min(230, size.width / 2.5)), radius: point.radius || 5 }));
    const taken = spots.map(({ x, y, radius }) => ({ left: x - radius, right: x + radius, top: y - radius, bottom: y + radius }));
    const group = d3.create("svg:g").attr("aria-label", "labels").attr("text-anchor", "start").attr("pointer-events", "none");
    group.attr("stroke", colours.paper).attr("stroke-width", 3).attr("paint-order", "stroke").attr("stroke-linejoin", "round");
    for (const spot of spots) {
      const box = spot.label ? freePlace(spot, spots, textWidth(spot.label), taken, frame) : undefined;
      if (!box) continue;
      taken.push(box);
      group.append("text").attr("x", box.left).attr("y", box.bottom - 3).attr("data-point", `${spot.x},${spot.y}`).text(spot.label);
    }
    return group.node();
  };
}

/**
 * A legend inside the SVG, so that a saved chart keeps it: at the top right if it fits there, and else in lines of
 * its own below the chart, which then needs `height` more.
 * @param {LegendEntry[]} entries
 * @param {number} width
 * @param {number} takenAtTop
 */
function legendOf(entries, width, takenAtTop) {
  const labels = entries.map((entry) => fitted(entry.label, width - 32));
  const widths = labels.map((label) => textWidth(label) + 32);
  const isAtTop = d3.sum(widths) <= width - takenAtTop;
  let [x, line] = [isAtTop ? width - d3.sum(widths) : 0, 0];
  const places = widths.map((entryWidth) => {
    if (!isAtTop && x > 0 && x + entryWidth > width + 12) [x, line] = [0, line + 1];
    x += entryWidth;
    return { x: x - entryWidth, y: 18 * line };
  });
  const height = isAtTop ? 0 : 18 * line + 22;
  const mark = (/** @type {unknown} */ index, /** @type {unknown} */ scales, /** @type {unknown} */ values, /** @type {any} */ size) => {
    const group = d3.create("svg:g").attr("aria-label", "legend").attr("text-anchor", "start");
    const top = isAtTop ? 0 : size.height - height + 4;
    entries.forEach(({ fill, symbol }, i) => {
      const entry = group.append("g").attr("transform", `translate(${places[i].x},${top + places[i].y})`);
      entry.append("path").attr("d", d3.symbol(symbol || d3.symbolSquare, 80)()).attr("transform", "translate(6,9)").attr("fill", fill);
      entry.append("text").attr("x", 16).attr("y", 13).text(labels[i]);
    });
    return group.node();
  };
  return { height, mark };
}
