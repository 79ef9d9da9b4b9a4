#pragma once

#include "base/error.hpp"
#include "traces/trace.hpp"

namespace portent {

/// Throws Error for a figure that no profiler can have measured. What every reader gives passes through here.
void check_figures(const Trace& trace, const Location& where);

}  // namespace portent
