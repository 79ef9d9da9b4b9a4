#pragma once

#include <vector>

#include "traces/trace.hpp"

namespace portent {

/// The weights that one forward pass of a transformer multiplies by, as a lower bound on its memory. A pass ends in its
/// widest layer, which for a language model is the vocabulary's, and of several passes the lightest counts. Absent
/// without shapes or attention, and where the sum exceeds the profiled GPU's memory, as when layers share weights.
Quantity least_weight_bytes(const Trace& trace);

/// The trace's peak memory with these kernels in place of its own. A lower bound follows the weights' bytes.
Quantity memory_needed(const Trace& trace, const std::vector<Kernel>& launched);

}  // namespace portent
