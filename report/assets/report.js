// The report's controls: they make a View, from which every chart is drawn.

/**
 * Words must all match; commas separate alternatives.
 * @param {Gpu} gpu
 * @param {string} filter
 */
function matchesFilter(gpu, filter) {
  const text = [gpu.label, gpu.device, gpu.vendor, ...gpu.tags].join(" ").toLowerCase();
  const alternatives = filter.toLowerCase().split(",").map((part) => part.trim()).filter(Boolean);
  return alternatives.length === 0 || alternatives.some((words) => words.split(/\s+/).every((word) => text.includes(word)));
}

/**
 * @param {ReportData} report
 * @param {View["choose"]} choose
 * @returns {View}
 */
function currentView(report, choose) {
  const matching = report.devices.filter((gpu) => matchesFilter(gpu, control("filter").value));
  const limit = Number(control("limit").value) || Infinity;
  if (matching.length > 0 && !matching.includes(report.devices[Number(control("gpu").value)])) control("gpu").value = String(matching[0].index);
  const gpu = report.devices[Number(control("gpu").value)];
  for (const option of control("gpu").options) option.disabled = !matching.includes(report.devices[option.index]);
  return {
    report,
    matching,
    timed: matching.filter((each) => each.time_s),
    rows: matching.filter((each, rank) => rank < limit || each.is_reference || each === gpu),
    gpu,
    kernel: report.kernels[Number(control("kernel").value)],
    choose,
  };
}

function startReport() {
  /** @type {ReportData} */
  const report = pageData();
  const draw = () => {
    const view = currentView(report, choose);
    const parts = [drawCards, drawRanking, drawGpuTable, drawTradeOff, drawSplit, drawMap, drawRoofline, drawKernelTable, drawKernel, drawAdvice, drawOrigins];
    for (const drawPart of parts) drawPart(view);
  };
  /**
   * A table's button is gone after the redraw, so the focus moves to the control that it has set.
   * @type {View["choose"]}
   */
  const choose = (choice) => {
    for (const [id, index] of Object.entries(choice)) {
      control(id).value = String(index);
      control(id).focus({ preventScroll: true });
    }
    draw();
  };

  fillSelect("gpu", report.devices.map((gpu) => gpu.label));
  control("gpu").value = String(Math.max(0, report.devices.findIndex((gpu) => gpu.is_recommended)));
  fillSelect("kernel", report.kernels.map((kernel) => kernel.label));
  fillSelect("map-page", d3.range(0, report.kernels.length, mapColumns).map((/** @type {number} */ first) =>
    `${first + 1} to ${Math.min(first + mapColumns, report.kernels.length)} of ${report.kernels.length}`));
  byId("limit-label").hidden = report.devices.length <= Number(control("limit").value);
  byId("map-choice").hidden = report.kernels.length <= mapColumns;
  byId("kernel").addEventListener("input", () => {
    control("map-page").value = String(Math.floor(Number(control("kernel").value) / mapColumns));
  });
  showList("notes", report.basis);
  keepDrawn(["filter", "limit", "gpu", "kernel", "price", "map-page"], draw);
}

startReport();
