// The page of `sweep`.

const sweptFigures = /** @type {const} */ ([
  { label: "Time", key: "time_s", unit: "s" },
  { label: "Energy", key: "energy_j", unit: "J" },
]);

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
 * @param {HeatMap} map
 * @param {typeof sweptFigures[number]} figure
 */
function drawHeat(map, { label, key, unit }) {
  byId("heat-title").textContent = `${label} on ${map.device}`;
  byId("held").textContent = map.held && `Other settings: ${map.held}.`;
  const columns = map.x.values.length;
  const rows = Math.max(map.y.values.length, 1);
  const cells = map[key]
    .map((value, i) => ({ x: map.x.values[i % columns], y: map.y.values[Math.floor(i / columns)] || 0, value: Number(value) }))
    .filter((cell) => cell.value > 0);
  if (cells.length === 0) return showNoChart("heat", "The sweep has no such figure here.");
  const [least, most] = d3.extent(cells.map((cell) => cell.value));
  const shade = d3.scaleSequentialLog([least, most], d3.interpolateViridis);
  const fills = cells.map((cell) => shade(cell.value));
  const texts = cells.map((cell) => quantity(cell.value, unit));
  const settings = cells.map((cell) => `${map.x.key}=${cell.x}${map.y.key && `, ${map.y.key}=${cell.y}`}`);
  const steps = new Map(d3.range(5).map((/** @type {number} */ i) => least * (most / least) ** (i / 4)).map((/** @type {number} */ value) => [quantity(value, unit), shade(value)]));
  const plotWidth = Math.min(chartWidth("heat") - 100, Math.max(140 * columns, 480));
  const rowHeight = Math.min(44, 540 / rows);
  const place = { x: "x", y: "y" };
  showChart("heat", `Heat map of ${label.toLowerCase()} over the swept settings`, {
    width: plotWidth + 100,
    height: 82 + rowHeight * rows,
    x: heatAxis(map.x, plotWidth / 60),
    y: { ...heatAxis(map.y, 24), reverse: true },
    marks: [
      Plot.cell(cells, { ...place, fill: { value: fills, scale: null }, tip, title: texts.map((text, i) => `${settings[i]}\n${label} ${text}`) }),
      plotWidth / columns > 60 && rowHeight > 16 ? Plot.text(cells, { ...place, text: texts, fill: { value: fills.map(inkOn), scale: null } }) : null,
      Plot.cell([cells.find((cell) => cell.value === least)], { ...place, stroke: "#fff", strokeWidth: 2, inset: 2 }),
      legend([...steps].map(([text, fill]) => ({ label: text, fill }))),
    ],
  });
}

function startSweep() {
  /** @type {{maps: HeatMap[], tables: PlainTable[], notes: string[]}} */
  const page = pageData();
  showAppendix(page);
  if (page.maps.length === 0) return showNoChart("heat", "No setting was varied.");
  fillSelect("map", page.maps.map((map) => `${map.device}: ${[map.x.key, map.y.key].filter(Boolean).join(" × ")}`));
  fillSelect("figure", sweptFigures.map((figure) => figure.label));
  keepDrawn(["map", "figure"], () => drawHeat(page.maps[Number(control("map").value)], sweptFigures[Number(control("figure").value)]));
}

startSweep();
