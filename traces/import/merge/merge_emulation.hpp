#pragma once

#include <vector>

#include "traces/trace.hpp"

namespace portent {

/// The name that `portent emulate` has among a trace's tools.
inline constexpr const char* emulation_tool = "emulate";

/// Whether `portent emulate` wrote it, and no profile has been merged into it.
bool is_emulation(const Trace& trace);

/// The kernel with what only an emulator sees. Whatever the profiler counted stands.
Kernel with_emulation(Kernel profiled, const Kernel& emulated);

/// Gives a profile's kernels the figures of their likes in an emulation of the same run. A profile of only some
/// launches gets the others too and, if both are of one GPU, the timeline.
void merge_emulation(Trace& profile, const Trace& emulation, bool is_of_same_gpu);

}  // namespace portent
