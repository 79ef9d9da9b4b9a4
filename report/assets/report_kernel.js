// The report's views of the chosen kernel.

/** @param {View} view */
function drawDemands({ report, gpu, kernel }) {
  const outcome = outcomeOf(report, gpu, kernel);
  if (outcome.time === null) return showNoChart("demands", `No prediction on the ${gpu.label}: ${outcome.failure}.`);
  const sides = [{ label: gpu.label, fill: colours.blue, launch: outcome.launch, demands: outcome.demands }];
  if (report.profiled && kernel.reference) sides.unshift({ label: `${report.profiled.label}, as profiled`, fill: colours.grey, ...kernel.reference });
  const whole = { index: -1, label: "whole launch" };
  const demanded = report.resources
    .map(({ label }, index) => ({ index, label }))
    .filter(({ index }) => sides.some((side) => side.demands[index] > 0.005 * side.launch))
    .sort((a, b) => outcome.demands[b.index] - outcome.demands[a.index]);
  const rows = [whole, ...demanded];
  const timesOf = (/** @type {typeof sides[0]} */ side) => rows.map((row) => (row === whole ? side.launch : side.demands[row.index]));
  showChart("demands", "Seconds that each resource demands, on the profiled and the chosen GPU", {
    height: 82 + 38 * rows.length,
    ...labelledRows("demands", rows),
    marginRight: 70,
    x: linearAxis(sides.flatMap(timesOf), "Time of one launch", tickFormat("s")),
    key: sides,
    marks: [
      sides.map((side, position) => {
        const x = timesOf(side);
        const place = { x, y: "index", dy: (position - (sides.length - 1) / 2) * 14 };
        return [
          Plot.ruleY(rows, { ...place, stroke: side.fill, strokeWidth: 12, title: rows.map((row, i) => `${side.label}\n${row.label}: ${seconds(x[i])}`) }),
          Plot.text(rows, { ...place, text: x.map((time) => (time > 0 ? seconds(time) : "")), textAnchor: "start", dx: 5, fontSize: 11 }),
        ];
      }),
    ],
  });
}

/**
 * The GPUs that have a place in the quadrant split of the chosen kernel, the chosen one first.
 * @param {View} view
 */
function quadrantSpots({ report, rows, gpu: chosen, kernel }) {
  return [...rows].sort((a, b) => Number(b === chosen) - Number(a === chosen)).flatMap((gpu) => {
    const { quadrant } = outcomeOf(report, gpu, kernel);
    if (!quadrant) return [];
    const [type, isMatrix, slope, peak, adjusted, reached] = quadrant;
    return [{ gpu, type: report.sentences[type], isMatrix, slope, peak, adjusted, reached }];
  });
}

/** @param {ReturnType<typeof quadrantSpots>[0]} spot */
function quadrantTip({ gpu, isMatrix, peak, adjusted, reached }) {
  return `${gpu.label}: ${reached < adjusted ? "memory" : "compute"} bound\nPeak ${quantity(peak, "OP/s")}\n` +
    `${isMatrix ? "In a large GEMM" : "With this mix"} ${quantity(adjusted, "OP/s")}\nReaches ${quantity(reached, "OP/s")}\nBandwidth ${quantity(gpu.bandwidth, "B/s")}`;
}

/** @param {View} view */
function drawQuadrant(view) {
  const spots = quadrantSpots(view);
  if (spots.length === 0) return showNoChart("quadrant", whyEmpty(view, "The quadrant split needs this kernel's operations and DRAM bytes, and a GPU that runs it."));
  const { slope, type } = spots[0];
  const gpus = spots.map((spot) => spot.gpu);
  const bandwidths = gpus.map((gpu) => gpu.bandwidth);
  const [peaks, adjusted, reached] = [spots.map((spot) => spot.peak), spots.map((spot) => spot.adjusted), spots.map((spot) => spot.reached)];
  const used = spots.map((spot) => spot.reached / spot.slope);
  const x = logAxis([...bandwidths, ...used, d3.min(used) / 1.3], "DRAM bandwidth", tickFormat("B/s"));
  const y = logAxis([...peaks, ...adjusted, ...reached, d3.min(reached) / 1.5], `Throughput, ${type}`, tickFormat("OP/s"));
  const ends = [Math.max(x.domain[0], y.domain[0] / slope), Math.min(x.domain[1], y.domain[1] / slope)];
  const diagonal = ends.map((bandwidth) => [bandwidth, slope * bandwidth]);
  const chosen = spots.filter((spot) => spot.gpu === view.gpu);
  const intensity = isNarrow("quadrant") ? "" : ` (the kernel does ${d3.format(".3~r")(slope)} operations per byte)`;
  const region = { fill: colours.muted, fontStyle: "italic", fontSize: 13 };
  showChart("quadrant", "Quadrant split: the chosen kernel against the GPUs' bandwidth and throughput", {
    height: gpus.length > 6 ? 520 : 380,
    marginLeft: 84,
    x,
    y,
    key: vendorKey(gpus),
    marks: [
      Plot.area([[x.domain[0], diagonal[0][1]], ...diagonal], { x1: "0", y1: "1", y2: y.domain[1], fill: colours.grey, fillOpacity: 0.1 }),
      Plot.line(diagonal, { stroke: colours.ink }),
      Plot.text(["memory bound"], { ...region, frameAnchor: "top-left", dx: 8, dy: 6 }),
      Plot.text([`compute bound${intensity}`], { ...region, frameAnchor: "bottom-right", dx: -8, dy: -6 }),
      Plot.link(gpus, { x1: bandwidths, y1: adjusted, x2: used, y2: reached, stroke: colours.grey, strokeWidth: 1, strokeDasharray: "2,3" }),
      Plot.dot(gpus, { x: used, y: reached, r: 2, fill: colours.ink }),
      Plot.arrow(gpus, { x: bandwidths, y1: peaks, y2: adjusted, stroke: colours.grey, strokeWidth: 1, insetEnd: 5, headLength: 7 }),
      Plot.dot(gpus, { x: bandwidths, y: peaks, r: 2.5, stroke: colours.grey, fill: colours.paper }),
      Plot.dot(chosen, { x: chosen.map((spot) => spot.gpu.bandwidth), y: "adjusted", r: 10, stroke: colours.ink, strokeWidth: 2, ariaLabel: () => "chosen GPU" }),
      pointLabels(gpus.map((gpu, i) => ({ x: bandwidths[i], y: adjusted[i], label: gpu.label, radius: gpu === view.gpu ? 11 : 5 }))),
      gpuDots(gpus, { x: bandwidths, y: adjusted, title: spots.map(quadrantTip) }),
    ],
  });
}

/** @param {View} view */
function drawKernel(view) {
  const { report, gpu, kernel } = view;
  byId("kernel-operation").textContent = kernel.operation && `A library call: ${kernel.operation}. Each GPU runs its own kernel for it.`;
  byId("kernel-title").textContent = kernel.label;
  byId("kernel-name").textContent = kernel.name;
  byId("kernel-name").hidden = kernel.name === kernel.label;
  drawDemands(view);
  drawQuadrant(view);
  const assumptions = outcomeOf(report, gpu, kernel).assumed.map((index) => report.sentences[index]);
  showList("assumptions", assumptions.length > 0 ? assumptions : ["Nothing beyond the model itself."]);
}
