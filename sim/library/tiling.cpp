#include "sim/library/tiling.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace portent {
namespace {

/// The part of the output that one block computes.
struct GemmTile {
  double rows;
  double columns;
};

constexpr std::array<GemmTile, 6> gemm_tiles{{{256, 128}, {128, 128}, {128, 64}, {64, 64}, {128, 16}, {32, 32}}};
constexpr int most_split_doublings = 6;
/// A tile fills its pipeline before the first step along K and writes its result after the last: one stage each.
constexpr double tile_overhead_steps = 16;
/// Each doubling of the parts that K is split in costs about this share: such kernels are less well tuned.
constexpr double split_doubling_cost = 0.15;
/// Blocks do not run in lockstep and libraries have more tiles than ours, so the last wave is partly smoothed away.
constexpr double whole_wave_weight = 0.6;
/// The row length from which the measured rates fall.
constexpr double long_row_bytes = 32768;
constexpr double wholly_aliased_row_bytes = 262144;

double waves_of_blocks(double blocks, double sms) {
  const double exact = blocks / sms;
  return std::max(1.0, whole_wave_weight * std::ceil(exact) + (1 - whole_wave_weight) * (exact + 0.5));
}

/// Operands loaded per result, over those of the largest tile.
double extra_operand_traffic(const GemmTile& tile) {
  const auto traffic = [](const GemmTile& of) { return 64 / of.rows + 64 / of.columns; };
  return traffic(tile) - traffic(gemm_tiles.front());
}

/// Empirical, and seen only where L1 is a small cache of its own. Along very long rows blocks drift apart and stop
/// sharing operands in L2: steadily on Pascal, and for about a fifth of the shapes on CDNA. AMD also interleaves its
/// memory channels by plain address bits, so rows that lie a large power of two apart all queue for the same few.
double long_row_slowdown(const GemmShape& shape, const LibraryPipe& pipe, const Device& device, double penalty) {
  if (device.limits.l1_includes_shared) return 1;
  const double row_bytes = shape.k * bytes_of(pipe.precision);
  const double drift = penalty * std::max(0.0, 1 - long_row_bytes / row_bytes);
  if (device.vendor != Vendor::amd) return 1 + drift;
  double aliased_share = 1;
  while (aliased_share > 0.01 && std::fmod(row_bytes, aliased_share * wholly_aliased_row_bytes) != 0)
    aliased_share /= 2;
  return (1 + drift / 5) * (1 + 2 * penalty * aliased_share * aliased_share);
}

}  // namespace

double tiled_seconds(const GemmShape& shape, const LibraryPipe& pipe, const Device& device, const Settings& settings,
                     const LibraryConstants& constants) {
  const double hertz = settings.core_mhz * 1e6;
  const double sm_rate = pipe.peak_per_clock * pipe.loop_share * hertz;
  const double slowdown = long_row_slowdown(shape, pipe, device, constants.long_row_penalty);
  // A matrix-vector kernel pads nothing, and loads an operand for every multiply-add.
  const double untiled_rate = std::min(2 * device.rates.load_store * hertz, sm_rate / 2);
  double best = shape.flops() / (untiled_rate * settings.sms) * (shape.n > 8 && shape.m > 8 ? slowdown : 1);
  for (const GemmTile& tile : gemm_tiles) {
    const double tiles = std::ceil(std::max(shape.m, shape.n) / tile.rows) *
                         std::ceil(std::min(shape.m, shape.n) / tile.columns) * shape.batch;
    const double step_s = 2 * tile.rows * tile.columns / sm_rate *
                          (1 + constants.small_tile_cost * pipe.hunger * extra_operand_traffic(tile));
    for (int doublings = 0; doublings <= most_split_doublings; ++doublings) {
      const auto parts = static_cast<double>(1 << doublings);
      const double loop_s = waves_of_blocks(tiles * parts, settings.sms) * step_s *
                            (shape.k / parts + tile_overhead_steps) * (1 + split_doubling_cost * doublings) * slowdown;
      // The parts' FP32 sums are written, then read and added by a second kernel.
      const double sums_s = 8 * parts * shape.m * shape.n * shape.batch / (settings.bandwidth_gbs * 1e9) +
                            device.ceilings.launch_interval_s;
      best = std::min(best, loop_s + (doublings > 0 ? sums_s : 0));
    }
  }
  return best;
}

}  // namespace portent
