#include "report/sweep/sweep_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>

#include "base/text.hpp"
#include "report/compare/comparison_view.hpp"
#include "report/sweep/findings.hpp"

namespace portent::sweep {
namespace {

Cell percent_change_cell(double percent) {
  return {.text = std::abs(percent) < 0.005 ? "0.00%" : fmt::format("{:+.2f}%", percent),
          .number = percent,
          .is_numeric = true};
}

std::vector<Column> finding_columns(const SweepOutline& outline, const procurement::CostScale& scale) {
  std::vector<Column> columns{{"", "answer"}, {"Device", "device"}, {"", "gpu"}};
  for (const Axis& axis : outline.grid.axes) columns.push_back({"", axis.key});
  columns.insert(columns.end(), {{"Time", "time_s"}, {"Energy", "energy_j"}});
  if (outline.has_prices) columns.push_back({fmt::format("Cost per {}", scale.unit), "cost_per_run"});
  const bool varies = !outline.grid.axes.empty();
  columns.insert(columns.end(),
                 {{varies ? "Speed-up" : "", "speedup"}, {varies ? "Energy ratio" : "", "energy_ratio"}});
  return columns;
}

void add_finding_rows(Table& table, const SweepOutline& outline, const FindingList& list,
                      const procurement::CostScale& scale) {
  const Grid& grid = outline.grid;
  for (const SweepFinding& finding : list.findings) {
    std::vector<Cell> cells{text_cell(std::string(list.key)), text_cell(finding.spec),
                            text_cell(grid.devices[grid.device_of(finding.row.variant)].spec)};
    for (const double value : grid.values_of(finding.row.variant))
      cells.push_back(quantity_cell(value, Dimension::count));
    cells.insert(cells.end(), {quantity_cell(finding.row.time_s, Dimension::seconds),
                               quantity_cell(finding.row.energy_j, Dimension::joules)});
    if (outline.has_prices) cells.push_back(procurement::run_cost_cell(finding.cost, scale, outline.currency));
    cells.insert(cells.end(), {ratio_cell(finding.speedup), ratio_cell(finding.energy_ratio)});
    table.rows.push_back(std::move(cells));
  }
}

Table sensitivity_table(const Grid& grid, const SweepResult& result) {
  Table table{
      {{"Device", "device"}, {"Setting", "key"}, {"Time", "time_change_percent"}, {"Energy", "energy_change_percent"}}};
  for (const DeviceBaseline& baseline : result.baselines) {
    for (const Sensitivity& of : baseline.sensitivities) {
      table.rows.push_back({text_cell(grid.devices[baseline.device].spec), text_cell(of.key),
                            percent_change_cell(of.time), percent_change_cell(of.energy)});
    }
  }
  return table;
}

std::vector<TitledTable> answer_tables(const SweepOutline& outline, const SweepResult& result,
                                       const Findings& findings) {
  std::vector<TitledTable> tables;
  for (const FindingList& list : findings.lists) {
    if (list.findings.empty()) continue;
    add_finding_rows(
        tables.emplace_back(TitledTable{list.title, {finding_columns(outline, findings.cost_scale)}}).table, outline,
        list, findings.cost_scale);
  }
  if (outline.question.sensitivity)
    tables.push_back({"What 1% more of a setting changes", sensitivity_table(outline.grid, result)});
  return tables;
}

/// CSV holds one table: the sensitivities if they were asked for, and else every list of variants.
std::string answers_csv(const SweepOutline& outline, const SweepResult& result, const Findings& findings) {
  if (outline.question.sensitivity) return render_csv(sensitivity_table(outline.grid, result));
  Table table{finding_columns(outline, findings.cost_scale)};
  for (const FindingList& list : findings.lists) add_finding_rows(table, outline, list, findings.cost_scale);
  return render_csv(table);
}

std::string sweep_headline(const SweepOutline& outline, const SweepResult& result, const Findings& findings) {
  const std::string work = fmt::format("{} on {}", counted(outline.kernels, "kernel", "kernels"),
                                       counted(result.evaluated, "device variant", "device variants"));
  const std::vector<SweepFinding>& top = findings.lists.front().findings;
  if (top.empty()) return fmt::format("{}: none meets the constraints.", work);
  return fmt::format("{}: {} has the least {}.", work, top.front().spec, name_of(outline.question.by));
}

std::string answers_page(const SweepOutline& outline, const SweepResult& result, const Findings& findings,
                         const PageOrigin& origin) {
  SweepPage page = mapped_page(outline, findings, sweep_headline(outline, result, findings));
  page.tables = answer_tables(outline, result, findings);
  std::ranges::move(failure_lines(outline, result), std::back_inserter(page.notes));
  return sweep_page(page, origin);
}

}  // namespace

std::string render_sweep_answers(const SweepOutline& outline, const SweepResult& result, SweepFormat format,
                                 const TextStyle& style, const PageOrigin& origin) {
  const Findings findings = findings_of(outline, result);
  if (format == SweepFormat::csv) return answers_csv(outline, result, findings);
  if (format == SweepFormat::html) return answers_page(outline, result, findings, origin);
  if (format != SweepFormat::table) return findings_json(outline, result, findings, format == SweepFormat::jsonl);
  std::string text = printable(sweep_headline(outline, result, findings)) + "\n";
  for (const auto& [title, table] : answer_tables(outline, result, findings)) {
    text += fmt::format("\n{}\n{}", heading(title, style), render_table(table, style));
  }
  return text;
}

std::vector<std::string> failure_lines(const SweepOutline& outline, const SweepResult& result) {
  std::vector<std::string> lines;
  lines.reserve(result.failures.size() + 1);
  for (const FailedVariant& failure : result.failures) {
    lines.push_back(fmt::format("{}: {}", outline.grid.spec_of(failure.variant), failure.reason));
  }
  if (result.failed > std::ssize(result.failures)) {
    lines.push_back(fmt::format("{} in all could not be evaluated", counted(result.failed, "variant", "variants")));
  }
  return lines;
}

}  // namespace portent::sweep
