#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "base/formats/json_writer.hpp"
#include "report/table.hpp"
#include "traces/totals.hpp"
#include "traces/trace.hpp"

namespace portent {

/// The mean core clock over the kernel time for which the profile states one.
std::optional<double> profiled_clock_hz(const Trace& trace);
/// Indices of the kernels by falling time, those without one last.
std::vector<std::size_t> longest_first(const std::vector<std::optional<double>>& times_s);

/// short_kernel_names() of the kernels with these indices, in their order.
std::vector<std::string> kernel_labels(const Trace& trace, const std::vector<std::size_t>& listed);
/// Of all kernels, as in the trace.
std::vector<std::string> kernel_labels(const Trace& trace);

/// "128x64"; empty if unknown.
std::string shape_text(const std::optional<Dim3>& shape);
/// "3 kernels, 12 launches, 4.00 ms".
std::string trace_headline(const Trace& trace);
/// How much of the time is covered by counters, by operations and by duration alone; empty without durations.
std::string coverage_sentence(const Trace& trace);
/// The field "coverage".
void write_coverage(JsonWriter& json, const Trace& trace);

}  // namespace portent
