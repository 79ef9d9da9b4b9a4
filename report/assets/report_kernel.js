// The report's views of the chosen kernel.

/** @param {View} view */
function drawDemands({ report, gpu, kernel }) {
  const outcome = outcomeOf(report, gpu, kernel);
  if (outcome.time === null) return showNoChart("demands", `No prediction on the ${gpu.label}: ${outcome.failure}.`);
  const sides = [{ label: gpu.label, fill: colours.blue, time: outcome.time / kernel.launches, demands: outcome.demands }];
  if (report.profiled && kernel.reference) sides.unshift({ label: `${report.profiled.label}, as profiled`, fill: colours.grey, ...kernel.reference });
  const whole = { index: -1, label: "whole launch" };
  const demanded = report.resources
    .map(({ label }, index) => ({ index, label }))
    .filter(({ index }) => sides.some((side) => side.demands[index] > 0.005 * side.time))
    .sort((a, b) => (outcome.demands[b.index] || 0) - (outcome.demands[a.index] || 0));
  const rows = [whole, ...demanded];
  const timesOf = (/** @type {typeof sides[0]} */ side) => rows.map((row) => (row === whole ? side.time : side.demands[row.index] || 0));
  showChart("demands", "Seconds that each resource demands, on the profiled and the chosen GPU", {
    height: 82 + 38 * rows.length,
    marginLeft: labelMargin(rows.map((row) => row.label)),
    marginRight: 70,
    x: linearAxis(sides.flatMap(timesOf), "Time of one launch", tickFormat("s")),
    y: rowAxis(rows),
    marks: [
      sides.map((side, position) => {
        const x = timesOf(side);
        const place = { x, y: "index", dy: (position - (sides.length - 1) / 2) * 14 };
        return [
          Plot.ruleY(rows, { ...place, stroke: side.fill, strokeWidth: 12, title: rows.map((row, i) => `${side.label}\n${row.label}: ${seconds(x[i])}`) }),
          Plot.text(rows, { ...place, text: x.map((time) => (time > 0 ? seconds(time) : "")), textAnchor: "start", dx: 5, fontSize: 11 }),
        ];
      }),
      legend(sides),
    ],
  });
}

/** @param {View} view */
function drawQuadrant({ report, rows, kernel }) {
  const gpus = rows.filter((gpu) => outcomeOf(report, gpu, kernel).adjusted > 0);
  if (gpus.length === 0 || !kernel.dram_bytes) return showNoChart("quadrant", "The quadrant split needs this kernel's operations and DRAM bytes, and a GPU that runs it.");
  const slope = kernel.operations / kernel.dram_bytes;
  const bandwidths = gpus.map((gpu) => gpu.bandwidth);
  const peaks = gpus.map((gpu) => gpu.peak_ops[kernel.type]);
  const adjusted = gpus.map((gpu) => outcomeOf(report, gpu, kernel).adjusted);
  const reached = gpus.map((gpu, i) => Math.min(adjusted[i], slope * gpu.bandwidth));
  const used = reached.map((ops) => ops / slope);
  const x = logAxis([...bandwidths, ...used, d3.min(used) / 1.3], "DRAM bandwidth", tickFormat("B/s"));
  const y = logAxis([...peaks, ...reached, d3.min(reached) / 1.5], `Throughput, ${kernel.type.replace("fp", "FP")}`, tickFormat("OP/s"));
  const ends = [Math.max(x.domain[0], y.domain[0] / slope), Math.min(x.domain[1], y.domain[1] / slope)];
  const diagonal = ends.map((bandwidth) => [bandwidth, slope * bandwidth]);
  const tips = gpus.map((gpu, i) =>
    `${gpu.label}: ${reached[i] < adjusted[i] ? "memory" : "compute"} bound\nPeak ${quantity(peaks[i], "OP/s")}\n` +
    `With this mix ${quantity(adjusted[i], "OP/s")}\nReaches ${quantity(reached[i], "OP/s")}\nBandwidth ${quantity(gpu.bandwidth, "B/s")}`);
  const region = { fill: colours.muted, fontStyle: "italic", fontSize: 13 };
  showChart("quadrant", "Quadrant split: the chosen kernel against the GPUs' bandwidth and throughput", {
    height: gpus.length > 6 ? 520 : 380,
    marginLeft: 84,
    x,
    y,
    marks: [
      Plot.area([[x.domain[0], diagonal[0][1]], ...diagonal], { x1: "0", y1: "1", y2: y.domain[1], fill: colours.grey, fillOpacity: 0.1 }),
      Plot.line(diagonal, { stroke: colours.ink }),
      Plot.text(["memory bound"], { ...region, frameAnchor: "top-left", dx: 8, dy: 6 }),
      Plot.text([`compute bound (the kernel does ${d3.format(".3~r")(slope)} operations per byte)`], { ...region, frameAnchor: "bottom-right", dx: -8, dy: -6 }),
      Plot.link(gpus, { x1: bandwidths, y1: adjusted, x2: used, y2: reached, stroke: colours.grey, strokeWidth: 1, strokeDasharray: "2,3" }),
      Plot.dot(gpus, { x: used, y: reached, r: 2, fill: colours.ink }),
      Plot.arrow(gpus, { x: bandwidths, y1: peaks, y2: adjusted, stroke: colours.grey, strokeWidth: 1, insetEnd: 5, headLength: 7 }),
      Plot.dot(gpus, { x: bandwidths, y: peaks, r: 2.5, stroke: colours.grey, fill: colours.paper }),
      pointLabels(gpus.map((gpu, i) => ({ x: bandwidths[i], y: adjusted[i], label: gpu.label }))),
      gpuDots(gpus, { x: bandwidths, y: adjusted, title: tips }),
    ],
  });
}

/** @param {View} view */
function drawKernel(view) {
  const { report, kernel } = view;
  byId("kernel-title").textContent = kernel.label;
  byId("kernel-name").textContent = kernel.name;
  byId("kernel-name").hidden = kernel.name === kernel.label;
  drawDemands(view);
  drawQuadrant(view);
  const assumptions = kernel.assumptions.map((index) => report.sentences[index]);
  showList("assumptions", assumptions.length > 0 ? assumptions : ["Nothing beyond the model itself."]);
}
