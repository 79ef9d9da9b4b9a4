#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <vector>

#include "sim/compare/ranking.hpp"
#include "sim/sweep/grid.hpp"

namespace portent::sweep {

/// One run of each trace on one variant.
struct SweepRow {
  std::int64_t variant = 0;
  double time_s = 0;
  double energy_j = 0;
  double cost = std::numeric_limits<double>::infinity();  ///< Infinite without a price.
  bool meets_constraints = true;

  double figure(procurement::Objective objective) const {
    return objective == procurement::Objective::time     ? time_s
           : objective == procurement::Objective::energy ? energy_j
                                                         : cost;
  }
};

/// What the user asks of a sweep.
struct SweepQuestion {
  bool all_rows = false;  ///< They are streamed, and no answer is kept.
  std::int64_t top = 10;
  procurement::Objective by = procurement::Objective::time;
  bool pareto = false;
  std::optional<double> max_slowdown;  ///< 0.05 for 5% over each device's time at its own settings.
  bool sensitivity = false;
  bool heat_maps = false;
  bool intervals = false;  ///< Streamed rows carry theirs, and the bottleneck. Shards do not hold this.
};

/// Heat maps show the first two axes, in no more than this many cells each.
inline constexpr std::int64_t heat_map_side = 60;
/// A cell covers so many values of the axis.
inline std::int64_t heat_map_step(const Axis& axis) { return (axis.count + heat_map_side - 1) / heat_map_side; }

/// Of the variants that a cell covers, the best in time, in energy and in cost.
using HeatCell = std::array<SweepRow, 3>;
inline constexpr std::array swept_objectives{procurement::Objective::time, procurement::Objective::energy,
                                             procurement::Objective::cost};

/// The order of every answer. A variant that meets the constraints comes before any that does not.
bool ranks_before(const SweepRow& a, const SweepRow& b, procurement::Objective objective);

/// Keeps the few rows that answer the question. Ties go to the lower variant, so the answers do not depend on the
/// order of the offers: threads and shards each keep their own and offer those rows again.
class Answers {
 public:
  /// The grid must outlive it. `bar` is the bar() of other rows of the sweep, if known: it only saves work.
  Answers(const Grid& grid, const SweepQuestion& question, double bar = no_bar)
      : grid_(&grid), question_(question), worst_of_top_(bar) {}

  static constexpr double no_bar = std::numeric_limits<double>::max();
  /// No row with a worse figure can reach the top.
  double bar() const { return worst_of_top_; }

  /// False for a row that cannot matter, whatever the constraints say of it.
  bool may_keep(const SweepRow& row) const { return keeps_more_than_top() || beats_top(row); }
  /// Each variant once.
  void offer(const SweepRow& row);

  /// Every row that some answer holds, once, by variant.
  std::vector<SweepRow> kept();
  /// The best first.
  const std::vector<SweepRow>& top();
  /// By rising time. Of variants with equal figures, the first stands for all.
  const std::vector<SweepRow>& front();
  /// By device.
  const std::map<std::size_t, SweepRow>& least_energy() const { return least_energy_; }
  /// By the first variant that the cell covers.
  const std::map<std::int64_t, HeatCell>& heat_cells() const { return heat_cells_; }

 private:
  bool keeps_more_than_top() const { return question_.pareto || question_.max_slowdown || question_.heat_maps; }
  bool beats_top(const SweepRow& row) const { return row.figure(question_.by) <= worst_of_top_; }
  void offer_heat_cell(const SweepRow& row);
  void trim_top();

  const Grid* grid_;
  SweepQuestion question_;
  std::vector<SweepRow> top_;
  double worst_of_top_;
  std::vector<SweepRow> front_;
  std::size_t settled_front_ = 0;
  std::map<std::size_t, SweepRow> least_energy_;
  std::map<std::int64_t, HeatCell> heat_cells_;
};

}  // namespace portent::sweep
