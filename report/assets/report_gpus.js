// The report's views of whole GPUs: cards, ranking, trade-off, and the split of the wall time.

/**
 * What GPUs are ranked by: the wall time where the profile has a timeline, else the kernels' time.
 * @param {Gpu} gpu
 */
function rankedTime(gpu) {
  return gpu.critical_path
    ? { time: gpu.wall_time_s, low: gpu.wall_time_low_s, high: gpu.wall_time_high_s, speedup: gpu.wall_speedup }
    : { time: gpu.time_s, low: gpu.time_low_s, high: gpu.time_high_s, speedup: gpu.speedup };
}

/** @param {ReportData} report */
function rankedTimeName(report) {
  return report.devices.some((gpu) => gpu.critical_path) ? "Wall time" : "Kernel time";
}

/**
 * A run may cost a millionth of a cent, so costs are shown for enough runs to be read as money.
 * @param {ReportData} report
 */
function costScale(report) {
  const least = d3.min(report.devices, (/** @type {Gpu} */ gpu) => gpu.cost || null) || 1;
  const power = Math.min(3, Math.max(0, Math.ceil(Math.log10(0.05 / least) / 3)));
  return {
    unit: `${report.currency} per ${["run", "1,000 runs", "million runs", "billion runs"][power]}`.trim(),
    format: (/** @type {number} */ perRun) => d3.format(",.3~r")(perRun * 1000 ** power),
  };
}

/**
 * @param {ReportData} report
 * @param {string | null} id
 */
function resourceLabel(report, id) {
  const found = report.resources.find((resource) => resource.id === id);
  return found ? found.label : "–";
}

/**
 * Vendors differ in shape as well as in colour.
 * @param {{vendor: string}} gpu
 */
function vendorStyle(gpu) {
  return gpu.vendor === "amd" ? { label: "AMD", fill: colours.orange, symbol: d3.symbolDiamond } : { label: "NVIDIA", fill: colours.blue, symbol: d3.symbolCircle };
}

/**
 * Dots for GPUs and their legend, for a chart that takes colours and symbols as they are.
 * @param {Gpu[]} gpus
 * @param {object} options Of Plot.dot().
 */
function gpuDots(gpus, options) {
  const vendors = [...new Set(gpus.map((gpu) => gpu.vendor))].sort().reverse().map((vendor) => vendorStyle({ vendor }));
  const fill = { value: (/** @type {Gpu} */ gpu) => vendorStyle(gpu).fill, scale: null };
  const symbol = { value: (/** @type {Gpu} */ gpu) => vendorStyle(gpu).symbol, scale: null };
  return [Plot.dot(gpus, { r: 5, fill, symbol, stroke: colours.paper, strokeWidth: 1, tip, ...options }), legend(vendors)];
}

/** @param {Gpu} gpu */
function gpuTip(gpu) {
  const { time, low, high, speedup } = rankedTime(gpu);
  return `${gpu.label}\n${seconds(time)} (${interval(low, high)})\nSpeed-up ${ratio(speedup)}\nEnergy ${quantity(gpu.energy_j, "J")}`;
}

/** @param {View} view */
function drawCards({ report, timed }) {
  const cards = [];
  if (timed.length > 0) {
    const { time, low, high } = rankedTime(timed[0]);
    cards.push({ title: "Fastest", value: timed[0].label, detail: `${seconds(time)}${low === null ? "" : ` (${interval(low, high)})`}` });
  }
  const frugal = d3.least(timed.filter((gpu) => gpu.energy_j), (/** @type {Gpu} */ gpu) => gpu.energy_j);
  if (frugal) cards.push({ title: "Least energy", value: frugal.label, detail: `${quantity(frugal.energy_j, "J")} in the kernels` });
  const cheapest = d3.least(timed.filter((gpu) => gpu.cost && !gpu.excluded), (/** @type {Gpu} */ gpu) => gpu.cost);
  const costs = costScale(report);
  if (cheapest) cards.push({ title: "Cheapest", value: cheapest.label, detail: `${costs.format(cheapest.cost)} ${costs.unit}` });
  const { reference } = report;
  if (reference && reference.time_s) {
    const clock = reference.core_hz ? ` at ${(reference.core_hz / 1e6).toFixed(0)} MHz` : "";
    cards.push({ title: "Profiled", value: reference.name, detail: `${seconds(reference.wall_time_s || reference.time_s)}, measured${clock}` });
  }
  showCards(cards);
}

