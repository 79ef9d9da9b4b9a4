// The page of `validate`.

/** @param {AccuracyPoint} point */
function signedError(point) {
  return point.predicted_s / point.measured_s - 1;
}

/** @param {AccuracyPoint[]} points */
function drawScatter(points) {
  if (points.length === 0) return showNoChart("scatter", "No prediction matches these choices.");
  const times = d3.extent(points.flatMap((point) => [point.measured_s, point.predicted_s]));
  const x = logAxis(times, "Measured time", tickFormat("s"));
  const diagonal = (/** @type {number} */ factor) => x.domain.map((time) => [time, factor * time]);
  const title = (/** @type {AccuracyPoint} */ point) =>
    `${point.case}\n${point.reference} to ${point.target}\nMeasured ${seconds(point.measured_s)}\nPredicted ${seconds(point.predicted_s)} (${d3.format("+.1%")(signedError(point))})`;
  showChart("scatter", "Predicted against measured time", {
    width: Math.min(chartWidth("scatter"), 760),
    height: Math.min(chartWidth("scatter"), 640),
    x,
    y: logAxis(times, "Predicted time", tickFormat("s")),
    marks: [
      Plot.areaY(x.domain, { x: Number, y1: x.domain.map((time) => 0.75 * time), y2: x.domain.map((time) => 1.25 * time), fill: colours.grey, fillOpacity: 0.25, clip: true }),
      [0.5, 2].map((factor) => Plot.line(diagonal(factor), { stroke: colours.grey, strokeWidth: 1, strokeDasharray: "4,3", clip: true })),
      Plot.line(diagonal(1), { stroke: colours.ink, strokeWidth: 1 }),
      Plot.dot(points, { x: "measured_s", y: "predicted_s", r: points.length > 500 ? 2 : 3.5, fill: colours.blue, fillOpacity: 0.5, title, tip }),
    ],
  });
}

/** @param {AccuracyPoint[]} points */
function drawErrors(points) {
  const errors = points.map((point) => Math.abs(signedError(point)));
  const detail = "of the measured time";
  showCards(points.length === 0 ? [] : [
    { title: "Predictions", value: d3.format(",")(points.length), detail: "that match the choices above" },
    { title: "Mean error", value: d3.format(".1%")(d3.mean(errors)), detail },
    { title: "Median error", value: d3.format(".1%")(d3.median(errors)), detail },
    { title: "Within 25%", value: percent(errors.filter((error) => error <= 0.25).length / errors.length), detail: "of the predictions" },
  ]);
  /** @type {AccuracyPoint[]} */
  const worst = d3.sort(points, (/** @type {AccuracyPoint} */ point) => -Math.abs(signedError(point))).slice(0, 50);
  showTable(byId("worst"), ["Case", "From", "To", "Measured", "Predicted", "Error"], worst.map((point) => [
    { text: point.case },
    { text: point.reference },
    { text: point.target },
    figureCell(point.measured_s, seconds),
    figureCell(point.predicted_s, seconds),
    figureCell(signedError(point), d3.format("+.0%")),
  ]));
}

function startAccuracy() {
  /** @type {{points: AccuracyPoint[], tables: PlainTable[], notes: string[]}} */
  const page = pageData();
  const keys = /** @type {const} */ (["suite", "model", "reference", "target"]);
  const choices = keys.map((key) => {
    const values = [...new Set(page.points.map((point) => point[key]))];
    const offered = key === "model" || values.length === 1 ? values : [null, ...values]; // Models never mix.
    fillSelect(key, offered.map((value) => (value === null ? "All" : value)));
    return offered;
  });
  showAppendix(page);
  keepDrawn([...keys], () => {
    const wanted = keys.map((key, i) => choices[i][Number(control(key).value)]);
    const points = page.points.filter((point) => keys.every((key, i) => wanted[i] === null || wanted[i] === point[key]));
    drawScatter(points);
    drawErrors(points);
  });
}

startAccuracy();
