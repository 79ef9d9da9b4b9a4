#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "report/compare/comparison_view.hpp"
#include "report/sweep/sweep_view.hpp"

namespace portent::sweep {

/// A variant that answers a question, beside its device at its own settings.
struct SweepFinding {
  SweepRow row;
  std::string spec;
  std::optional<double> cost;
  std::optional<double> speedup;
  std::optional<double> energy_ratio;
};

struct FindingList {
  std::string_view key;  ///< In JSON and CSV: "top", "pareto", "least_energy".
  std::string title;
  std::vector<SweepFinding> findings;
};

/// A sweep's result, laid out for each format.
struct Findings {
  procurement::CostScale cost_scale;            ///< One for all lists and maps.
  std::vector<FindingList> lists;               ///< Those that were asked for; the top comes first.
  std::map<std::int64_t, HeatCell> heat_cells;  ///< As Answers has them.
};

Findings findings_of(const SweepOutline& outline, const SweepResult& result);

/// A page with the heat maps and a headline for people. `verdict` is the command's own first line.
SweepPage mapped_page(const SweepOutline& outline, const Findings& findings, const std::string& verdict);

/// One object, or for JSON Lines one for each finding.
std::string findings_json(const SweepOutline& outline, const SweepResult& result, const Findings& findings,
                          bool as_lines);

}  // namespace portent::sweep
