// The chosen kernel's tuning chain and porting risks on the chosen GPU.

/**
 * @param {ReportData} report
 * @param {TuningStep} step
 */
function stepElement(report, step) {
  const flags = [step.changes_results && "changes results", step.needs_next && "pays only with the next step"];
  const code = report.sentences[step.code];
  return element("li", {}, [
    element("strong", {}, [`${step.step}: ${ratio(step.speedup)}`]),
    ...flags.flatMap((flag) => (flag ? [element("span", { class: "flag" }, [flag])] : [])),
    element("div", {}, [report.sentences[step.how]]),
    element("div", { class: "hint" }, [`Why: ${report.sentences[step.evidence]}`]),
    ...(code ? [element("pre", {}, [code])] : []),
  ]);
}

/** @param {View} view */
function chainSummary({ report, gpu, kernel }) {
  const { steps, undecided } = gpu.chains[kernel.trace_index] || { steps: [], undecided: 0 };
  const gaps = undecided > 0 ? ` The profile lacks the counters to judge ${undecided} possible step${undecided > 1 ? "s" : ""}; portent advise names them.` : "";
  if (steps.length > 0) {
    const total = steps.reduce((product, step) => product * step.speedup, 1);
    return `${ratio(total)} in all, by the replay model. Each speed-up is over the step before.${gaps}`;
  }
  const { time } = outcomeOf(report, gpu, kernel);
  if (time === null) return "The kernel has no time on this GPU, so there is nothing to tune.";
  const longer = report.kernels.filter((other) => Number(outcomeOf(report, gpu, other).time) > time).length;
  if (longer < gpu.tuned_kernels || undecided > 0) return `No step is known to gain enough.${gaps}`;
  return `This page tunes the ${gpu.tuned_kernels} longest kernels on each GPU. For this one, use portent advise, or a report on fewer GPUs.`;
}

/** @param {View} view */
function drawAdvice(view) {
  const { report, gpu, kernel } = view;
  const chain = gpu.chains[kernel.trace_index];
  byId("chain-summary").textContent = chainSummary(view);
  byId("chain").replaceChildren(...(chain ? chain.steps : []).map((step) => stepElement(report, step)));

  const risks = gpu.risks.filter((risk) => risk.kernel === null || risk.kernel === kernel.trace_index);
  const items = risks.map((risk) => element("li", {}, [
    element("strong", {}, [`${risk.severity}${risk.kernel === null ? ", whole program" : ""}: `]),
    report.sentences[risk.text],
  ]));
  byId("risks").replaceChildren(...(items.length > 0 ? items : [element("li", {}, ["None found."])]));
}
