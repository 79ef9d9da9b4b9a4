#include "report/validation/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/text.hpp"
#include "report/validation/figures.hpp"

namespace portent::validation {
namespace {

Cell tally_cell(std::size_t count) { return count_cell(static_cast<std::int64_t>(count)); }

Cell percent_cell(std::optional<double> share, bool is_signed = false) {
  Cell cell = share_cell(share, 1.0);
  if (share) cell.text = is_signed ? fmt::format("{:+.1f}%", 100 * *share) : fmt::format("{:.1f}%", 100 * *share);
  return cell;
}

Cell plain_number_cell(double value) { return {fmt::format("{:.4g}", value), value, true}; }

std::vector<Column> with_score_columns(std::vector<Column> columns) {
  columns.insert(columns.end(), {{"Predicted", "predicted"}, {"Failed", "failed"}});
  for (const ScoreFigure& figure : score_figures)
    columns.push_back({std::string(figure.title), std::string(figure.key)});
  return columns;
}

std::vector<Cell> with_score_cells(std::vector<Cell> row, const Score& score) {
  row.insert(row.end(), {tally_cell(score.predicted), tally_cell(score.failed)});
  for (const ScoreFigure& figure : score_figures) {
    const std::optional<double> value = score.*figure.member;
    row.push_back(figure.member == &Score::median_width ? ratio_cell(value)
                                                        : percent_cell(value, figure.member == &Score::bias));
  }
  return row;
}

/// For people, a count of failures that is 0 throughout says nothing either.
Table without_idle_columns(Table table) {
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const auto is_zero = [i](const std::vector<Cell>& row) { return row[i].number.value_or(0) == 0; };
    if (table.columns[i].key == "failed" && std::ranges::all_of(table.rows, is_zero)) table.columns[i].title.clear();
  }
  return without_blank_columns(std::move(table));
}

Cell left_out_cell(const Scorecard& card) {
  return label_cell(card.left_out == "gpus" ? "GPUs" : card.left_out, card.left_out);
}

Cell bound_label_cell(Resource bound) { return label_cell(label_of(bound), name_of(bound)); }

Table bounds_table(const Scorecard& card) {
  Table table{with_score_columns({{"Bound", "bound"}})};
  for (const BoundScore& part : card.by_bound)
    table.rows.push_back(with_score_cells({bound_label_cell(part.bound)}, part.score));
  return table;
}

Table pairs_table(const Scorecard& card) {
  Table table{with_score_columns({{"From", "reference"}, {"To", "target"}})};
  for (const PairScore& part : card.by_pair)
    table.rows.push_back(with_score_cells({text_cell(part.reference), text_cell(part.target)}, part.score));
  return table;
}

Table chances_table(const Scorecard& card) {
  Table table{{{"Stated chance", "chance_band"},
               {"Contests", "contests"},
               {"Mean chance", "mean_chance"},
               {"Was faster", "won"}}};
  for (const ChanceBand& band : card.chances) {
    table.rows.push_back({label_cell(fmt::format("{:.0f}% - {:.0f}%", 100 * band.from, 100 * band.to),
                                     fmt::format("{}-{}", band.from, band.to)),
                          tally_cell(band.contests), percent_cell(band.mean_chance), percent_cell(band.won)});
  }
  return table;
}

std::vector<Column> trial_columns() {
  return {{"", "suite"},
          {"", "model"},
          {"Case", "case"},
          {"", "group"},
          {"From", "reference"},
          {"To", "target"},
          {"", "reference_s"},
          {"Measured", "measured_s"},
          {"Predicted", "predicted_s"},
          {"", "predicted_low_s"},
          {"", "predicted_high_s"},
          {"Error", "error"},
          {"", "measured_w"},
          {"", "predicted_w"},
          {"Bound", "bound"},
          {"Failure", "failure"}};
}

std::string sources_of(const Suite& suite, const Trial& trial) {
  const std::string& first = device_of_row(suite, trial.source).spec;
  return trial.also ? first + " + " + device_of_row(suite, *trial.also).spec : first;
}

std::vector<Cell> trial_cells(const Scorecard& card, const TrialResult& result) {
  const Measurement& source = card.suite->measurements[result.trial.source];
  const std::optional<Range> time_s = predicted_range(result);
  const auto seconds = [](std::optional<double> value) { return quantity_cell(value, Dimension::seconds); };
  return {text_cell(card.suite->name),
          text_cell(card.model),
          label_cell(case_label(source.case_id), source.case_id),
          text_cell(source.group),
          text_cell(sources_of(*card.suite, result.trial)),
          text_cell(device_of_row(*card.suite, result.trial.target).spec),
          seconds(result.source_s),
          seconds(result.measured_s),
          seconds(value_of(time_s)),
          seconds(low_of(time_s)),
          seconds(high_of(time_s)),
          percent_cell(time_s ? std::optional(result.error()) : std::nullopt, true),
          quantity_cell(result.measured_w, Dimension::watts),
          quantity_cell(result.predicted_w, Dimension::watts),
          time_s ? bound_label_cell(result.bound) : text_cell(""),
          text_cell(result.failure)};
}

Table worst_table(const Scorecard& card) {
  Table table{trial_columns()};
  for (const WorstCase& worst : card.worst) table.rows.push_back(trial_cells(card, worst.result));
  return table;
}

/// Adds the rows of `part` to `all`, each cell under the column with its key.
void append_by_key(Table& all, const Scorecard& card, std::string_view by, const Table& part) {
  for (const std::vector<Cell>& cells : part.rows) {
    std::vector<Cell> row{text_cell(card.suite->name), text_cell(card.model), left_out_cell(card),
                          text_cell(std::string(by))};
    row.resize(all.columns.size());
    for (std::size_t i = 0; i < cells.size(); ++i)
      row.begin()[std::ranges::find(all.columns, part.columns[i].key, &Column::key) - all.columns.begin()] = cells[i];
    all.rows.push_back(std::move(row));
  }
}

std::string first_few(const std::vector<std::string>& names) {
  std::vector<std::string> labels(names.size());
  std::ranges::transform(names, labels.begin(), case_label);
  return join_first(std::move(labels), 3);
}

}  // namespace

