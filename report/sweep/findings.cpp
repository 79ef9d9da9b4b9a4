#include "report/sweep/findings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace portent::sweep {
namespace {

SweepFinding finding_of(const SweepRow& row, const Grid& grid, const std::vector<DeviceBaseline>& baselines) {
  SweepFinding finding{.row = row, .spec = grid.spec_of(row.variant)};
  if (std::isfinite(row.cost)) finding.cost = row.cost;
  const auto baseline =
      std::ranges::find(baselines, static_cast<std::int64_t>(grid.device_of(row.variant)), &DeviceBaseline::device);
  if (baseline == baselines.end()) return finding;
  finding.speedup = baseline->time_s / row.time_s;
  finding.energy_ratio = row.energy_j / baseline->energy_j;
  return finding;
}

}  // namespace

Findings findings_of(const SweepOutline& outline, const SweepResult& result) {
  const SweepQuestion& question = outline.question;
  Answers answers(outline.grid, question);
  for (const SweepRow& row : result.rows) answers.offer(row);

  Findings findings;
  const auto add_list = [&](std::string_view key, std::string title, const std::vector<SweepRow>& rows) {
    FindingList& list = findings.lists.emplace_back(FindingList{key, std::move(title)});
    for (const SweepRow& row : rows) list.findings.push_back(finding_of(row, outline.grid, result.baselines));
  };
  add_list("top", fmt::format("Top {} by {}", answers.top().size(), name_of(question.by)), answers.top());
  if (question.pareto) {
    add_list("pareto", outline.has_prices ? "Pareto front of time, energy and cost" : "Pareto front of time and energy",
             answers.front());
  }
  if (question.max_slowdown) {
    std::vector<SweepRow> rows;
    for (const auto& entry : answers.least_energy()) rows.push_back(entry.second);
    add_list("least_energy",
             fmt::format("Least energy within {:g}% of each GPU's own time", 100 * *question.max_slowdown), rows);
  }
  double least_cost = HUGE_VAL;
  for (const FindingList& list : findings.lists) {
    for (const SweepFinding& finding : list.findings) least_cost = std::min(least_cost, finding.row.cost);
  }
  findings.cost_scale = procurement::cost_scale_for(least_cost);
  findings.heat_cells = answers.heat_cells();
  return findings;
}

}  // namespace portent::sweep
