#include "report/show/trace_summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "traces/coverage.hpp"
#include "traces/kernel_name.hpp"

namespace portent {

std::optional<double> profiled_clock_hz(const Trace& trace) {
  double cycles = 0;
  double clocked_s = 0;
  for (const Kernel& kernel : trace.kernels) {
    if (!kernel.observed.core_mhz) continue;
    const double time_s = measured_time_s(kernel);
    cycles += time_s * *kernel.observed.core_mhz * 1e6;
    clocked_s += time_s;
  }
  return clocked_s > 0 ? std::optional(cycles / clocked_s) : std::nullopt;
}

std::vector<std::size_t> longest_first(const std::vector<std::optional<double>>& times_s) {
  std::vector<std::size_t> order(times_s.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](std::size_t a, std::size_t b) { return times_s[a] > times_s[b]; });
  return order;
}

std::vector<std::string> kernel_labels(const Trace& trace, const std::vector<std::size_t>& listed) {
  std::vector<std::string_view> names;
  names.reserve(listed.size());
  for (const std::size_t i : listed) names.emplace_back(trace.kernels[i].name);
  return short_kernel_names(names);
}

std::vector<std::string> kernel_labels(const Trace& trace) {
  std::vector<std::size_t> all(trace.kernels.size());
  std::iota(all.begin(), all.end(), std::size_t{0});
  return kernel_labels(trace, all);
}

std::string shape_text(const std::optional<Dim3>& shape) {
  if (!shape) return "";
  const auto [x, y, z] = *shape;
  if (z != 1) return fmt::format("{}x{}x{}", x, y, z);
  return y != 1 ? fmt::format("{}x{}", x, y) : std::to_string(x);
}

std::string trace_headline(const Trace& trace) {
  const auto time_s = measured_kernel_time_s(trace);
  return fmt::format("{}, {}{}", counted(std::ssize(trace.kernels), "kernel", "kernels"),
                     counted(launch_count(trace), "launch", "launches"),
                     time_s ? ", " + format_quantity(*time_s, Dimension::seconds) : "");
}

std::string coverage_sentence(const Trace& trace) {
  const auto coverage = coverage_of(trace);
  if (!coverage) return "";
  const std::string shapes =
      coverage->without_shape > 0
          ? fmt::format(" ({:.0f}% with a shape, {:.0f}% without)",
                        100 * (coverage->operation - coverage->without_shape), 100 * coverage->without_shape)
          : "";
  return fmt::format(
      "Kernel time covered by counters {:.0f}%, by a recognised operation {:.0f}%{}, by duration alone {:.0f}%",
      100 * coverage->counters, 100 * coverage->operation, shapes, 100 * coverage->duration_only);
}

void write_coverage(JsonWriter& json, const Trace& trace) {
  json.key("coverage");
  if (const auto coverage = coverage_of(trace)) {
    json.begin_object().field("counters", coverage->counters).field("operation", coverage->operation);
    json.field("duration_only", coverage->duration_only).field("without_shape", coverage->without_shape).end_object();
  } else {
    json.null();
  }
}

}  // namespace portent
