#include "traces/ptx/analyse/grid_reuse.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>
#include <utility>

#include "traces/ptx/analyse/transactions.hpp"

namespace portent::ptx {
namespace {

using SectorList = std::vector<std::uint64_t>;
using SampledBlocks = std::map<std::int64_t, BlockReuse>;

const SectorList& sectors_in(const SampledBlocks& blocks, std::optional<std::int64_t> index, const Buffer* buffer) {
  static const SectorList none;
  if (!index) return none;
  const auto& buffers = blocks.at(*index).buffers;
  const auto use = buffers.find(buffer);
  return use != buffers.end() ? use->second.sectors : none;
}

double count_common(const SectorList& own, const SectorList& other, std::uint64_t shift) {
  return static_cast<double>(std::ranges::count_if(
      own, [&](std::uint64_t sector) { return std::ranges::binary_search(other, sector - shift); }));
}

/// For each sector of a block, how many steps back along an axis lies the nearest block that touches it too; 0 for
/// none. Where the block touches what its predecessor does but shifted, the blocks before are taken to do the same.
std::vector<double> steps_back(const SectorList& own, const SectorList& before) {
  constexpr double least_match = 0.9;
  std::vector<double> steps(own.size());
  if (before.empty()) return steps;
  const std::uint64_t shift = own.back() - before.back();
  const bool is_shifted =
      own.back() > before.back() && count_common(own, before, shift) >= least_match * static_cast<double>(own.size());
  std::unordered_map<std::uint64_t, std::uint64_t> next_of_residue;
  for (std::size_t i = own.size(); i-- > 0;) {
    if (is_shifted) {
      const std::uint64_t next = std::exchange(next_of_residue[own[i] % shift], own[i]);
      if (next != 0) steps[i] = static_cast<double>(next - own[i]) / static_cast<double>(shift);
    }
    if (std::ranges::binary_search(before, own[i])) steps[i] = 1;
  }
  return steps;
}

/// Blocks start in the order x, y, z, so the nearest earlier block along x counts first. A block k steps back exists
/// for all but k of the positions along an axis.
void compare_anchors(const Dim3& grid, const Sample& sample, const SampledBlocks& blocks, const Buffer* buffer,
                     BufferReuse& reuse) {
  double sectors = 0;
  for (const std::int64_t anchor : sample.anchors)
    sectors += static_cast<double>(sectors_in(blocks, anchor, buffer).size());
  for (const std::int64_t anchor : sample.anchors) {
    const SectorList& own = sectors_in(blocks, anchor, buffer);
    if (own.empty()) continue;
    if (anchor != 0) reuse.common_share += count_common(own, sectors_in(blocks, 0, buffer), 0) / sectors;
    std::vector<double> unexplained(own.size(), 1 / sectors);
    double stride = 1;
    for (std::size_t axis = 0; axis < grid.size(); ++axis) {
      const auto length = static_cast<double>(grid[axis]);
      const std::vector<double> steps = steps_back(own, sectors_in(blocks, predecessor(grid, anchor, axis), buffer));
      for (std::size_t i = 0; i < own.size(); ++i) {
        if (steps[i] == 0 || steps[i] >= length) continue;
        const double share = unexplained[i] * (1 - steps[i] / length);
        reuse.shares_by_gap[steps[i] * stride] += share;
        reuse.cold_share -= share;
        unexplained[i] -= share;
      }
      stride *= length;
    }
  }
}

/// The sectors from the lowest to the highest that any sampled block touches, and how densely a block fills its part.
struct Extent {
  std::uint64_t lowest = std::numeric_limits<std::uint64_t>::max();
  std::uint64_t highest = 0;
  double spanned = 0;
};

/// The anchors see only their neighbours. The extent bounds the footprint from both sides: sectors beyond it must be
/// repeats, taken to come at random; and blocks that each fill their part of it densely leave no holes between them.
void fit_to_extent(const Extent& extent, double blocks, BufferReuse& reuse) {
  constexpr int quantiles = 8;
  const double most = static_cast<double>(extent.highest - extent.lowest + 1) / reuse.distinct;
  const double least = std::min({most * reuse.distinct / extent.spanned, most, 1.0});
  const double cold = std::clamp(reuse.cold_share, least, most);
  if (cold > reuse.cold_share) {
    for (auto& [gap, share] : reuse.shares_by_gap) share *= (1 - cold) / std::max(1 - reuse.cold_share, 1e-12);
  }
  for (int i = 0; i < quantiles && cold < reuse.cold_share; ++i) {
    const double gap = -std::log((i + 0.5) / quantiles) * most * blocks;
    reuse.shares_by_gap[std::clamp(gap, 1.0, blocks)] += (reuse.cold_share - cold) / quantiles;
  }
  reuse.cold_share = cold;
}

/// A place that several sampled blocks update is taken to be common to all that they stand for.
double longest_atomic_chain(const Sample& sample, const SampledBlocks& blocks) {
  struct Turns {
    int blocks = 0;
    double own = 0;
    double weighted = 0;
  };
  std::map<std::uint64_t, Turns> sectors;
  for (const auto& [index, weight] : sample.weights) {
    for (const auto& [sector, turns] : blocks.at(index).atomic_turns) {
      Turns& sum = sectors[sector];
      sum = {sum.blocks + 1, turns, sum.weighted + weight * turns};
    }
  }
  double longest = 0;
  const int several = static_cast<int>(std::max<std::size_t>(2, sample.weights.size() / 16));
  for (const auto& [sector, turns] : sectors)
    longest = std::max(longest, turns.blocks >= several ? turns.weighted : turns.own);
  return longest;
}

}  // namespace

void scale_reuse(GridReuse& reuse, double factor) {
  for (BufferReuse& buffer : reuse.buffers) {
    for (double* sectors : {&buffer.distinct, &buffer.fetched, &buffer.written}) *sectors *= factor;
    // More accesses find no more sectors than the buffer has.
    const double cold = std::min(buffer.cold_share, buffer.sectors_in_buffer / std::max(buffer.distinct, 1.0));
    if (cold < buffer.cold_share) buffer.shares_by_gap[1] += buffer.cold_share - cold;
    buffer.cold_share = cold;
  }
  for (DistanceHistogram* histogram : {&reuse.repeated_loads, &reuse.repeated_stores}) {
    for (double& accesses : *histogram) accesses *= factor;
  }
  reuse.atomic_chain *= factor;
}

GridReuse reuse_across(const Dim3& grid, const Sample& sample, const SampledBlocks& blocks) {
  GridReuse reuse{.blocks = volume(grid), .atomic_chain = longest_atomic_chain(sample, blocks)};
  std::map<const Buffer*, std::pair<BufferReuse, Extent>> buffers;
  for (const auto& [index, weight] : sample.weights) {
    const BlockReuse& block = blocks.at(index);
    for (std::size_t i = 0; i < block.repeated_loads.size(); ++i) {
      reuse.repeated_loads[i] += weight * block.repeated_loads[i];
      reuse.repeated_stores[i] += weight * block.repeated_stores[i];
    }
    for (const auto& [buffer, use] : block.buffers) {
      auto& [total, extent] = buffers[buffer];
      total.distinct += weight * use.distinct;
      total.fetched += weight * use.fetched;
      total.written += weight * use.written;
      extent = {std::min(extent.lowest, use.lowest), std::max(extent.highest, use.highest),
                extent.spanned + weight * static_cast<double>(use.highest - use.lowest + 1)};
      // A partial view says nothing of where the buffer's use ends.
      if (block.is_partial || !sample.weights.contains(block_count(grid) - 1)) {
        extent = {buffer->address / sector_bytes, (buffer->address + buffer->bytes - 1) / sector_bytes, extent.spanned};
      }
    }
  }
  for (auto& [buffer, entry] : buffers) {
    auto& [total, extent] = entry;
    if (total.distinct == 0) continue;
    total.sectors_in_buffer = std::ceil(static_cast<double>(buffer->bytes) / sector_bytes);
    compare_anchors(grid, sample, blocks, buffer, total);
    fit_to_extent(extent, reuse.blocks, total);
    reuse.buffers.push_back(std::move(total));
  }
  return reuse;
}

}  // namespace portent::ptx
