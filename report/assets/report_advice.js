// The chosen kernel's tuning chain on the chosen GPU, and the risks of a port.

/**
 * @param {ReportData} report
 * @param {TuningStep} step
 */
function stepElement(report, step) {
  const flags = [step.changes_results && "changes results", step.needs_next && "pays only with the next step"];
  const code = report.sentences[step.code];
  return element("li", {}, [
    element("strong", {}, [`${step.step}: ${step.speedup}`]),
    ...flags.flatMap((flag) => (flag ? [element("span", { class: "flag" }, [flag])] : [])),
    element("div", {}, [report.sentences[step.how]]),
    element("div", { class: "hint" }, [`Why: ${report.sentences[step.evidence]}`]),
    ...(code ? [element("pre", {}, [code])] : []),
  ]);
}

/** @param {View} view */
function chainSummary({ report, gpu, kernel }) {
  const chain = gpu.chains[kernel.index];
  if (chain) {
    const outcome = report.sentences[chain.no_step] || `Together: ${chain.speedup}, by the replay model. Each speed-up is over the step before.`;
    return `${report.sentences[chain.bottleneck]} ${outcome}`.trim();
  }
  if (outcomeOf(report, gpu, kernel).time === null) return "The kernel has no time on this GPU, so there is nothing to tune.";
  return `This page tunes the ${gpu.tuned_kernels} longest kernels on each GPU. For this one, use \`portent advise\`, or a report on fewer GPUs.`;
}

/** @param {View} view */
function drawChain(view) {
  const { report, gpu, kernel } = view;
  const { steps, undecided } = gpu.chains[kernel.index] || { steps: [], undecided: [] };
  byId("chain-summary").replaceChildren(...withCode(chainSummary(view)));
  byId("chain").replaceChildren(...steps.map((step) => stepElement(report, step)));
  byId("undecided-part").hidden = undecided.length === 0;
  showList("undecided", undecided.map(({ step, counters }) => `${step}: ${report.sentences[counters]}`));
}

/**
 * "fp64-rate (3), cache": the kinds of one severity, with how often each occurs.
 * @param {Gpu} gpu
 * @param {string} severity
 * @returns {Cell}
 */
function riskKindsCell(gpu, severity) {
  /** @type {[string, unknown[]][]} */
  const kinds = d3.groups(gpu.risks.filter((risk) => risk.severity === severity), (/** @type {Risk} */ risk) => risk.kind);
  return { text: kinds.map(([kind, same]) => (same.length > 1 ? `${kind} (${same.length})` : kind)).join(", ") || "none" };
}

/** @param {View} view */
function drawRisks(view) {
  const { report, matching, gpu, kernel } = view;
  showGpuTable(view, "risk-overview", matching, ["Blockers", "Risks", "Notes"], (each) => ["blocker", "risk", "note"].map((severity) => riskKindsCell(each, severity)));
  const lines = showTable(byId("risks"), ["Where", "Severity", "Kind", "What"], gpu.risks.map((risk, i) => [
    risk.kernel === null ? { text: "whole program" } : { ...kernelCell(view, report.kernels[risk.kernel]), key: String(i) },
    { text: risk.severity },
    { text: risk.kind },
    { text: report.sentences[risk.text] },
  ]));
  markChosenRows(lines, (position) => gpu.risks[position].kernel === kernel.index);
  byId("no-risks").hidden = gpu.risks.length > 0;
}
