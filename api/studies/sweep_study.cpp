#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "api/studies.hpp"
#include "api/support/sweep_asked.hpp"
#include "base/error.hpp"
#include "report/sweep/sweep_view.hpp"

namespace portent::studies {
namespace {

constexpr float unknown_figure = std::numeric_limits<float>::quiet_NaN();

/// The same sweep, asked for all its rows. It refers to the traces of the first.
sweep::Sweep for_all_rows(const Swept& swept, bool intervals, double most_rows) {
  const sweep::SweepOutline& outline = swept.sweep->outline;
  const double rows = static_cast<double>(outline.grid.variants()) * static_cast<double>(outline.traces.size());
  if (rows > most_rows) {
    throw Error(fmt::format("the sweep has {:.0f} rows, and the limit in memory is {:.0f}", rows, most_rows),
                "use larger steps, or stream the rows to a file with `portent sweep -o FILE.csv`");
  }
  sweep::Sweep again = *swept.sweep;
  again.outline.question.all_rows = true;
  again.outline.question.intervals = intervals;
  return again;
}

void set_figure(std::vector<float>& figures, std::size_t at, std::optional<double> value) {
  if (!figures.empty() && value && std::isfinite(static_cast<float>(*value))) figures[at] = static_cast<float>(*value);
}

}  // namespace

Swept sweep(const Inputs& inputs, const SweepRequest& request, const Listener& listener) {
  const sweep::SweepRun run = sweep_run_of(request.threads, listener);
  Swept swept{.sweep = sweep_asked(inputs, request, question_of(request), listener), .threads = request.threads};
  swept.result = sweep::run_sweep(*swept.sweep, run);
  tell_failures(swept.sweep->outline, swept.result, listener);
  const std::vector<sweep::Axis>& axes = swept.sweep->outline.grid.axes;
  for (const std::string& asked : request.axes)
    swept.asked_axes.push_back(std::ranges::find(axes, sweep::parse_axis(asked).key, &sweep::Axis::key) - axes.begin());
  return swept;
}

SweepFigures figures_of(const Swept& swept, bool intervals, const Listener& listener) {
  const sweep::Sweep again = for_all_rows(swept, intervals, 1e8);
  const auto variants = static_cast<std::size_t>(again.outline.grid.variants());
  const auto column = [&](bool is_wanted) {
    return std::vector<float>(is_wanted ? variants * again.runs.size() : 0, unknown_figure);
  };
  SweepFigures figures{column(true), column(true), column(again.outline.has_prices), column(intervals),
                       column(intervals)};
  sweep::SweepRun run = sweep_run_of(swept.threads, listener);
  // Each row has a place of its own, so the threads need no lock and leave no text.
  run.render = [&](const std::vector<sweep::TraceRow>& rows) {
    for (const sweep::TraceRow& row : rows) {
      const std::size_t at = row.trace * variants + static_cast<std::size_t>(row.variant);
      set_figure(figures.time_s, at, row.time_s);
      set_figure(figures.energy_j, at, row.energy_j);
      set_figure(figures.cost_per_run, at, row.cost);
      set_figure(figures.time_low_s, at, row.time_low_s);
      set_figure(figures.time_high_s, at, row.time_high_s);
    }
    return std::string();
  };
  sweep::run_sweep(again, run);
  return figures;
}

std::string rows_csv(const Swept& swept, bool intervals, const Listener& listener) {
  const sweep::Sweep again = for_all_rows(swept, intervals, 1e7);
  std::string text = sweep::sweep_rows_header(again.outline, sweep::SweepFormat::csv);
  sweep::SweepRun run = sweep_run_of(swept.threads, listener);
  run.render = [&](const std::vector<sweep::TraceRow>& rows) {
    return sweep::render_sweep_rows(again.outline, rows, sweep::SweepFormat::csv);
  };
  run.write = [&](std::string_view rows) { text += rows; };
  sweep::run_sweep(again, run);
  return text;
}

}  // namespace portent::studies
