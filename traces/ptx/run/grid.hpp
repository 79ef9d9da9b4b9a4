#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>

#include "traces/ptx/analyse/counts.hpp"
#include "traces/ptx/analyse/grid_reuse.hpp"
#include "traces/ptx/run/machine.hpp"

namespace portent::ptx {

struct GridRun {
  Counts counts;  ///< Of the whole grid.
  GridReuse reuse;
  std::int64_t blocks = 0;         ///< That were emulated.
  double thread_instructions = 0;  ///< Of PTX, in those blocks.
  bool is_whole = false;           ///< Every block ran once, to its end.
  bool was_cut = false;            ///< A block was left unfinished, so the counts are too low.
  bool blocks_waited = false;      ///< For each other.
  double sampling_error = 0;       ///< As in Work.
  BufferAccesses accesses;
  MemoryLayer memory;  ///< What a whole run wrote to the buffers that have no memory.
};

struct GridOptions {
  bool all = false;                      ///< Emulate every block.
  std::int64_t sample = 0;               ///< Roughly so many otherwise; 0 for as many as a small error needs.
  std::function<void(double)> progress;  ///< May be empty.
  /// Otherwise only instructions are counted, and only if the run is whole.
  bool is_analysed = true;
  /// A run of all blocks that would end later is given up for a sample. Until then no block has a budget.
  std::optional<std::chrono::steady_clock::time_point> deadline;
  double most_effort = 4e8;  ///< Warp instructions and sectors, after which a sample grows no more.
};

/// Throws Error for the earliest block that fails.
GridRun run_grid(const Launch& launch, const GridOptions& options);

}  // namespace portent::ptx
