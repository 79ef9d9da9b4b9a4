#include "devices/occupancy.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

namespace portent {
namespace {

constexpr std::int64_t unlimited_blocks = std::numeric_limits<int>::max();

std::int64_t round_up_to(std::int64_t amount, std::int64_t unit) { return (amount + unit - 1) / unit * unit; }

std::int64_t warps_of(const Limits& limits, const BlockNeeds& block) {
  return round_up_to(std::max(block.threads, 1), limits.warp_size) / limits.warp_size;
}

std::int64_t registers_per_warp(const Limits& limits, const BlockNeeds& block) {
  const std::int64_t per_thread = std::clamp(block.registers_per_thread, 0, limits.max_registers_per_thread);
  return round_up_to(per_thread * limits.warp_size, limits.register_unit);
}

/// The launch check assumes that a block takes the same number of warps from every sub-partition's register file. The
/// P100 has two, but is held to the four of the other Pascal GPUs.
std::int64_t registers_to_launch(const Limits& limits, const BlockNeeds& block) {
  const int files =
      limits.max_registers_per_block >= 65536 ? std::max(limits.sub_partitions, 4) : limits.sub_partitions;
  return registers_per_warp(limits, block) * round_up_to(warps_of(limits, block), files);
}

/// An RDNA block may span the two compute units of a workgroup processor; the limits are those of one.
bool spans_two_units(const Limits& limits) { return limits.max_registers_per_block > limits.registers; }

std::int64_t blocks_by_registers(const Limits& limits, const BlockNeeds& block) {
  const std::int64_t per_warp = registers_per_warp(limits, block);
  if (per_warp == 0) return unlimited_blocks;
  if (registers_to_launch(limits, block) > limits.max_registers_per_block) return 0;
  const std::int64_t warps = limits.registers / limits.sub_partitions / per_warp * limits.sub_partitions;
  return std::max<std::int64_t>(warps / warps_of(limits, block), spans_two_units(limits) ? 1 : 0);
}

std::int64_t blocks_by_shared_memory(const Limits& limits, const BlockNeeds& block) {
  if (block.shared_bytes > limits.max_shared_bytes_per_block) return 0;
  const std::int64_t asked = std::int64_t{std::max(block.shared_bytes, 0)} + limits.reserved_shared_bytes_per_block;
  return asked == 0 ? unlimited_blocks : limits.shared_bytes / round_up_to(asked, limits.shared_unit_bytes);
}

}  // namespace

Occupancy occupancy(const Limits& limits, const BlockNeeds& block) {
  const int warps = static_cast<int>(warps_of(limits, block));
  if (block.threads > limits.max_threads_per_block) return {0, warps, OccupancyLimit::block_size};

  Occupancy result{limits.max_warps / warps, warps, OccupancyLimit::warps};
  const auto limit_to = [&result](std::int64_t blocks, OccupancyLimit cause) {
    if (blocks < result.blocks_per_sm) result = {static_cast<int>(blocks), result.warps_per_block, cause};
  };
  if (warps > 1 || !limits.one_warp_blocks_are_unlimited) limit_to(limits.max_blocks, OccupancyLimit::blocks);
  limit_to(blocks_by_registers(limits, block), OccupancyLimit::registers);
  limit_to(blocks_by_shared_memory(limits, block), OccupancyLimit::shared_memory);
  return result;
}

std::string launch_obstacle(const Limits& limits, const BlockNeeds& block) {
  const Occupancy result = occupancy(limits, block);
  if (result.blocks_per_sm > 0) return {};
  if (result.limit == OccupancyLimit::shared_memory) {
    return fmt::format("a block needs {} bytes of shared memory and this GPU allows {}", block.shared_bytes,
                       std::min(limits.max_shared_bytes_per_block, limits.shared_bytes));
  }
  if (result.limit == OccupancyLimit::registers) {
    return fmt::format("a block needs {} registers and this GPU allows {}", registers_to_launch(limits, block),
                       limits.max_registers_per_block);
  }
  return fmt::format("a block has {} threads and this GPU allows {}", block.threads,
                     std::min(limits.max_threads_per_block, limits.max_warps * limits.warp_size));
}

}  // namespace portent
