// The report's controls: they make a View, from which every chart is drawn.

/**
 * Words must all match; commas separate alternatives.
 * @param {Gpu} gpu
 * @param {string} filter
 */
function matchesFilter(gpu, filter) {
  const text = [gpu.label, gpu.device, gpu.vendor, gpu.family, gpu.other_names, ...gpu.tags].join(" ").toLowerCase();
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
    rows: matching.filter((each, rank) => rank < limit || each.is_reference || each.is_recommended || each === gpu),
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
    const parts = [drawRanking, drawGpuTable, drawTradeOff, drawSplit, drawCommunication, drawRisks, drawMap, drawRoofline, drawKernelTable, drawKernel, drawChain, drawOrigins];
    for (const drawPart of parts) drawPart(view);
  };
  /** @type {View["choose"]} */
  const choose = (choice) => {
    for (const [id, index] of Object.entries(choice)) control(id).value = String(index);
    draw();
  };

  fillSelect("gpu", report.devices.map((gpu) => gpu.label));
  control("gpu").value = String(Math.max(0, report.devices.findIndex((gpu) => gpu.is_recommended)));
  fillSelect("kernel", report.kernels.map((kernel) => kernel.label));
  offerMapPages(report.kernels.length, 0);
  byId("limit-label").hidden = report.devices.length <= Number(control("limit").value);
  byId("kernel").addEventListener("input", () => offerMapPages(report.kernels.length, Number(control("kernel").value)));
  byId("unchecked-kernels").hidden = report.rest.kernels === 0;
  showCards(report.cards);
  showPurchase(report);
  showList("notes", report.basis);
  keepDrawn(["filter", "limit", "gpu", "kernel", "price", "map-page"], draw);
}

startReport();
