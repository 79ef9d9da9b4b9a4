#pragma once

#include <optional>

#include "traces/trace.hpp"

namespace portent {

/// Shares of the measured kernel time, by the best evidence that each kernel has. They add up to 1.
struct Coverage {
  double counters = 0;
  double operation = 0;  ///< A recognised library call, or bytes that follow from recorded shapes.
  double duration_only = 0;
};

/// Whether a profiler or the emulator counted any of the kernel's instructions, bytes or utilisations.
bool has_counters(const Kernel& kernel);

/// Nothing for a trace without durations.
std::optional<Coverage> coverage_of(const Trace& trace);

}  // namespace portent
