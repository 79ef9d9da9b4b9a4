#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "devices/spec.hpp"
#include "report/html/page.hpp"
#include "report/sweep/findings.hpp"

namespace portent::sweep {
namespace {

using procurement::Objective;

constexpr std::size_t most_maps = 12;

/// The first position of each cell along an axis, by rising value.
std::vector<std::int64_t> cell_starts(const Grid& grid, std::size_t device, std::size_t axis) {
  if (axis >= grid.axes.size()) return {0};
  std::vector<std::int64_t> positions;
  for (std::int64_t at = 0; at < grid.axes[axis].count; at += heat_map_step(grid.axes[axis])) positions.push_back(at);
  std::ranges::stable_sort(positions, {}, [&](std::int64_t at) { return grid.value_at(device, axis, at); });
  return positions;
}

HeatAxis heat_axis_of(const Grid& grid, std::size_t device, std::size_t axis) {
  if (axis >= grid.axes.size()) return {};
  HeatAxis shown{grid.axes[axis].key};
  for (const std::int64_t at : cell_starts(grid, device, axis)) shown.values.push_back(grid.value_at(device, axis, at));
  return shown;
}

Cell objective_cell(const SweepOutline& outline, const Findings& findings, const SweepRow& row, Objective objective) {
  if (objective == Objective::cost) return procurement::run_cost_cell(row.cost, findings.cost_scale, outline.currency);
  return quantity_cell(row.figure(objective), objective == Objective::time ? Dimension::seconds : Dimension::joules);
}

HeatLayer heat_layer_of(const SweepOutline& outline, const Findings& findings, std::size_t device,
                        Objective objective) {
  const Grid& grid = outline.grid;
  const std::int64_t first = static_cast<std::int64_t>(device) * grid.variants_per_device;
  const std::vector<std::int64_t> columns = cell_starts(grid, device, 0);
  HeatLayer layer;
  const SweepRow* best = nullptr;
  for (const std::int64_t y : cell_starts(grid, device, 1)) {
    for (const std::int64_t x : columns) {
      HeatSpot& spot = layer.spots.emplace_back();
      const auto cell = findings.heat_cells.find(first + x * grid.stride(0) + y * grid.stride(1));
      if (cell == findings.heat_cells.end()) continue;
      const SweepRow& row = cell->second.at(static_cast<std::size_t>(objective));
      spot = {objective_cell(outline, findings, row, objective), grid.values_of(row.variant), !row.meets_constraints};
      if (spot.is_ruled_out || !spot.figure.number || (best != nullptr && ranks_before(*best, row, objective)))
        continue;
      best = &row;
      layer.best = layer.spots.size() - 1;
    }
  }
  return layer;
}

/// Those with a cell, in the order of their best variants.
std::vector<std::size_t> devices_by_rank(const SweepOutline& outline, const Findings& findings) {
  const Objective objective = outline.question.by;
  std::map<std::size_t, SweepRow> best;
  std::vector<std::size_t> devices;
  for (const auto& [first, cell] : findings.heat_cells) {
    const SweepRow& row = cell.at(static_cast<std::size_t>(objective));
    const auto [held, is_new] = best.try_emplace(outline.grid.device_of(first), row);
    if (is_new) devices.push_back(held->first);
    if (ranks_before(row, held->second, objective)) held->second = row;
  }
  std::ranges::sort(devices,
                    [&](std::size_t a, std::size_t b) { return ranks_before(best.at(a), best.at(b), objective); });
  return devices;
}

/// Without the overrides that the axes replace.
std::string swept_name(const SweepOutline& outline, std::size_t device) {
  std::string stem = outline.grid.devices[device].stem;
  if (stem.ends_with(':') || stem.ends_with(',')) stem.pop_back();
  if (device >= outline.device_names.size()) return stem;
  const auto overrides = split_spec(stem).overrides;
  return overrides ? fmt::format("{} ({})", outline.device_names[device], *overrides) : outline.device_names[device];
}

std::string setting_words(std::string_view key, double value) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 8> phrases{{
      {"core_mhz", "a core clock of {} MHz"},
      {"mem_mhz", "a memory clock of {} MHz"},
      {"bandwidth_gbs", "{} GB/s of bandwidth"},
      {"sms", "{} SMs"},
      {"l2_mib", "{} MiB of L2"},
      {"l3_mib", "{} MiB of L3"},
      {"memory_gib", "{} GiB of memory"},
      {"power_limit_w", "a limit of {} W"},
  }};
  const std::string number = fmt::format("{:.6g}", value);
  for (const auto& [known, phrase] : phrases) {
    if (known == key) return fmt::format(fmt::runtime(phrase), number);
  }
  return fmt::format("{} at {}", key, number);
}

std::string headline_for_people(const SweepOutline& outline, const Findings& findings) {
  const std::vector<SweepFinding>& top = findings.lists.front().findings;
  if (top.empty()) return "No variant meets the constraints";
  const SweepRow& best = top.front().row;
  const std::vector<double> values = outline.grid.values_of(best.variant);
  std::string settings;
  for (std::size_t axis = 0; axis < values.size(); ++axis) {
    const char* joint = axis == 0 ? " with " : axis + 1 == values.size() ? " and " : ", ";
    settings += joint + setting_words(outline.grid.axes[axis].key, values[axis]);
  }
  const Objective objective = outline.question.by;
  return fmt::format("The {}{} has the least {}: {}{}", swept_name(outline, outline.grid.device_of(best.variant)),
                     settings, name_of(objective), unbroken_text(objective_cell(outline, findings, best, objective)),
                     objective == Objective::cost ? fmt::format(" for {}", findings.cost_scale.words) : "");
}

std::string cell_note_of(const Grid& grid) {
  std::vector<std::string> covered;
  for (std::size_t i = 0; i < grid.axes.size(); ++i) {
    const Axis& axis = grid.axes[i];
    const std::int64_t values = i < 2 ? heat_map_step(axis) : axis.count;
    if (values > 1) covered.push_back(fmt::format("{} values of {}", values, axis.key));
  }
  return covered.empty() ? "" : fmt::format("Each cell covers {}, and shows the best of them.", join(covered, " and "));
}

}  // namespace

SweepPage mapped_page(const SweepOutline& outline, const Findings& findings, const std::string& verdict) {
  const Grid& grid = outline.grid;
  SweepPage page{.headline = headline_for_people(outline, findings),
                 .lead = verdict + " Every figure is a prediction.",
                 .figures = {"Time", "Energy"},
                 .ranked_figure = static_cast<std::size_t>(outline.question.by),
                 .cell_note = cell_note_of(grid)};
  if (outline.has_prices) page.figures.push_back(fmt::format("Cost per {}", findings.cost_scale.unit));
  for (const Axis& axis : grid.axes) page.keys.push_back(axis.key);
  std::vector<std::size_t> devices = devices_by_rank(outline, findings);
  if (devices.size() > most_maps) {
    page.notes.push_back(fmt::format("The maps show the best {} devices; the tables cover all.", most_maps));
    devices.resize(most_maps);
  }
  for (const std::size_t device : devices) {
    HeatMap& map = page.maps.emplace_back(
        HeatMap{swept_name(outline, device), heat_axis_of(grid, device, 0), heat_axis_of(grid, device, 1)});
    for (std::size_t i = 0; i < page.figures.size(); ++i)
      map.layers.push_back(heat_layer_of(outline, findings, device, swept_objectives.at(i)));
  }
  return page;
}

}  // namespace portent::sweep
