// The report's views of all kernels: the map of speed-ups, the roofline and the table.

/**
 * One kernel on one GPU. `launch` and `demands` are of one launch, and the other times of all.
 * @param {ReportData} report
 * @param {Gpu} gpu
 * @param {KernelInfo} kernel
 */
function outcomeOf(report, gpu, kernel) {
  const packed = gpu.kernels[kernel.index];
  const failure = typeof packed === "number" ? report.sentences[packed] : "";
  const [time = null, low = null, high = null, speedup = null, launch = 0, bound = -1, checked = -1, assumed, demands, roofline = null, quadrant = null] =
    typeof packed === "number" ? [] : packed;
  return {
    gpu, kernel, failure, time, low, high, speedup, launch, roofline, quadrant,
    assumed: assumed || [],
    demands: demands || [],
    bound: failure ? "no prediction" : report.resources[bound].label,
    checked: failure ? "" : report.sentences[checked],
  };
}

/** @typedef {ReturnType<typeof outcomeOf>} Outcome */

/** @param {Outcome} outcome */
function outcomeTip({ gpu, kernel, failure, time, low, high, speedup, bound }) {
  const result = failure || `${seconds(time)} (${interval(low, high)})\nSpeed-up ${ratio(speedup)}, bound by ${bound}`;
  return `${kernel.label}\n${gpu.label}\n${result}`;
}

/** How many kernels the map shows at a time. */
function mapColumns() {
  return Math.max(2, Math.min(8, Math.floor((chartWidth("map") - 150) / 92)));
}

/**
 * The value of an option is the first kernel that it shows. The pages change with the width, and keep that kernel in view.
 * @param {number} count
 * @param {number} inView
 */
function offerMapPages(count, inView) {
  const columns = mapColumns();
  const options = d3.range(0, count, columns).map((/** @type {number} */ first) =>
    new Option(`${first + 1} to ${Math.min(first + columns, count)} of ${count}`, String(first), false, first <= inView && inView < first + columns));
  control("map-page").replaceChildren(...options);
  byId("map-choice").hidden = count <= columns;
}

/**
 * By the click's place: a tooltip follows only the middle of a cell, and not every tap.
 * @param {SVGElement} svg
 * @param {MouseEvent} event
 */
function clickedCell(svg, { clientX: x, clientY: y }) {
  const cells = [...(svg.querySelector('[aria-label="cell"]')?.querySelectorAll("rect") || [])];
  return cells.findIndex((cell) => distanceTo({ x, y }, cell.getBoundingClientRect()) <= 1);
}

/** @param {View} view */
function drawMap(view) {
  const { report, rows, gpu: chosenGpu, kernel: chosenKernel, choose } = view;
  offerMapPages(report.kernels.length, Number(control("map-page").value));
  if (rows.length === 0) return showNoChart("map", whyEmpty(view, ""));
  const first = Number(control("map-page").value);
  const kernels = report.kernels.slice(first, first + mapColumns());
  const cells = rows.flatMap((gpu) => kernels.map((kernel) => outcomeOf(report, gpu, kernel)));
  const shade = d3.scaleLog([1 / 8, 1, 8], ["#c85200", "#f1f1ef", "#0068a8"]).interpolate(d3.interpolateLab).clamp(true);
  const fills = cells.map((cell) => shade(cell.speedup || 1));
  const { marginLeft, y } = labelledRows("map", rows);
  const columnWidth = Math.min(240, (chartWidth("map") - marginLeft) / kernels.length);
  const titles = kernels.map((kernel) => wrappedName(kernel.label, columnWidth - 4, 4));
  const marginTop = 14 + 12 * d3.max(titles.map((title) => title.split("\n").length));
  const place = { x: (/** @type {Outcome} */ cell) => cell.kernel.index, y: (/** @type {Outcome} */ cell) => cell.gpu.index };
  const ink = { ...place, fill: { value: fills.map(inkOn), scale: null } };
  const svg = showChart("map", "Speed-up and bottleneck of each kernel on each GPU", {
    width: marginLeft + columnWidth * kernels.length,
    height: marginTop + 34 * rows.length,
    marginLeft, marginTop, marginRight: 0, marginBottom: 0,
    x: { ...rowAxis(kernels.map(({ index }, i) => ({ index, label: titles[i] }))), axis: "top", padding: 0.02 },
    y: { ...y, padding: 0.06 },
    marks: [
      Plot.cell(cells, { ...place, fill: { value: fills, scale: null }, rx: 3, title: outcomeTip, tip: { ...tip, maxRadius: columnWidth / 2 } }),
      Plot.text(cells, { ...ink, dy: -6, fontWeight: 600, text: cells.map((cell) => (cell.speedup ? ratio(cell.speedup) : seconds(cell.time))) }),
      Plot.text(cells, { ...ink, dy: 7, fontSize: 10, text: "bound" }),
      Plot.cell(cells.filter((cell) => cell.gpu === chosenGpu && cell.kernel === chosenKernel), { ...place, stroke: colours.ink, strokeWidth: 2, rx: 3 }),
    ],
  });
  svg.addEventListener("click", (/** @type {MouseEvent} */ event) => {
    const cell = cells[clickedCell(svg, event)];
    if (cell) choose({ gpu: cell.gpu.index, kernel: cell.kernel.index });
  });
}

