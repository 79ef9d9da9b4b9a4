#pragma once

#include <cstdint>
#include <functional>

#include "traces/ptx/grid_reuse.hpp"
#include "traces/ptx/machine.hpp"

namespace portent::ptx {

struct GridRun {
  Counts counts;  ///< Of the whole grid.
  GridReuse reuse;
  std::int64_t blocks = 0;         ///< That were emulated.
  double thread_instructions = 0;  ///< Of PTX, in those blocks.
  MemoryLayer memory;              ///< What the launch wrote; complete only if all blocks were asked for.
};

/// Emulates a sample of the blocks, as large as a fixed effort allows, or with `all` every one. The result does not
/// depend on the number of threads. `progress` may be empty.
GridRun run_grid(const Launch& launch, bool all, const std::function<void(double)>& progress);

}  // namespace portent::ptx
