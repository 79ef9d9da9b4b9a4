#include "sim/sweep/answers.hpp"

#include <algorithm>
#include <tuple>

namespace portent::sweep {
namespace {

/// Candidates pile up to this many beyond twice those kept, so that trimming costs little for each.
constexpr std::size_t untrimmed_rows = 64;

auto rank_by(procurement::Objective objective) {
  return [objective](const SweepRow& row) {
    return std::tuple(!row.meets_constraints, row.figure(objective), row.time_s, row.energy_j, row.variant);
  };
}

procurement::ParetoPoint pareto_point_of(const SweepRow& row) { return {row.time_s, row.energy_j, row.cost}; }

void keep_better_row(SweepRow& held, const SweepRow& row, procurement::Objective objective) {
  if (ranks_before(row, held, objective)) held = row;
}

}  // namespace

bool ranks_before(const SweepRow& a, const SweepRow& b, procurement::Objective objective) {
  return rank_by(objective)(a) < rank_by(objective)(b);
}

void Answers::offer(const SweepRow& row) {
  if (question_.heat_maps) offer_heat_cell(row);
  if (!row.meets_constraints) return;
  if (beats_top(row)) {
    top_.push_back(row);
    if (top_.size() >= 2 * static_cast<std::size_t>(question_.top) + untrimmed_rows) trim_top();
  }
  if (question_.pareto &&
      (front_.empty() || !procurement::dominates(pareto_point_of(front_.back()), pareto_point_of(row)))) {
    front_.push_back(row);
    if (front_.size() >= 2 * settled_front_ + untrimmed_rows) front();
  }
  if (!question_.max_slowdown) return;
  keep_better_row(least_energy_.try_emplace(grid_->device_of(row.variant), row).first->second, row,
                  procurement::Objective::energy);
}

void Answers::offer_heat_cell(const SweepRow& row) {
  const std::size_t shown = std::min<std::size_t>(grid_->axes.size(), 2);
  if (shown == 0) return;
  std::int64_t first = row.variant - row.variant % grid_->stride(shown - 1);
  for (std::size_t axis = 0; axis < shown; ++axis)
    first -= grid_->position(row.variant, axis) % heat_map_step(grid_->axes[axis]) * grid_->stride(axis);
  HeatCell& cell = heat_cells_.try_emplace(first, HeatCell{row, row, row}).first->second;
  for (std::size_t i = 0; i < cell.size(); ++i) keep_better_row(cell.at(i), row, swept_objectives.at(i));
}

void Answers::trim_top() {
  if (std::ssize(top_) <= question_.top) return;
  std::ranges::nth_element(top_, top_.begin() + question_.top - 1, {}, rank_by(question_.by));
  top_.resize(question_.top);
  worst_of_top_ = top_.back().figure(question_.by);
}

const std::vector<SweepRow>& Answers::top() {
  trim_top();
  std::ranges::sort(top_, {}, rank_by(question_.by));
  return top_;
}

const std::vector<SweepRow>& Answers::front() {
  std::ranges::sort(front_, {}, [](const SweepRow& row) { return std::pair(pareto_point_of(row), row.variant); });
  front_.erase(std::ranges::unique(front_, {}, pareto_point_of).begin(), front_.end());
  std::vector<procurement::ParetoPoint> points(front_.size());
  std::ranges::transform(front_, points.begin(), pareto_point_of);
  std::vector<std::size_t> undominated = procurement::pareto_front(points);
  std::ranges::sort(undominated);
  settled_front_ = 0;
  for (const std::size_t i : undominated) front_[settled_front_++] = front_[i];
  front_.resize(settled_front_);
  return front_;
}

std::vector<SweepRow> Answers::kept() {
  std::vector<SweepRow> rows = top();
  const std::vector<SweepRow>& undominated = front();
  rows.insert(rows.end(), undominated.begin(), undominated.end());
  for (const auto& entry : least_energy_) rows.push_back(entry.second);
  for (const auto& entry : heat_cells_) rows.insert(rows.end(), entry.second.begin(), entry.second.end());
  std::ranges::sort(rows, {}, &SweepRow::variant);
  rows.erase(std::ranges::unique(rows, {}, &SweepRow::variant).begin(), rows.end());
  return rows;
}

}  // namespace portent::sweep