/** @param {View} view */
function drawRoofline({ report, gpu, kernel: chosen }) {
  const points = report.kernels
    .map((kernel) => outcomeOf(report, gpu, kernel))
    .filter((outcome) => outcome.roofline)
    .map((outcome, rank) => {
      const { kernel } = outcome;
      const [x, y] = outcome.roofline || [0, 0];
      const label = kernel === chosen || rank < 12 ? kernel.label : "";
      return { outcome, label, radius: kernel === chosen ? 13 : 7, time: Number(outcome.time), x, y };
    });
  const absent = report.kernels.length - points.length;
  byId("off-roofline").textContent = absent > 0 && points.length > 0 ? `${absent} of the kernels lack${absent === 1 ? "s" : ""} FLOPs, DRAM bytes or a time, and cannot be placed.` : "";
  if (points.length === 0) return showNoChart("roofline", "A roofline needs FLOPs and DRAM bytes, which the profile has for no kernel that runs on this GPU.");
  const ridges = gpu.roofs.map((roof) => roof.flops / gpu.peak_bandwidth);
  const x = logAxis([...points.map((point) => point.x), d3.min(ridges) / 4, d3.max(ridges) * 8], "FLOPs per DRAM byte", d3.format("~g"));
  const [left, right] = x.domain;
  const heights = [...points.map((point) => point.y), ...gpu.roofs.map((roof) => 1.2 * roof.flops), left * gpu.peak_bandwidth];
  const roofs = gpu.roofs.map((roof, i) => ({ ...roof, ridge: ridges[i] }));
  const picked = points.filter((point) => point.outcome.kernel === chosen);
  const slopeMiddle = Math.sqrt(left * d3.max(ridges));
  showChart("roofline", `Roofline of the ${gpu.label} with all kernels`, {
    height: 400,
    marginLeft: 96,
    marginRight: isNarrow("roofline") ? 12 : labelMargin(roofs.map(roofLabel)),
    x,
    y: logAxis(heights, "Throughput", tickFormat("FLOP/s")),
    r: { range: [3, 9] },
    marks: [
      Plot.line([left, d3.max(ridges)].map((intensity) => [intensity, intensity * gpu.peak_bandwidth]), { stroke: colours.muted }),
      Plot.text([isNarrow("roofline") ? "DRAM" : `DRAM ${quantity(gpu.peak_bandwidth, "B/s")}`], { x: [slopeMiddle], y: [slopeMiddle * gpu.peak_bandwidth], textAnchor: "end", dx: -8, dy: -8 }),
      Plot.ruleY(roofs, { y: "flops", x1: "ridge", x2: right, stroke: colours.muted, strokeWidth: 1.5 }),
      Plot.text(roofs, { y: "flops", ...(isNarrow("roofline") ? { x: "ridge", text: "label", textAnchor: "end", dy: -7 } : { x: right, text: roofLabel, textAnchor: "start", dx: 6 }) }),
      Plot.dot(points, { x: "x", y: "y", r: "time", fill: colours.blue, fillOpacity: 0.6, tip, title: points.map((point) => `${outcomeTip(point.outcome)}\n${quantity(point.y, "FLOP/s")}`) }),
      Plot.dot(picked, { x: "x", y: "y", r: 12, stroke: colours.orange, strokeWidth: 2 }),
      pointLabels([...new Set([...picked, ...points])]),
    ],
  });
}

/** @param {{label: string, flops: number}} roof */
function roofLabel(roof) {
  return `${roof.label} ${quantity(roof.flops, "FLOP/s")}`;
}

/**
 * A kernel's name in a table, which chooses it.
 * @param {View} view
 * @param {KernelInfo} kernel
 * @returns {Cell}
 */
function kernelCell({ choose }, kernel) {
  return { text: kernel.label, title: kernel.name, choose: () => choose({ kernel: kernel.index }) };
}

/**
 * The sum of the kernels that the page does not list.
 * @param {View} view
 */
function restSentence({ report: { rest, kernels }, gpu }) {
  if (rest.kernels === 0) return "";
  const count = d3.format(",");
  const times = [rest.time_s && `${seconds(rest.time_s)} as measured`, gpu.rest_s && `${seconds(gpu.rest_s)} on the ${gpu.label}`].filter(Boolean);
  return `These are the ${count(kernels.length)} longest kernels. The other ${count(rest.kernels)}, in ${count(rest.launches)} launches, ` +
    `${times.length > 0 ? `take ${times.join(" and ")}, and ` : ""}are part of every total; \`portent predict --kernels\` lists them.`;
}

/** @param {View} view */
function drawKernelTable(view) {
  const { report, gpu, kernel: chosen } = view;
  document.querySelectorAll(".gpu-name").forEach((node) => node.replaceChildren(gpu.label));
  const titles = ["Kernel", "Operation", "Grid", "Launches", "Measured", "Predicted", "80% interval", "Speed-up", "Bound by", "Checked"];
  const lines = showTable(byId("kernel-table"), titles, report.kernels.map((kernel) => {
    const { time, low, high, speedup, bound, failure, checked } = outcomeOf(report, gpu, kernel);
    return [
      kernelCell(view, kernel),
      { text: kernel.library ? `${kernel.operation} (${kernel.library})` : kernel.operation },
      { text: kernel.grid },
      figureCell(kernel.launches, d3.format(",")),
      figureCell(kernel.time_s, seconds),
      figureCell(time, seconds),
      figureCell(high, () => interval(low, high)),
      figureCell(speedup, ratio),
      { text: failure || bound },
      { text: checked },
    ];
  }));
  markChosenRows(lines, (position) => position === chosen.index);
  byId("rest").replaceChildren(...withCode(restSentence(view)));
}
