#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "traces/ptx/run/machine.hpp"

namespace portent::ptx {

/// Accesses by the number of distinct sectors since the last access to the same one, in half powers of two.
using DistanceHistogram = std::array<double, 48>;
double sectors_of_bucket(std::size_t bucket);

/// What one block touches of one buffer, in sectors.
struct BufferUse {
  std::vector<std::uint64_t> sectors;  ///< Rising.
  double distinct = 0;
  double fetched = 0;  ///< Read before the block wrote them.
  double written = 0;
  std::uint64_t lowest = 0;
  std::uint64_t highest = 0;
};

/// How one block comes back to its own data. Here and for the grid, a cluster counts as one block.
struct BlockReuse {
  std::map<const Buffer*, BufferUse> buffers;
  DistanceHistogram repeated_loads{};
  DistanceHistogram repeated_stores{};
  std::vector<std::pair<std::uint64_t, double>> atomic_turns;  ///< As in Cluster, for the hottest sectors.
  bool is_partial = false;                                     ///< The stream was cut short.
};

/// Where the block's stream was cut short, the counts are scaled up to all its sectors.
BlockReuse reuse_within(const Cluster& cluster);

}  // namespace portent::ptx