/** @param {View} view */
function drawRanking({ report, rows }) {
  const gpus = rows.filter((gpu) => gpu.time_s);
  if (gpus.length === 0) return showNoChart("ranking", "No GPU that matches the filter has a time.");
  const of = (/** @type {"time" | "low" | "high"} */ key) => (/** @type {Gpu} */ gpu) => rankedTime(gpu)[key] || rankedTime(gpu).time;
  const measured = report.reference && (report.reference.wall_time_s || report.reference.time_s);
  const marked = measured ? [measured] : [];
  const times = /** @type {number[]} */ ([...gpus.map(of("low")), ...gpus.map(of("high")), ...marked]);
  const axis = d3.max(times) > 8 * d3.min(times) ? logAxis : linearAxis;
  const result = (/** @type {Gpu} */ gpu) => `${seconds(rankedTime(gpu).time)}${gpu.speedup ? `  ·  ${ratio(rankedTime(gpu).speedup)}` : ""}`;
  showChart("ranking", "GPUs ranked by predicted time, with 80% intervals", {
    height: 88 + 24 * gpus.length,
    marginTop: 42,
    marginLeft: labelMargin(gpus.map((gpu) => gpu.label)),
    marginRight: 24 + labelMargin(gpus.map(result)),
    x: axis(times, rankedTimeName(report), tickFormat("s")),
    y: rowAxis(gpus),
    marks: [
      Plot.ruleX(marked, { stroke: colours.muted, strokeDasharray: "4,3" }),
      Plot.text(marked, { x: Number, frameAnchor: "top", dy: -15, text: () => "as profiled", fill: colours.muted }),
      Plot.ruleY(gpus, { y: "index", x1: of("low"), x2: of("high"), stroke: colours.grey, strokeOpacity: 0.55, strokeWidth: 7, strokeLinecap: "round" }),
      Plot.text(gpus, { y: "index", frameAnchor: "right", textAnchor: "start", dx: 16, text: result }),
      gpuDots(gpus, { y: "index", x: of("time"), title: gpuTip, tip: { ...tip, pointer: "y" } }),
    ],
  });
}

/** @param {View} view */
function drawGpuTable({ report, matching, gpu: chosen, choose }) {
  const costs = costScale(report);
  const titles = ["GPU", rankedTimeName(report), "80% interval", "Speed-up", "Kernels alone", "Energy", `Cost, ${costs.unit}`, "Kernels bound by", "Ruled out"];
  const lines = showTable(byId("gpu-table"), titles, matching.map((gpu) => {
    const { time, low, high, speedup } = rankedTime(gpu);
    return [
      { text: gpu.label, title: gpu.device, choose: () => choose({ gpu: gpu.index }) },
      figureCell(time, seconds),
      figureCell(high, () => interval(low, high)),
      figureCell(speedup, ratio),
      figureCell(gpu.critical_path ? gpu.time_s : null, seconds),
      figureCell(gpu.energy_j, (joules) => quantity(joules, "J")),
      figureCell(gpu.cost, costs.format),
      { text: gpu.failure ? "no prediction" : resourceLabel(report, gpu.bound) },
      { text: gpu.excluded },
    ];
  }));
  markChosenRow(lines, chosen.label);
  const remarks = matching.flatMap((gpu) => [gpu.failure || [], gpu.warnings].flat().map((text) => ({ text, gpu: gpu.label })));
  const grouped = d3.groups(remarks, (/** @type {{text: string}} */ remark) => remark.text);
  showList("failures", grouped.map((/** @type {[string, {gpu: string}[]]} */ [text, same]) => `${same.map((remark) => remark.gpu).join(", ")}: ${text}`));
}

/**
 * @param {{row: Cell[], node: HTMLElement}[]} lines
 * @param {string} text That of the chosen row's first cell.
 */
function markChosenRow(lines, text) {
  const line = lines.find(({ row }) => row[0].text === text);
  if (line) line.node.setAttribute("aria-current", "true");
}

