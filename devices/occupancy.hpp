#pragma once

#include <cstdint>
#include <string>

#include "devices/device.hpp"

namespace portent {

/// What one block needs. 0 registers or bytes do not limit anything.
struct BlockNeeds {
  int threads = 0;
  int registers_per_thread = 0;
  int shared_bytes = 0;  ///< Static and dynamic, without what the driver reserves.
};

enum class OccupancyLimit : std::uint8_t { warps, blocks, registers, shared_memory, block_size };

struct Occupancy {
  int blocks_per_sm = 0;  ///< 0: the block cannot launch.
  int warps_per_block = 0;
  OccupancyLimit limit = OccupancyLimit::warps;
};

/// Blocks that are resident on one SM at once. More registers per thread than the architecture has are taken as
/// spilled by the compiler, so they count as its maximum.
Occupancy occupancy(const Limits& limits, const BlockNeeds& block);
/// Why the block cannot launch, with both figures; empty if it can.
std::string launch_obstacle(const Limits& limits, const BlockNeeds& block);

}  // namespace portent
