#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "traces/ptx/analyse/block_reuse.hpp"
#include "traces/ptx/run/sampling.hpp"

namespace portent::ptx {

/// How the whole grid uses one buffer. Sectors are counted once for each block that touches them.
struct BufferReuse {
  double distinct = 0;
  double fetched = 0;
  double written = 0;
  /// Shares of those sectors by how many blocks earlier the same sector was last touched.
  std::map<double, double> shares_by_gap;
  double cold_share = 1;    ///< The rest: touched for the first time.
  double common_share = 0;  ///< What blocks far apart have in common, and so may find in their SM's cache.
  double sectors_in_buffer = 0;
};

struct GridReuse {
  double blocks = 0;
  std::vector<BufferReuse> buffers;
  DistanceHistogram repeated_loads{};  ///< Within blocks.
  DistanceHistogram repeated_stores{};
  double atomic_chain = 0;  ///< As in Work.
};

/// For a launch with `factor` times the accesses, in the same pattern.
void scale_reuse(GridReuse& reuse, double factor);

/// Extends the sampled blocks to the grid. Only the anchors, their predecessors and block 0 need their `sectors`.
GridReuse reuse_across(const Dim3& grid, const Sample& sample, const std::map<std::int64_t, BlockReuse>& blocks);

}  // namespace portent::ptx
