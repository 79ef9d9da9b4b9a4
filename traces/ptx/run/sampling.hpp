#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "traces/kernel.hpp"

namespace portent::ptx {

/// The blocks to emulate, by linear index, x fastest.
struct Sample {
  /// How many blocks of the grid each stands for. Those that only serve as anchors or their neighbours have 0.
  std::map<std::int64_t, double> weights;
  /// Blocks that are compared with their predecessors, to see what data they share.
  std::vector<std::int64_t> anchors;
};

/// Warp instructions, thread instructions and sectors of one block.
using BlockSize = std::array<double, 3>;

std::vector<std::int64_t> indices_of(const Sample& sample);

/// The largest standard error of those figures' totals, as a share of them. `sizes` has every block of the sample.
double sampling_error(const Dim3& grid, const Sample& sample, const std::map<std::int64_t, BlockSize>& sizes);

std::int64_t block_count(const Dim3& grid);
/// The block before `index` along an axis; nothing for the first.
std::optional<std::int64_t> predecessor(const Dim3& grid, std::int64_t index, std::size_t axis);

/// About `wanted` blocks, or all if there are no more. Along each axis the first, the last and the interior blocks form
/// strata of their own, so every corner, edge and face of the grid is represented.
Sample sample_grid(const Dim3& grid, std::int64_t wanted);
/// The first `wanted` blocks, for kernels whose blocks wait for earlier ones.
Sample sample_leading_blocks(const Dim3& grid, std::int64_t wanted);

}  // namespace portent::ptx
