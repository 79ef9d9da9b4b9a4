// The report against what the commands print.

/**
 * @typedef {Record<"time_s" | "energy_j" | "runs_per_gpu_day" | "gpus" | "price" | "total_cost" | "cost_per_run", number> &
 *   {device: string, name: string, excluded: string | null}} Compared
 */

/**
 * Pages name a GPU where the terminal gives its id.
 * @param {string} sentence
 * @param {{device: string, name: string}[]} devices
 */
function withNames(sentence, devices) {
  return devices.reduce((text, { device, name }) => text.split(device).join(name), sentence);
}

/**
 * @param {Compared[]} devices
 * @param {string} card
 * @param {"time_s" | "energy_j"} figure
 */
function checkWinner(devices, card, figure) {
  const best = d3.least(devices.filter((gpu) => !gpu.excluded), (/** @type {Compared} */ gpu) => gpu[figure]);
  const [name, detail] = cardOf(card);
  checkSame(name, best.name, card);
  check(detail.startsWith(quantity(best[figure], figure === "time_s" ? "s" : "J")), `${card} has its figure: ${detail}`);
}

/** @param {{summary: string, ranking: string[], recommendation: {index: number}, devices: Compared[]}} compared */
function checkPurchase({ summary, ranking, recommendation, devices }) {
  const best = devices[recommendation.index];
  const dollars = d3.format("$,.0f");
  check(textsOf(".lead")[0].startsWith(withNames(summary, devices)), `the lead is the command's: ${textsOf(".lead")}`);
  check(textsOf("h1")[0].includes(best.name), "the headline names the recommended GPU");
  checkSame(control("gpu").selectedOptions[0].text, best.name, "the GPU that opens");
  const [name, terms] = [...cardOf("Recommended"), ...cardOf("Narrowly ahead")];
  check(name === best.name && terms.startsWith(`${best.gpus} GPU`) && terms.includes(`bought at ${dollars(best.price)}`), `its terms: ${terms}`);
  checkSame(cardOf("Its total cost")[0], dollars(best.total_cost), "its total cost");
  checkSame(cardOf("Its runs a day")[0].replace(" ", ""), quantity(best.runs_per_gpu_day, "").replace(" ", ""), "its runs a day");
  checkWinner(devices, "Fastest", "time_s");
  checkWinner(devices, "Least energy", "energy_j");
  checkSame(rowsOf("purchase-table").map((row) => row[0]), ranking.map((device) => withNames(device, devices)), "the ranking");
  check(sameFigures(columnOf("purchase-table", "cost/1M runs"), devices.map((gpu) => gpu.cost_per_run)), "costs equal the command's");
  check(sameFigures(columnOf("gpu-table", "Energy"), devices.map((gpu) => gpu.energy_j)), "energies equal the command's");
  for (const gpu of devices.filter((each) => each.excluded)) {
    check(rowsOf("gpu-table").some((row) => row[0] === gpu.name && row.includes(gpu.excluded)), `${gpu.name} is ruled out`);
  }
  checkChart("trade-off");
}

/** @param {string} explained What `predict --explain` printed for the chosen GPU. */
function checkDemands(explained) {
  for (const kernel of textsOf("#kernel option")) {
    pick("kernel", kernel);
    const rows = explained.split(`${kernel}, one launch`)[1].split("\n\n")[0].replace(/ us/g, " µs").split("\n").map((line) => line.split(/ {2,}/));
    const bars = textsOf("#demands title");
    check(bars.length >= 6, `${kernel} has demands`);
    for (const bar of bars) {
      const [side, resource, time] = bar.split(/\n|: /);
      const row = rows.find(([label]) => label === (resource === "whole launch" ? "time" : `${resource} demand`)) || [];
      checkSame(time, row[side.endsWith("as profiled") ? 1 : 2], `${resource} of ${kernel} on the ${side}`);
    }
  }
}

/**
 * @param {{kernels: {name: string, explanation: string, steps: {step: string, speedup: number, how: string}[], undecided: {step: string}[]}[]}} advised
 *   For the chosen GPU.
 */
function checkChains({ kernels }) {
  check(kernels.some(({ steps }) => steps.length > 0) && kernels.some(({ steps }) => steps.length === 0), "some kernels have steps, and some none");
  for (const { name, explanation, steps, undecided } of kernels) {
    pick("kernel", name);
    const summary = byId("chain-summary").textContent || "";
    check(summary.startsWith(explanation) && summary.includes("Nothing to gain") === (steps.length === 0), `the verdict on ${name}: ${summary}`);
    checkSame(textsOf("#chain strong").map((text) => text.split(" (")[0]), steps.map(({ step, speedup }) => `${step}: ${speedup.toFixed(2)}x`), `the steps of ${name}`);
    checkSame(textsOf("#chain strong ~ div:not(.hint)"), steps.map(({ how }) => how), `how to tune ${name}`);
    checkSame(textsOf("#undecided li").map((text) => text.split(":")[0]), undecided.map(({ step }) => step), `the open steps of ${name}`);
  }
}

/** @param {{risks: {kernel: string | null, severity: string, kind: string, text: string}[]}} ported To the chosen GPU. */
function checkRisks({ risks }) {
  check(risks.some((risk) => risk.text.includes("FP64")), "the FP64 rate is a risk");
  checkSame(rowsOf("risks"), risks.map((risk) => [risk.kernel || "whole program", risk.severity, risk.kind, risk.text]), "the risks");
  const overview = textsOf("#risk-overview tr[aria-current]")[0];
  check(risks.every((risk) => overview.includes(risk.kind)), `the overview has every kind: ${overview}`);
}
