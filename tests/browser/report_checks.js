// The report as a reader uses it.

/** @param {{devices: {device: string, time_s: number, energy_j: number, kernels: {time_s: number}[]}[]}} predicted What `predict` printed. */
function checkFigures({ devices }) {
  check(sameFigures(columnOf("gpu-table", "Kernel time"), devices.map((gpu) => gpu.time_s)), "times equal the JSON's");
  check(sameFigures(columnOf("gpu-table", "Energy"), devices.map((gpu) => gpu.energy_j)), "energies equal the JSON's");
  const fastest = d3.least(devices, (/** @type {typeof devices[0]} */ gpu) => gpu.time_s);
  const kernelTimes = fastest.kernels.map((/** @type {{time_s: number}} */ kernel) => kernel.time_s);
  check(sameFigures(columnOf("kernel-table", "Predicted"), kernelTimes), "kernel times equal the JSON's");
  check(all("#gpu-table td")[0].title === fastest.device, "the fastest GPU comes first");
}

function checkControls() {
  const energyTitle = all("#gpu-table th button")[textsOf("#gpu-table th").indexOf("Energy")];
  energyTitle.click();
  check(d3.pairs(columnOf("gpu-table", "Energy")).every((/** @type {number[]} */ [a, b]) => a <= b), "a table sorts");

  const demands = byId("demands").textContent;
  all("#kernel-table td button")[1].click();
  check(control("kernel").value === "1" && byId("demands").textContent !== demands, "choosing a kernel redraws it");

  enter("filter", "no such GPU");
  checkSame(textsOf("#ranking *"), ["No GPU matches the filter."], "an empty filter result");
  for (const [word, gpu, other] of [["datacenter", "L4", "RTX 4090"], ["instinct", "MI300X", "RX 7900 XTX"], ["radeon", "RX 7900 XTX", "MI300X"], ["geforce", "RTX 4090", "L4"]]) {
    enter("filter", word);
    const names = textsOf("#gpu-table td button");
    check(names.some((name) => name.endsWith(gpu)) && !names.some((name) => name.endsWith(other)), `${word} finds the ${gpu} and not the ${other}`);
  }
  enter("filter", "amd");
  const rows = textsOf('#ranking [aria-label="y-axis tick label"] text');
  check(rows.some((row) => row.includes("MI300X")) && !rows.some((row) => row.includes("H100")), "the filter updates the ranking");
}

/**
 * @param {Parameters<typeof checkFigures>[0]} predicted
 * @param {string} oddName That of the longest kernel.
 */
function checkReport(predicted, oddName) {
  ["ranking", "trade-off", "map", "roofline", "demands", "quadrant"].forEach(checkChart);
  check(byId("kernel-name").textContent === oddName && document.images.length === 0, "a name stays text");
  checkFigures(predicted);
  checkControls();
}

function checkTimelineReport() {
  ["ranking", "split"].forEach(checkChart);
  check(textsOf("#split text").includes("Copies"), "the split has copies");
  check(all("#roofline .empty, #quadrant .empty").length === 2, "charts without counters say what they lack");
  check(rowsOf("split-table").every((row) => row.length === 4 && row.slice(1).every((part) => /\(\d.*%\)$/.test(part || ""))), "each part of the wall time has its figure");
  enter("filter", "no such GPU");
  checkSame(textsOf("#split *"), ["No GPU matches the filter."], "the split of no GPU");
}

function checkMapClicks() {
  const cells = all('#map [aria-label="cell"]')[0].children;
  const { left, top } = cells[cells.length - 1].getBoundingClientRect();
  all("#map svg")[0].dispatchEvent(new MouseEvent("click", { clientX: left + 2, clientY: top + 2 }));
  checkSame([control("gpu").value, control("kernel").value], ["2", "3"], "the choice after a click on the last cell's corner");
}

function checkFocus() {
  const button = all("#kernel-table td button")[1];
  button.focus();
  button.click();
  check(document.activeElement === all("#kernel-table td button")[1], "choosing a row keeps the focus on it");
}

/** A browser restores the controls without an event from them. */
async function checkBack() {
  control("kernel").value = "0";
  window.dispatchEvent(new Event("pageshow"));
  await new Promise((done) => setTimeout(done, 10));
  checkSame(byId("kernel-title").textContent, textsOf("#kernel option")[0], "the kernel shown after Back");
}

function checkPhone() {
  narrowTo(360);
  check(all("figure svg").length >= 6, "the charts are drawn on a phone");
  for (const figure of all("figure")) check(figure.scrollWidth <= figure.clientWidth + 1, `all of ${figure.id} is in view on a phone`);
}

/** Of the demo's four kernels on three GPUs. */
async function checkHandling() {
  checkMapClicks();
  checkFocus();
  checkSame(all('#quadrant [aria-label="chosen GPU"]').length, 1, "rings in the quadrant split");
  await checkBack();
  checkPhone();
}

/**
 * @param {string} peak The datasheet's, for the GPU and the precision of the product.
 * @param {number} measured Operations per second.
 */
function checkMatrixCharts(peak, measured) {
  check(textsOf("#roofline text").some((label) => label.includes("BF16 matrix") && label.endsWith(peak)), "the roofline has the matrix roof");
  check(textsOf("#quadrant text").some((label) => label.includes("BF16 matrix")), "the quadrant split counts matrix operations");
  const [spot] = quadrantSpots(currentView(pageData(), () => {}));
  check(Math.abs(spot.reached / measured - 1) < 0.25, `the product reaches ${spot.reached}, which is near ${measured}`);
}

/** @param {{devices: {time_s: number, kernels: {time_s: number}[]}[]}} predicted Of 1,200 kernels on one GPU. */
function checkLongReport({ devices: [gpu] }) {
  const times = gpu.kernels.map((kernel) => kernel.time_s);
  check(sameFigures(columnOf("kernel-table", "Predicted"), times.slice(0, 1000)), "the longest kernels are listed");
  check(sameFigures(columnOf("gpu-table", "Kernel time"), [gpu.time_s]), "the total has all kernels");
  const rest = byId("rest").textContent || "";
  check(rest.includes("The other 200, in 200 launches") && rest.includes(`${seconds(d3.sum(times.slice(1000)))} on the`), `the rest is summed: ${rest}`);
}
