// The report's views of whole GPUs: ranking, trade-off, and where their figures come from.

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
 * @param {View} view
 * @param {string} reason Why a chart is empty although GPUs pass the filter.
 */
function whyEmpty({ matching }, reason) {
  return matching.length === 0 ? "No GPU matches the filter." : reason;
}

/**
 * A GPU's name in a table, which chooses it.
 * @param {View} view
 * @param {Gpu} gpu
 * @returns {Cell}
 */
function gpuCell({ choose }, gpu) {
  return { text: gpu.label, title: gpu.device, key: gpu.device, choose: () => choose({ gpu: gpu.index }) };
}

/**
 * A table with a row for each of `gpus`, which starts with its name.
 * @param {View} view
 * @param {string} id
 * @param {Gpu[]} gpus
 * @param {string[]} titles
 * @param {(gpu: Gpu) => Cell[]} cellsOf
 */
function showGpuTable(view, id, gpus, titles, cellsOf) {
  const lines = showTable(byId(id), ["GPU", ...titles], gpus.map((gpu) => [gpuCell(view, gpu), ...cellsOf(gpu)]));
  markChosenRows(lines, (position) => gpus[position] === view.gpu);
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

/** @param {Gpu[]} gpus */
function vendorKey(gpus) {
  return [...new Set(gpus.map((gpu) => gpu.vendor))].sort().reverse().map((vendor) => vendorStyle({ vendor }));
}

/**
 * Dots for GPUs, for a chart that takes colours and symbols as they are.
 * @param {Gpu[]} gpus
 * @param {object} options Of Plot.dot().
 */
function gpuDots(gpus, options) {
  const fill = { value: (/** @type {Gpu} */ gpu) => vendorStyle(gpu).fill, scale: null };
  const symbol = { value: (/** @type {Gpu} */ gpu) => vendorStyle(gpu).symbol, scale: null };
  return Plot.dot(gpus, { r: 5, fill, symbol, stroke: colours.paper, strokeWidth: 1, tip, ...options });
}

/** @param {Gpu} gpu */
function gpuTip(gpu) {
  const { time, low, high, speedup } = rankedTime(gpu);
  const lines = [gpu.label, `${seconds(time)} (${interval(low, high)})`, `Speed-up ${ratio(speedup)}`, `Energy ${quantity(gpu.run_energy_j, "J")}`];
  return [...lines, gpu.excluded && `Ruled out: ${gpu.excluded}`].filter(Boolean).join("\n");
}

/** @param {View} view */
function drawRanking(view) {
  const { report, rows } = view;
  const gpus = rows.filter((gpu) => gpu.time_s);
  if (gpus.length === 0) return showNoChart("ranking", whyEmpty(view, "No GPU here has a time."));
  const of = (/** @type {"time" | "low" | "high"} */ key) => (/** @type {Gpu} */ gpu) => rankedTime(gpu)[key] || rankedTime(gpu).time;
  const measured = report.reference && (report.reference.wall_time_s || report.reference.time_s);
  const marked = measured ? [measured] : [];
  const times = /** @type {number[]} */ ([...gpus.map(of("low")), ...gpus.map(of("high")), ...marked]);
  const axis = d3.max(times) > 8 * d3.min(times) ? logAxis : linearAxis;
  const result = (/** @type {Gpu} */ gpu) => `${seconds(rankedTime(gpu).time)}${gpu.speedup && !isNarrow("ranking") ? `  ·  ${ratio(rankedTime(gpu).speedup)}` : ""}`;
  showChart("ranking", "GPUs ranked by predicted time, with 80% intervals", {
    height: 88 + (isNarrow("ranking") ? 28 : 24) * gpus.length,
    marginTop: 42,
    ...labelledRows("ranking", gpus.map(({ index, label, excluded }) => ({ index, label: excluded ? `${label} (ruled out)` : label }))),
    marginRight: 8 + labelMargin(gpus.map(result)),
    x: axis(times, rankedTimeName(report), tickFormat("s")),
    key: vendorKey(gpus),
    marks: [
      Plot.ruleX(marked, { stroke: colours.muted, strokeDasharray: "4,3" }),
      Plot.text(marked, { x: Number, frameAnchor: "top", dy: -15, text: () => "as profiled", fill: colours.muted }),
      Plot.ruleY(gpus, { y: "index", x1: of("low"), x2: of("high"), stroke: colours.grey, strokeOpacity: 0.55, strokeWidth: 7, strokeLinecap: "round" }),
      Plot.text(gpus, { y: "index", frameAnchor: "right", textAnchor: "start", dx: 16, text: result }),
      gpuDots(gpus, { y: "index", x: of("time"), title: gpuTip, fillOpacity: { value: gpus.map((gpu) => (gpu.excluded ? 0.4 : 1)), scale: null }, tip: { ...tip, pointer: "y" } }),
    ],
  });
}

/** @param {View} view */
function drawGpuTable(view) {
  const { report, matching } = view;
  const joules = (/** @type {number} */ energy) => quantity(energy, "J");
  const titles = [rankedTimeName(report), "80% interval", "Speed-up", "Energy", "Kernels alone", "Their energy", "If grids follow", "Kernels bound by", "Checked", "Ruled out"];
  showGpuTable(view, "gpu-table", matching, titles, (gpu) => {
    const { time, low, high, speedup } = rankedTime(gpu);
    return [
      figureCell(time, seconds),
      figureCell(high, () => interval(low, high)),
      figureCell(speedup, ratio),
      figureCell(gpu.run_energy_j, joules),
      figureCell(gpu.critical_path ? gpu.time_s : null, seconds),
      figureCell(gpu.critical_path ? gpu.energy_j : null, joules),
      figureCell(gpu.regridded_time_s, seconds),
      { text: gpu.failure ? "no prediction" : resourceLabel(report, gpu.bound) },
      { text: gpu.checked },
      { text: gpu.excluded },
    ];
  });
  const remarks = matching.flatMap((gpu) => [gpu.failure || [], gpu.warnings].flat().map((text) => ({ text, gpu: gpu.label })));
  const grouped = d3.groups(remarks, (/** @type {{text: string}} */ remark) => remark.text);
  showList("failures", grouped.map((/** @type {[string, {gpu: string}[]]} */ [text, same]) => `${same.map((remark) => remark.gpu).join(", ")}: ${text}`));
}

/** @param {View} view */
function drawTradeOff(view) {
  const { report, timed, gpu: chosen } = view;
  const hasCosts = report.devices.some((gpu) => gpu.cost);
  const byCost = hasCosts && control("price").value === "cost";
  const name = byCost ? "cost" : "energy";
  byId("price-choice").hidden = !hasCosts;
  byId("price-name").textContent = name;
  const x = (/** @type {Gpu} */ gpu) => Number(rankedTime(gpu).time);
  const y = (/** @type {Gpu} */ gpu) => (byCost ? Number(gpu.cost) * report.cost_scale.runs : Number(gpu.run_energy_j));
  const gpus = timed.filter((gpu) => y(gpu) && !gpu.excluded);
  if (gpus.length === 0) return showNoChart("trade-off", whyEmpty(view, `No GPU that qualifies has a predicted ${name}.`));
  const front = gpus.filter((gpu) => report.fronts[name].includes(gpu.device));
  const labelled = [...new Set([...front, ...gpus.filter((gpu) => gpu === chosen || gpu.is_reference), ...gpus])];
  showChart("trade-off", "Time against energy or cost, with the Pareto front", {
    height: gpus.length > 12 ? 480 : 320,
    x: logAxis(gpus.map(x), rankedTimeName(report), tickFormat("s")),
    y: byCost ? logAxis(gpus.map(y), report.cost_scale.title, d3.format(",.3~r")) : logAxis(gpus.map(y), "Energy of a run", tickFormat("J")),
    key: vendorKey(gpus),
    marks: [
      Plot.line(front, { x, y, curve: "step-after", stroke: colours.muted }),
      Plot.dot(front, { x, y, r: 8, stroke: colours.muted }),
      pointLabels(labelled.map((gpu) => ({ x: x(gpu), y: y(gpu), label: gpu.label, radius: front.includes(gpu) ? 8 : 5 }))),
      gpuDots(gpus, { x, y, title: gpus.map((gpu) => `${gpuTip(gpu)}${gpu.cost ? `\n${report.cost_scale.title}: ${gpu.cost_text}` : ""}`) }),
    ],
  });
}

/**
 * The table and the notes of `compare`.
 * @param {ReportData} report
 */
function showPurchase({ purchase, purchase_notes }) {
  byId("purchase").hidden = !purchase;
  if (!purchase) return;
  byId("purchase-basis").textContent = purchase.title;
  showTable(byId("purchase-table"), purchase.columns, purchase.rows);
  showList("purchase-notes", purchase_notes);
}

/** @param {View} view */
function drawOrigins({ report, matching }) {
  const profiled = report.profiled && !report.devices.some((gpu) => gpu.is_reference) ? [report.profiled] : [];
  const rows = [...profiled, ...matching].map((gpu) => [
    { text: gpu.is_approximation ? `${gpu.label} (built from a relative)` : gpu.label },
    { text: gpu.family },
    { text: gpu.tags.join(", ") },
    ...gpu.origins.map(([text, title]) => ({ text, title })),
  ]);
  showTable(byId("origin-table"), ["GPU", "Family", "Tags", ...report.origin_titles], rows);
}