std::string case_label(const std::string& case_id) {
  constexpr std::size_t longest = 48;
  return case_id.size() <= longest ? case_id : short_kernel_name(case_id, longest);
}

Table suites_table(const std::vector<Suite>& suites) {
  Table table{{{"Suite", ""}, {"Cases", ""}, {"Programs", ""}, {"GPUs", ""}, {"Predictions", ""}}};
  for (const Suite& suite : suites) {
    const SuiteContents contents = contents_of(suite);
    table.rows.push_back({text_cell(suite.name), tally_cell(contents.cases.size()),
                          tally_cell(contents.programs.size()), tally_cell(contents.gpus.size()),
                          tally_cell(suite.trials.size())});
  }
  return table;
}

Table summary_table(const std::vector<Scorecard>& cards) {
  Table table{with_score_columns({{"Suite", "suite"}, {"Model", "model"}, {"Left out", "left_out"}})};
  for (const Scorecard& card : cards) {
    table.rows.push_back(
        with_score_cells({text_cell(card.suite->name), text_cell(card.model), left_out_cell(card)}, card.score));
  }
  return without_idle_columns(std::move(table));
}

std::vector<TitledTable> detail_tables(const Scorecard& card) {
  const std::string name = card.left_out.empty()
                               ? fmt::format("{}, {}", card.suite->name, card.model)
                               : fmt::format("{}, {} left out", card.suite->name, left_out_cell(card).text);
  std::vector<TitledTable> tables;
  const auto add = [&](std::string_view title, Table table) {
    if (!table.rows.empty())
      tables.push_back({fmt::format("{}: {}", name, title), without_idle_columns(std::move(table))});
  };
  if (card.left_out.empty()) {
    add("by predicted bottleneck", bounds_table(card));
    add("by device pair", pairs_table(card));
  }
  add("how often the favoured of two targets was the faster", chances_table(card));
  add("worst cases", worst_table(card));
  return tables;
}

Table score_rows(const std::vector<Scorecard>& cards, bool summary_only) {
  Table all{with_score_columns(
      {{"", "suite"}, {"", "model"}, {"", "left_out"}, {"", "by"}, {"", "reference"}, {"", "target"}, {"", "bound"}})};
  std::ranges::move(chances_table({}).columns, std::back_inserter(all.columns));
  for (const Scorecard& card : cards)
    append_by_key(all, card, "suite", {with_score_columns({}), {with_score_cells({}, card.score)}});
  if (summary_only) return all;
  for (const Scorecard& card : cards) {
    append_by_key(all, card, "pair", pairs_table(card));
    append_by_key(all, card, "bound", bounds_table(card));
    append_by_key(all, card, "chance", chances_table(card));
  }
  return all;
}

Table trials_table(const Scorecard& card) {
  Table table{trial_columns()};
  table.rows.reserve(card.results.size());
  for (const TrialResult& result : card.results) table.rows.push_back(trial_cells(card, result));
  return without_idle_columns(std::move(table));
}

Table failures_table(const std::vector<Scorecard>& cards) {
  Table table{{{"Suite", ""}, {"Model", ""}, {"Left out", ""}, {"Count", ""}, {"Reason", ""}, {"Cases", ""}}};
  for (const Scorecard& card : cards) {
    for (const FailedTrials& failed : card.failures) {
      table.rows.push_back({text_cell(card.suite->name), text_cell(card.model), left_out_cell(card),
                            tally_cell(failed.count), text_cell(failed.reason), text_cell(first_few(failed.cases))});
    }
  }
  return without_idle_columns(std::move(table));
}

Table constants_table(const Constants& fitted) {
  Table table{{{"Constant", "name"},
               {"Value", "value"},
               {"Unit", "unit"},
               {"Low", "low"},
               {"High", "high"},
               {"Built in", "built_in"},
               {"", "meaning"}}};
  for (const ConstantSpec& spec : constant_specs) {
    if (!spec.is_fitted()) continue;
    table.rows.push_back({text_cell(std::string(spec.name)), plain_number_cell(fitted.*spec.member),
                          text_cell(std::string(spec.unit)), plain_number_cell(spec.low), plain_number_cell(spec.high),
                          plain_number_cell(builtin_constants().*spec.member), text_cell(std::string(spec.meaning))});
  }
  return table;
}

}  // namespace portent::validation
