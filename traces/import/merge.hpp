#pragma once

#include <vector>

#include "traces/trace.hpp"

namespace portent {

/// Joins views of one run: counters for some launches, times or a timeline for all, side files that name the GPU.
/// Launches that two parts both saw count once. Throws Error if the parts come from different GPUs.
Trace merge_traces(std::vector<Trace> parts);

}  // namespace portent
