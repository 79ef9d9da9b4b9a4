#pragma once

#include <optional>

#include "traces/trace.hpp"

namespace portent {

/// A kernel that ran below this share of its GPU's usual clock is taken to have been locked there by the profiler.
inline constexpr double locked_below_usual_clock = 0.9;

/// Shares of the measured kernel time, by the best evidence that each kernel has. The first three add up to 1.
struct Coverage {
  double counters = 0;
  double operation = 0;  ///< A recognised library call, or bytes that follow from recorded shapes.
  double duration_only = 0;
  double without_shape = 0;  ///< The part of `operation` that is calls of unknown size.
};

/// Whether the trace says how large the call is: by a shape, by FLOPs, or by a collective's bytes.
bool has_known_size(const Operation& operation);

/// Whether a profiler or the emulator counted any of the kernel's instructions, bytes or utilisations.
bool has_counters(const Kernel& kernel);

/// Nothing for a trace without durations.
std::optional<Coverage> coverage_of(const Trace& trace);

}  // namespace portent
