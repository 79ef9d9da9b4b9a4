#pragma once

#include "traces/ptx/analyse/grid_reuse.hpp"

namespace portent::ptx {

/// Local arrays and spills.
struct StackUse {
  double loaded_bytes = 0;  ///< By the whole launch, in sectors.
  double stored_bytes = 0;
  double bytes_per_block = 0;  ///< Distinct.
};

/// Sets the reuse curves, the footprint and the traffic at each level. An SM is taken to hold `resident_blocks`.
void describe_traffic(const GridReuse& reuse, const Counts& counts, const StackUse& stack, double resident_blocks,
                      Work& work);

}  // namespace portent::ptx
