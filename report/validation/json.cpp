#include "report/validation/figures.hpp"
#include "report/validation/view.hpp"

namespace portent {
namespace {

void write_score_fields(JsonWriter& json, const Score& score) {
  json.field("predicted", score.predicted).field("failed", score.failed);
  for (const ScoreFigure& figure : score_figures) json.field(figure.key, score.*figure.member);
}

/// An array of objects; `write_fields` gives each one's fields.
template <class Items, class WriteFields>
void write_objects(JsonWriter& json, std::string_view name, const Items& items, const WriteFields& write_fields) {
  json.key(name).begin_array();
  for (const auto& item : items) {
    json.begin_object();
    write_fields(item);
    json.end_object();
  }
  json.end_array();
}

void write_trial_fields(JsonWriter& json, const Suite& suite, const TrialResult& result) {
  const Measurement& source = suite.measurements[result.trial.source];
  const std::optional<Range> time_s = predicted_range(result);
  json.field("case", source.case_id).field("group", source.group);
  json.field("reference", device_of_row(suite, result.trial.source).spec);
  json.field("target", device_of_row(suite, result.trial.target).spec);
  json.field("reference_s", result.source_s).field("measured_s", result.measured_s);
  write_range(json, "predicted", "s", time_s);
  json.field("error", time_s ? std::optional(result.error()) : std::nullopt);
  json.field("measured_w", result.measured_w).field("predicted_w", result.predicted_w);
  json.field("bound", time_s ? std::optional(name_of(result.bound)) : std::nullopt);
  json.field("failure", time_s ? std::nullopt : std::optional(result.failure));
}

void write_card_details(JsonWriter& json, const Scorecard& card) {
  write_objects(json, "by_pair", card.by_pair, [&](const PairScore& part) {
    write_score_fields(json.field("reference", part.reference).field("target", part.target), part.score);
  });
  write_objects(json, "by_bound", card.by_bound, [&](const BoundScore& part) {
    write_score_fields(json.field("bound", name_of(part.bound)), part.score);
  });
  write_objects(json, "chance_bands", card.chances, [&](const ChanceBand& band) {
    json.field("from", band.from).field("to", band.to).field("contests", band.contests);
    json.field("mean_chance", band.mean_chance).field("won", band.won);
  });
  write_objects(json, "worst", card.worst, [&](const WorstCase& worst) {
    write_trial_fields(json, *card.suite, worst.result);
    write_explanation(json, worst.explained);
  });
}

void write_card_fields(JsonWriter& json, const Scorecard& card, const ValidationView& view, const TextSink& sink) {
  json.field("suite", card.suite->name).field("model", card.model);
  if (!card.left_out.empty()) json.field("left_out", card.left_out);
  write_score_fields(json, card.score);
  write_objects(json, "failures", card.failures, [&](const FailedTrials& failed) {
    json.field("reason", failed.reason).field("count", failed.count);
    json.field("cases", failed.cases).field("targets", failed.targets);
  });
  if (!view.summary_only) write_card_details(json, card);
  if (view.every_trial) {
    write_objects(json, "predictions", card.results,
                  [&](const TrialResult& result) { write_trial_fields(json, *card.suite, result); });
  }
  sink(json.take());
}

}  // namespace

void write_validation_json(const Validation& validation, const ValidationView& view, const TextSink& sink) {
  JsonWriter json(4);
  write_objects(json.begin_object(), "suites", validation.suites, [&](const Suite& suite) {
    const SuiteContents contents = contents_of(suite);
    json.field("name", suite.name).field("cases", contents.cases.size()).field("programs", contents.programs.size());
    json.field("gpus", std::vector(contents.gpus.begin(), contents.gpus.end()));
    json.field("predictions", suite.trials.size()).field("notes", suite.notes);
  });
  if (validation.fitted) {
    write_objects(json, "constants", constant_specs(), [&](const ConstantSpec& spec) {
      json.field("name", spec.name).field("value", *validation.fitted.*spec.member).field("unit", spec.unit);
      json.field("low", spec.low).field("high", spec.high).field("built_in", builtin_constants().*spec.member);
      json.field("meaning", spec.meaning);
    });
  }
  write_objects(json, "scores", validation.cards,
                [&](const Scorecard& card) { write_card_fields(json, card, view, sink); });
  sink(json.field("notes", validation.notes).end_object().take());
}

}  // namespace portent
