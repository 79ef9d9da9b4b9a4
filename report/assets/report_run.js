// The report's views of the whole run: the split of the wall time, and communication between GPUs.

const wallParts = [
  { key: "kernels_s", label: "Kernels", fill: "#0068a8" },
  { key: "communication_s", label: "Communication", fill: "#cc79a7" },
  { key: "copies_s", label: "Copies", fill: "#e69f00" },
  { key: "host_s", label: "Host", fill: "#c9d0d8" },
];

/**
 * @param {Gpu} gpu
 * @param {string} key
 * @returns {Cell}
 */
function wallPartCell(gpu, key) {
  const time = gpu.critical_path && gpu.critical_path[key];
  return figureCell(time || null, (part) => `${seconds(part)} (${percent(part / Number(gpu.wall_time_s))})`);
}

/** @param {View} view */
function drawSplit(view) {
  const gpus = view.rows.filter((gpu) => gpu.critical_path);
  showGpuTable(view, "split-table", gpus, wallParts.map((kind) => kind.label), (gpu) => wallParts.map((kind) => wallPartCell(gpu, kind.key)));
  if (gpus.length === 0) {
    const lack = "There is no timeline to split. One from Nsight Systems or the PyTorch profiler adds copies and host time, unless --gpu-time leaves it out.";
    return showNoChart("split", view.report.reference?.wall_time_s ? whyEmpty(view, "No GPU here has a time.") : lack);
  }
  const parts = gpus.flatMap((gpu) => wallParts.map((kind) => ({ ...kind, gpu, index: gpu.index, time: Number((gpu.critical_path || {})[kind.key]) })));
  const walls = gpus.map((gpu) => Number(gpu.wall_time_s));
  const rows = labelledRows("split", gpus);
  const pixelsPerSecond = (chartWidth("split") - rows.marginLeft - 70) / d3.max(walls);
  const stacked = { y: "index", x: "time", z: "key" };
  showChart("split", "Wall time on each GPU, split into kernels, communication, copies and host", {
    height: 82 + 28 * gpus.length,
    ...rows,
    marginRight: 70,
    x: linearAxis(walls, "Wall time", tickFormat("s")),
    key: wallParts.filter((kind) => parts.some((part) => part.key === kind.key && part.time > 0)),
    marks: [
      Plot.barX(parts, { ...stacked, fill: { value: "fill", scale: null }, stroke: colours.paper, tip: { ...tip, pointer: "xy" }, title: parts.map((part) => `${part.gpu.label}\n${part.label}: ${wallPartCell(part.gpu, part.key).text}`) }),
      Plot.text(parts, Plot.stackX({ ...stacked, fill: { value: parts.map((part) => inkOn(part.fill)), scale: null }, text: parts.map((part) => (part.time * pixelsPerSecond > 34 ? percent(part.time / Number(part.gpu.wall_time_s)) : "")) })),
      Plot.text(gpus, { y: "index", x: walls, text: walls.map(seconds), textAnchor: "start", dx: 6 }),
    ],
  });
}

/** @param {View} view */
function drawCommunication(view) {
  byId("communication").hidden = !view.report.communicates;
  if (!view.report.communicates) return;
  const rate = (/** @type {number} */ bytes) => figureCell(bytes || null, (value) => quantity(value, "B/s"));
  showGpuTable(view, "link-table", view.matching, ["On the critical path", "GPUs in a node", "Joined by", "Links", "Network"], (gpu) => [
    wallPartCell(gpu, "communication_s"),
    figureCell(gpu.links.node_gpus || null, String),
    { text: gpu.links.kind },
    rate(gpu.links.link_bytes),
    rate(gpu.links.network_bytes),
  ]);
}
