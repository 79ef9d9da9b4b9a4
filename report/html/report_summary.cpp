#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/compare/comparison_view.hpp"
#include "report/html/page.hpp"
#include "report/html/report.hpp"
#include "report/predict/prediction_view.hpp"
#include "report/show/trace_summary.hpp"

namespace portent {
namespace {

using procurement::Candidate;
using procurement::Comparison;
using procurement::Objective;

struct Card {
  std::string title;
  std::string value;
  std::string detail;
};

std::string card_figure(double value, Dimension dimension) { return page_text(quantity_cell(value, dimension)); }

std::string time_with_interval(const Range& time_s) {
  std::string time = card_figure(time_s.value, Dimension::seconds);
  if (!time_s.low || !time_s.high) return time;
  return fmt::format("{} ({} to {})", time, card_figure(*time_s.low, Dimension::seconds),
                     card_figure(*time_s.high, Dimension::seconds));
}

void add_purchase_cards(const Comparison& comparison, std::vector<Card>& cards) {
  if (!comparison.recommendation) return;
  const Candidate& best = comparison.candidates[comparison.recommendation->best];
  std::string terms = counted(std::llround(best.fleet->gpus), "GPU", "GPUs");
  if (best.offer) {
    terms +=
        fmt::format(", {} at {}{}", best.offer->terms == procurement::Terms::hourly ? "rented" : "bought",
                    procurement::offer_text(*best.offer, comparison.currency), best.fleet->gpus > 1 ? " each" : "");
  }
  cards.push_back({comparison.recommendation->too_close_to_call ? "Narrowly ahead" : "Recommended",
                   procurement::label_of(best), terms});
  if (best.cost) {
    const procurement::CostScale scale = procurement::cost_scale_of(comparison);
    cards.push_back(
        {"Its total cost", procurement::money_cell(best.cost->total, comparison.currency).text,
         fmt::format("{} for {}", procurement::run_cost_cell(best.cost->per_run, scale, comparison.currency).text,
                     scale.words)});
  }
  cards.push_back({"Its runs a day", card_figure(*best.runs_per_gpu_day, Dimension::count), "on each GPU"});
}

std::vector<Card> cards_of(const Report& report) {
  const Comparison& comparison = report.comparison;
  const Prediction& prediction = report.prediction;
  std::vector<Card> cards;
  const DevicePrediction* fastest = ranked_devices(prediction).front();
  if (report.weighs_purchase) {
    add_purchase_cards(comparison, cards);
    const auto best = procurement::best_by(comparison, Objective::time);
    fastest = best ? &prediction.devices[*best] : nullptr;
  }
  if (fastest != nullptr && fastest->time_s)
    cards.push_back({"Fastest", device_label(fastest->device), time_with_interval(*ranked_time(*fastest))});
  if (const auto best = procurement::best_by(comparison, Objective::energy)) {
    cards.push_back({"Least energy", device_label(prediction.devices[*best].device),
                     card_figure(comparison.candidates[*best].energy_j->value, Dimension::joules) + " for a run"});
  }
  if (prediction.reference && prediction.reference_time_s) {
    const std::optional<double> clock_hz = profiled_clock_hz(*report.trace);
    cards.push_back({"Profiled", prediction.reference->name,
                     fmt::format("{}, measured{}",
                                 card_figure(prediction.reference_wall_s.value_or(*prediction.reference_time_s),
                                             Dimension::seconds),
                                 clock_hz ? fmt::format(" at {:.0f} MHz", *clock_hz / 1e6) : "")});
  }
  return cards;
}

/// The specs of the GPUs that qualify and that no other beats in both time and `objective`, by rising time.
std::vector<std::string> front_against_time(const Report& report, Objective objective) {
  std::vector<std::size_t> indices;
  std::vector<procurement::ParetoPoint> points;
  for (const std::size_t i : report.comparison.ranking) {
    const Candidate& candidate = report.comparison.candidates[i];
    const std::optional<Range>& figure = procurement::figure_of(candidate, objective);
    if (!candidate.excluded.empty() || !figure) continue;
    indices.push_back(i);
    points.push_back({candidate.time_s->value, figure->value, 0});
  }
  std::vector<std::string> specs;
  for (const std::size_t i : procurement::pareto_front(points))
    specs.push_back(report.prediction.devices[indices[i]].device.spec);
  return specs;
}

}  // namespace

void write_report_summary(JsonWriter& json, const Report& report) {
  const Comparison& comparison = report.comparison;
  json.objects("cards", cards_of(report), [&](const Card& card) {
    json.field("title", card.title).field("value", card.value).field("detail", card.detail);
  });
  json.key("purchase");
  if (report.weighs_purchase) {
    write_page_table(json,
                     {procurement::assumptions_sentence(comparison), procurement::candidates_table(comparison, true)});
  } else {
    json.null();
  }
  const procurement::CostScale scale = procurement::cost_scale_of(comparison);
  const std::string currency = comparison.currency.empty() ? "" : fmt::format(" in {}", comparison.currency);
  json.key("cost_scale").begin_object().field("runs", scale.runs);
  json.field("title", fmt::format("Cost of {}{}", scale.words, currency)).end_object();
  json.key("fronts").begin_object();
  for (const Objective objective : {Objective::energy, Objective::cost})
    json.field(name_of(objective), front_against_time(report, objective));
  json.end_object();
}

}  // namespace portent
