#include "report/html/pages.hpp"

#include "base/formats/json_writer.hpp"
#include "report/html/page.hpp"

namespace portent {
namespace {

/// Closes the page's object with what every such page ends on.
std::string with_appendix(JsonWriter& json, const std::vector<TitledTable>& tables,
                          const std::vector<std::string>& notes) {
  json.key("tables").begin_array();
  for (const TitledTable& table : tables) write_page_table(json, table);
  return json.end_array().field("notes", notes).end_object().take();
}

void write_heat_axis(JsonWriter& json, std::string_view name, const HeatAxis& axis) {
  json.key(name).begin_object().field("key", axis.key).field("values", axis.values).end_object();
}

/// A map has thousands of spots, so each is an array.
void write_heat_layer(JsonWriter& json, const HeatLayer& layer) {
  json.field("best", layer.best).key("spots").begin_array();
  for (const HeatSpot& spot : layer.spots) {
    json.begin_array().value(spot.figure.number).value(page_text(spot.figure)).value(spot.is_ruled_out);
    json.value(spot.settings).end_array();
  }
  json.end_array();
}

}  // namespace

std::string accuracy_page(const AccuracyPage& page, const PageOrigin& origin) {
  JsonWriter json(0);
  json.begin_object().key("points").begin_array();
  for (const AccuracyPoint& point : page.points) {
    if (point.measured_s <= 0 || point.predicted_s <= 0) continue;
    json.begin_object().field("suite", point.suite).field("model", point.model).field("case", point.case_id);
    json.field("reference", point.reference).field("target", point.target);
    json.field("measured_s", point.measured_s).field("predicted_s", point.predicted_s).end_object();
  }
  return html_page({.kind = "validation",
                    .headline = "Predictions against measurements",
                    .lead = "Each kernel is predicted from its profile on one GPU, and compared with its measured time "
                            "on another GPU or at other clocks.",
                    .body_file = "accuracy.html",
                    .script_files = {"accuracy.js"},
                    .data_json = with_appendix(json.end_array(), page.tables, page.notes)},
                   origin);
}

std::string study_page(const StudyPage& page, const PageOrigin& origin) {
  JsonWriter json(0);
  return html_page({.kind = "procurement study",
                    .headline = page.recommendation,
                    .lead = page.assumptions + " Every speed is a prediction.",
                    .body_file = "study.html",
                    .script_files = {"study.js"},
                    .data_json = with_appendix(json.begin_object(), page.tables, page.notes)},
                   origin);
}

std::string sweep_page(const SweepPage& page, const PageOrigin& origin) {
  JsonWriter json(0);
  json.begin_object().field("keys", page.keys).field("figures", page.figures);
  json.field("ranked_figure", page.ranked_figure).field("cell_note", page.cell_note).key("maps").begin_array();
  for (const HeatMap& map : page.maps) {
    json.begin_object().field("device", map.device);
    write_heat_axis(json, "x", map.x);
    write_heat_axis(json, "y", map.y);
    json.objects("layers", map.layers, [&](const HeatLayer& layer) { write_heat_layer(json, layer); }).end_object();
  }
  return html_page({.kind = "sweep",
                    .headline = page.headline,
                    .lead = page.lead,
                    .body_file = "sweep.html",
                    .script_files = {"sweep.js"},
                    .data_json = with_appendix(json.end_array(), page.tables, page.notes)},
                   origin);
}

}  // namespace portent
