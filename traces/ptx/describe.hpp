#pragma once

#include <optional>
#include <string>
#include <vector>

#include "traces/kernel.hpp"
#include "traces/ptx/compile/toolkit.hpp"
#include "traces/ptx/link/assembler.hpp"
#include "traces/ptx/run/grid.hpp"

namespace portent::ptx {

/// A kernel with all that its launches share. Its Module must outlive it.
struct LinkedKernel {
  LinkedKernel(const Function& entry, Program linked, std::optional<Resources> known);

  /// For a block of so many threads.
  Quantity registers(double threads) const;

  const Function& function;
  Program program;
  Program runnable;  ///< For a Launch.
  std::vector<Mix> mixes;
  std::optional<Resources> resources;  ///< Without them, registers are estimated from live ranges.
};

/// The clusters that the kernel asks for, if it does, or else `stated`.
Dim3 cluster_shape(const Function& kernel, const Dim3& stated);

/// Throws Error for a launch that CUDA would refuse.
void check_launch(const LinkedKernel& kernel, const Launch& launch);

/// One launch as a trace has it.
Kernel describe_launch(const LinkedKernel& kernel, const Launch& launch, const GridRun& run);

/// What the user should know of the run.
std::vector<std::string> notes_on(const LinkedKernel& kernel, const Launch& launch, const GridRun& run);

}  // namespace portent::ptx
