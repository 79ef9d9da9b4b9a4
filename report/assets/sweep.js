// The page of `sweep`.

/**
 * A cell for each value, with no more ticks than there is room for.
 * @param {HeatAxis} axis
 * @param {number} room
 */
function heatAxis({ key, values }, room) {
  if (values.length === 0) return { type: "band", axis: null };
  const step = Math.ceil(values.length / room);
  return { type: "band", domain: values, ticks: values.filter((value, i) => i % step === 0), tickFormat: d3.format(".6~r"), label: key, padding: 0 };
}

/**
 * @param {SweepData} page
 * @param {HeatMap} map
 * @param {number} figure
 */
function heatCells({ keys, figures }, { x, y, layers }, figure) {
  const { spots, best } = layers[figure];
  return spots.flatMap(([value, text, isRuledOut, settings], i) => (value ? [{
    x: x.values[i % x.values.length],
    y: y.values[Math.floor(i / x.values.length)] || 0,
    value,
    text,
    isRuledOut,
    isBest: i === best,
    variant: keys.map((key, axis) => `${key}=${settings[axis]}`).join(","),
    result: `${figures[figure]} ${text}${isRuledOut ? ", ruled out" : ""}`,
  }] : []));
}

/**
 * @param {SweepData} page
 * @param {HeatMap} map
 * @param {number} figure
 */
function drawHeat(page, map, figure) {
  byId("heat-title").textContent = `${page.figures[figure]} on the ${map.device}`;
  const cells = heatCells(page, map, figure);
  if (cells.length === 0) return showNoChart("heat", "The sweep has no such figure here.");
  const allowed = cells.filter((cell) => !cell.isRuledOut).sort((a, b) => a.value - b.value);
  const shade = d3.scaleSequentialLog(d3.extent(allowed.map((cell) => cell.value)), d3.interpolateViridis);
  const ruledOut = { label: "ruled out", fill: "#c9d0d8" };
  const fills = cells.map((cell) => (cell.isRuledOut ? ruledOut.fill : shade(cell.value)));
  const steps = new Map(allowed.length > 0 ? d3.range(5).map((/** @type {number} */ i) => allowed[Math.round((i * (allowed.length - 1)) / 4)]).map((/** @type {typeof cells[0]} */ cell) => [cell.text, shade(cell.value)]) : []);
  const [columns, rows] = [map.x.values.length, Math.max(map.y.values.length, 1)];
  // Paper scales the widest screen's chart down, and so keeps the figures in its cells.
  const room = chartWidth("heat", 1072);
  const margins = { marginLeft: map.y.key ? 64 : 20, marginRight: 20 };
  const plotWidth = Math.min(room - margins.marginLeft - margins.marginRight, Math.max(140 * columns, 480));
  const rowHeight = Math.min(44, 540 / rows);
  const hasRoomForText = plotWidth / columns > d3.max(cells.map((cell) => textWidth(cell.text))) + 4 && rowHeight > 16;
  const place = { x: "x", y: "y" };
  const best = cells.filter((cell) => cell.isBest);
  showChart("heat", `Heat map of ${page.figures[figure].toLowerCase()} over the swept settings`, {
    ...margins,
    width: plotWidth + margins.marginLeft + margins.marginRight,
    height: 82 + rowHeight * rows,
    x: heatAxis(map.x, plotWidth / 60),
    y: { ...heatAxis(map.y, 24), reverse: true },
    key: [...[...steps].map(([label, fill]) => ({ label: String(label), fill: String(fill) })), ...(allowed.length < cells.length ? [ruledOut] : [])],
    marks: [
      Plot.cell(cells, { ...place, fill: { value: fills, scale: null }, tip, title: cells.map((cell) => `${cell.variant}\n${cell.result}`) }),
      hasRoomForText ? Plot.text(cells, { ...place, text: "text", fill: { value: fills.map(inkOn), scale: null } }) : null,
      Plot.cell(best, { ...place, stroke: "#fff", strokeWidth: 2, inset: Math.min(2, rowHeight / 8), ariaLabel: () => "best cell" }),
    ],
  });
  byId("heat").append(element("figcaption", { id: "best-cell", class: "hint" }, [
    best.length > 0 ? `Outlined: ${best[0].variant}. ${best[0].result}.` : "No variant of this GPU meets the constraints.",
  ]));
}

function startSweep() {
  /** @type {SweepData} */
  const page = pageData();
  showAppendix(page);
  byId("heat-controls").hidden = byId("heat-section").hidden = page.maps.length === 0;
  if (page.maps.length === 0) return;
  byId("cell-note").textContent = page.cell_note;
  fillSelect("map", page.maps.map((map) => map.device));
  fillSelect("figure", page.figures);
  control("figure").value = String(page.ranked_figure);
  keepDrawn(["map", "figure"], () => drawHeat(page, page.maps[Number(control("map").value)], Number(control("figure").value)));
}

startSweep();
