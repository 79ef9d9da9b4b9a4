#include "traces/ptx/run/sampling.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "traces/ptx/run/machine.hpp"
#include "traces/ptx/run/memory.hpp"

namespace portent::ptx {
namespace {

/// The least share of the sample that a stratum gets, and the blocks in it for each anchor.
constexpr std::int64_t strata_per_sample = 32;
constexpr std::int64_t blocks_per_anchor = 16;

/// A box of blocks.
struct Stratum {
  Dim3 first;
  Dim3 shape;
};

std::int64_t stride_of(const Dim3& grid, std::size_t axis) {
  return axis == 0 ? 1 : axis == 1 ? grid[0] : grid[0] * grid[1];
}

std::vector<Stratum> strata_of(const Dim3& grid) {
  std::vector<Stratum> strata{{{0, 0, 0}, grid}};
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    const std::int64_t last = grid[axis] - 1;
    for (const Stratum& whole : std::exchange(strata, {})) {
      for (const auto& [first, length] :
           {std::pair<std::int64_t, std::int64_t>{0, 1}, {1, last - 1}, {last, std::min<std::int64_t>(last, 1)}}) {
        if (length <= 0) continue;
        Stratum& part = strata.emplace_back(whole);
        part.first[axis] = first;
        part.shape[axis] = length;
      }
    }
  }
  return strata;
}

/// One block from each of `count` equal runs, at a seeded random place: a fixed step could fall in with a period of the
/// kernel's. A single pick is the centre. Each comes with the length of its run.
std::map<std::int64_t, double> pick_blocks(const Dim3& grid, const Stratum& stratum, std::int64_t count) {
  const std::int64_t size = block_count(stratum.shape);
  count = std::clamp<std::int64_t>(count, 1, size);
  std::map<std::int64_t, double> picks;
  for (std::int64_t i = 0; i < count; ++i) {
    const std::int64_t start = i * (size / count) + i * (size % count) / count;
    const std::int64_t length = (i + 1) * (size / count) + (i + 1) * (size % count) / count - start;
    const Dim3 position = position_in(stratum.shape, start + static_cast<std::int64_t>(scramble(start) % length));
    std::int64_t index = 0;
    for (std::size_t axis = 0; axis < grid.size(); ++axis) {
      index += (stratum.first[axis] + (count == 1 ? stratum.shape[axis] / 2 : position[axis])) * stride_of(grid, axis);
    }
    picks[index] = static_cast<double>(length);
  }
  return picks;
}

void add_anchor(const Dim3& grid, std::int64_t index, Sample& sample) {
  sample.anchors.push_back(index);
  sample.weights.try_emplace(index, 0);
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    if (const std::optional<std::int64_t> before = predecessor(grid, index, axis))
      sample.weights.try_emplace(*before, 0);
  }
}

/// By stratum, the weight and one figure of each pick, in the grid's order.
using Picks = std::map<Dim3, std::vector<std::pair<double, double>>>;

/// Each pick stands for a run of its own, so neighbours' differences show the spread within a run (Wolter's estimator).
/// A stratum with one pick borrows the spread of the whole sample.
double variance_of_total(const Picks& strata) {
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (const auto& [kind, picks] : strata) {
    for (const auto& [weight, value] : picks) {
      count += 1;
      sum += value;
      squares += value * value;
    }
  }
  const double overall = std::max(squares - sum * sum / count, 0.0) / std::max(count - 1, 1.0);
  double variance = 0;
  for (const auto& [kind, picks] : strata) {
    const auto steps = static_cast<double>(picks.size() - 1);
    double within = steps == 0 ? overall : 0;
    for (std::size_t i = 1; i < picks.size(); ++i)
      within += std::pow(picks[i].second - picks[i - 1].second, 2) / 2 / steps;
    // Few picks give a poor idea of the spread: this is about the widening of Student's t.
    for (const auto& [weight, value] : picks)
      variance += weight * (weight - 1) * within * (1 + 8 / std::max(steps, 1.0));
  }
  return variance;
}

}  // namespace

std::vector<std::int64_t> indices_of(const Sample& sample) {
  std::vector<std::int64_t> indices;
  indices.reserve(sample.weights.size());
  for (const auto& [index, weight] : sample.weights) indices.push_back(index);
  return indices;
}

double sampling_error(const Dim3& grid, const Sample& sample, const std::map<std::int64_t, BlockSize>& sizes) {
  double error = 0;
  for (std::size_t figure = 0; figure < BlockSize().size(); ++figure) {
    Picks strata;
    double total = 0;
    for (const auto& [index, weight] : sample.weights) {
      Dim3 kind = position_in(grid, index);
      for (std::size_t axis = 0; axis < grid.size(); ++axis)
        kind[axis] = kind[axis] == 0 ? 0 : kind[axis] + 1 < grid[axis] ? 1 : 2;
      if (weight > 0) strata[kind].emplace_back(weight, sizes.at(index)[figure]);
      total += weight * sizes.at(index)[figure];
    }
    if (total > 0) error = std::max(error, std::sqrt(variance_of_total(strata)) / total);
  }
  return error;
}

std::int64_t block_count(const Dim3& grid) { return grid[0] * grid[1] * grid[2]; }

std::optional<std::int64_t> predecessor(const Dim3& grid, std::int64_t index, std::size_t axis) {
  if (position_in(grid, index)[axis] == 0) return std::nullopt;
  return index - stride_of(grid, axis);
}

Sample sample_grid(const Dim3& grid, std::int64_t wanted) {
  Sample sample;
  for (const Stratum& stratum : strata_of(grid)) {
    const double share = std::ceil(static_cast<double>(wanted) * volume(stratum.shape) / volume(grid));
    sample.weights.merge(
        pick_blocks(grid, stratum, std::max(static_cast<std::int64_t>(share), wanted / strata_per_sample)));
  }
  Stratum inner{};
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    inner.first[axis] = grid[axis] > 1 ? 1 : 0;
    inner.shape[axis] = std::max<std::int64_t>(grid[axis] - 2, 1);
  }
  for (const auto& [index, weight] : pick_blocks(grid, inner, wanted / blocks_per_anchor))
    add_anchor(grid, index, sample);
  return sample;
}

Sample sample_leading_blocks(const Dim3& grid, std::int64_t wanted) {
  const std::int64_t count = std::min(std::max<std::int64_t>(wanted, 2), block_count(grid));
  Sample sample{{{0, 1.0}}};
  for (std::int64_t index = 1; index < count; ++index)
    sample.weights[index] = (volume(grid) - 1) / static_cast<double>(count - 1);
  add_anchor(grid, count - 1, sample);
  return sample;
}

}  // namespace portent::ptx