/** @param {View} view */
function drawTradeOff({ report, timed, gpu: chosen }) {
  const hasCosts = report.devices.some((gpu) => gpu.cost);
  const byCost = hasCosts && control("price").value === "cost";
  byId("price-choice").hidden = !hasCosts;
  byId("price-name").textContent = byCost ? "cost" : "energy";
  const x = (/** @type {Gpu} */ gpu) => Number(rankedTime(gpu).time);
  const y = (/** @type {Gpu} */ gpu) => Number(byCost ? gpu.cost : gpu.energy_j);
  const gpus = timed.filter((gpu) => y(gpu) && !gpu.excluded);
  const costs = costScale(report);
  if (gpus.length === 0) return showNoChart("trade-off", `No GPU that qualifies has a predicted ${byCost ? "cost" : "energy"}.`);
  // The filter changes the front, so it is found here. GPUs come fastest first.
  const front = gpus.filter((gpu, i) => gpus.slice(0, i).every((faster) => y(gpu) < y(faster)));
  const labelled = [...new Set([...front, ...gpus.filter((gpu) => gpu === chosen || gpu.is_reference), ...gpus])];
  showChart("trade-off", "Time against energy or cost, with the Pareto front", {
    height: gpus.length > 12 ? 480 : 320,
    x: logAxis(gpus.map(x), rankedTimeName(report), tickFormat("s")),
    y: byCost ? logAxis(gpus.map(y), `Cost, ${costs.unit}`, costs.format) : logAxis(gpus.map(y), "Energy of the kernels", tickFormat("J")),
    marks: [
      Plot.line(front, { x, y, curve: "step-after", stroke: colours.muted }),
      Plot.dot(front, { x, y, r: 8, stroke: colours.muted }),
      pointLabels(labelled.map((gpu) => ({ x: x(gpu), y: y(gpu), label: gpu.label, radius: front.includes(gpu) ? 8 : 5 }))),
      gpuDots(gpus, { x, y, title: gpus.map((gpu) => `${gpuTip(gpu)}${gpu.cost ? `\n${costs.format(gpu.cost)} ${costs.unit}` : ""}`) }),
    ],
  });
}

/** @param {View} view */
function drawSplit({ rows }) {
  const gpus = rows.filter((gpu) => gpu.critical_path);
  if (gpus.length === 0) return showNoChart("split", "There is no timeline to split. One from Nsight Systems or the PyTorch profiler adds copies and host time.");
  const kinds = [
    { key: "kernels_s", label: "Kernels", fill: "#0068a8" },
    { key: "communication_s", label: "Communication", fill: "#cc79a7" },
    { key: "copies_s", label: "Copies", fill: "#e69f00" },
    { key: "host_s", label: "Host", fill: "#c9d0d8" },
  ];
  const parts = gpus.flatMap((gpu) => kinds.map((kind) => ({ ...kind, gpu, index: gpu.index, time: Number((gpu.critical_path || {})[kind.key]) })));
  const walls = gpus.map((gpu) => Number(gpu.wall_time_s));
  const share = (/** @type {typeof parts[0]} */ part) => percent(part.time / Number(part.gpu.wall_time_s));
  const stacked = { y: "index", x: "time", z: "key" };
  showChart("split", "Wall time on each GPU, split into kernels, copies and host", {
    height: 82 + 26 * gpus.length,
    marginLeft: labelMargin(gpus.map((gpu) => gpu.label)),
    marginRight: 70,
    x: linearAxis(walls, "Wall time", tickFormat("s")),
    y: rowAxis(gpus),
    marks: [
      Plot.barX(parts, { ...stacked, fill: { value: "fill", scale: null }, stroke: colours.paper, tip: { ...tip, pointer: "xy" }, title: (/** @type {typeof parts[0]} */ part) => `${part.gpu.label}\n${part.label}: ${seconds(part.time)}, ${share(part)}` }),
      Plot.text(parts, Plot.stackX({ ...stacked, fill: { value: parts.map((part) => inkOn(part.fill)), scale: null }, text: parts.map((part) => (part.time > 0.07 * d3.max(walls) ? share(part) : "")) })),
      Plot.text(gpus, { y: "index", x: walls, text: walls.map(seconds), textAnchor: "start", dx: 6 }),
      legend(kinds.filter((kind) => parts.some((part) => part.key === kind.key && part.time > 0))),
    ],
  });
}

/** @param {View} view */
function drawOrigins({ report, matching }) {
  const profiled = report.profiled && !report.devices.some((gpu) => gpu.is_reference) ? [report.profiled] : [];
  const rows = [...profiled, ...matching].map((gpu) => [
    { text: gpu.is_approximation ? `${gpu.label} (built from a relative)` : gpu.label },
    ...gpu.origins.map(([text, title]) => ({ text, title })),
  ]);
  showTable(byId("origin-table"), ["GPU", ...report.origin_titles], rows);
}
