// The pages of `validate`, `sweep` and a study.

function checkAccuracy() {
  checkChart("scatter");
  check(textsOf("#cards dt + dd").join(" ") === "3 30.0% 20.0% 67%", "the cards summarise the errors");
  enter("target", "2");
  check(all("#worst tbody tr").length === 1, "choosing a target filters the points");
  check(textsOf("#tables td").includes("<b>"), "the command's table is shown as text");
}

/**
 * @param {{device: string, time_s: number, energy_j: number}} best The first of the top that `sweep` printed.
 * @param {string} name Of its GPU.
 * @param {"Time" | "Energy"} ranked
 */
function checkSweep(best, name, ranked) {
  checkChart("heat");
  const figure = ranked === "Time" ? seconds(best.time_s) : quantity(best.energy_j, "J");
  const headline = textsOf("h1")[0].replace(/\s/g, " ");
  check(headline.startsWith(`The ${name} with `) && headline.endsWith(`least ${ranked.toLowerCase()}: ${figure}`), `the headline is the command's: ${headline}`);
  checkSame(textsOf("#heat-title"), [`${ranked} on the ${name}`], "the map that opens");
  checkSame(textsOf("#best-cell"), [`Outlined: ${best.device.split(":")[1]}. ${ranked} ${figure}.`], "the outlined cell");
  checkSame(all('#heat [aria-label="best cell"]').length, 1, "outlines");
}

/** Of a small grid, in which a constraint rules some cells out. */
function checkSweepCells() {
  const cells = all('#heat [aria-label="cell"]')[0].children.length;
  const figures = () => textsOf('#heat [aria-label="text"] text');
  check(textsOf('#heat [aria-label="legend"] text').includes("ruled out"), "the legend tells of the constraint");
  checkSame(figures().filter((text) => text.endsWith("J")).length, cells, "cells with their energy");
  pick("figure", "Time");
  narrowTo(360);
  window.dispatchEvent(new Event("beforeprint"));
  checkSame(figures().filter((text) => text.endsWith("s")).length, cells, "printed cells with their time");
}

function checkSweepWithoutGrid() {
  check(all("select").every((select) => select.offsetParent === null), "no empty control is shown");
  checkSame(textsOf("#tables .table:first-of-type td:first-child").sort(), ["l4", "t4"], "the top");
}

/** @param {{summary: string, recommendation: {index: number}, devices: {device: string, name: string, offer: string, nodes: number}[]}} compared */
function checkStudy(compared) {
  checkSame(textsOf("h1"), [withNames(compared.summary, compared.devices)], "the headline");
  const rows = rowsOf("tables");
  check(rows[0][1] === compared.devices[compared.recommendation.index].offer, "the recommended offer comes first");
  for (const { offer, nodes } of compared.devices) {
    check(rows.some((row) => row[1] === offer && row[2] === String(nodes)), `offer ${offer} has its nodes`);
  }
  check(textsOf("#notes li").some((note) => note.includes("would win")), "it says what would change the answer");
}
