#pragma once

#include "traces/ptx/run/machine.hpp"

namespace portent::ptx {

/// Lets the warps go on at each of the block's barriers that is complete, and at the cluster's.
void release_barriers(Cluster& cluster, Block& block);

/// For a cluster in which no warp can run. Throws Error if one waits at a barrier.
void check_nobody_waits(Cluster& cluster);

}  // namespace portent::ptx
