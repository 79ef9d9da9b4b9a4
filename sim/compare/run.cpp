#include "sim/compare/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"

namespace portent::procurement {
namespace {

double gpus_in_run(const Trace& trace) {
  if (!trace.timeline) return 1;
  std::set<std::int16_t> used;
  for (const Event& event : trace.timeline->events) {
    if (event.kind == EventKind::kernel) used.insert(event.gpu);
  }
  return std::max(1.0, static_cast<double>(used.size()));
}

/// Work from before the trace draws what the recorded kernels do, and the rest of the wall time is idle.
Range whole_run_energy(Range energy_j, const DevicePrediction& device, double gpus) {
  if (!device.wall_s) return energy_j;
  const double busy_s = device.time_s->value + (device.application ? gpus * device.application->unrecorded_s : 0);
  const double idle_j = std::max(gpus * device.wall_s->value - busy_s, 0.0) * device.device.ceilings.idle_power_w;
  const auto in_all = [&](double kernels_j) { return kernels_j * (busy_s / device.time_s->value) + idle_j; };
  energy_j.value = in_all(energy_j.value);
  if (energy_j.low) energy_j.low = in_all(*energy_j.low);
  if (energy_j.high) energy_j.high = in_all(*energy_j.high);
  return energy_j;
}

Run run_on(const Trace& trace, const DevicePrediction& device, double gpus) {
  const Quantity needed = device.memory_bytes ? device.memory_bytes : trace.peak_memory_bytes;
  if (needed.value_or(0) > device.device.settings.memory_gib * gibi) {
    return {
        .efficiency = 0.0,
        .failure = fmt::format("needs {}{:.1f} GiB of memory", needed.is_derived() ? "at least " : "", *needed / gibi)};
  }
  if (const std::optional<MissingKernels>& missing = device.missing) {
    return {.efficiency = missing->first_cannot_launch ? std::optional(0.0) : std::nullopt,
            .failure = fmt::format("{} has no time ({})", quote(trace.kernels[missing->first].name), missing->reason)};
  }
  if (!device.time_s || device.time_s->value <= 0) return {.failure = "takes no time on the GPU"};
  Run run{.time_s = device.wall_s ? device.wall_s : device.time_s,
          .efficiency = device.efficiency,
          .warnings = device.warnings};
  if (device.application) run.host_s = device.application->host_s;
  if (device.checked_share.value_or(1) < 0.5) {
    run.warnings.push_back(
        fmt::format("most of this work has not been checked against measurements on {}", device.device.architecture));
  }
  if (device.energy_j) run.energy_j = whole_run_energy(*device.energy_j, device, gpus);
  return run;
}

}  // namespace

Workload workload_of(std::string name, double weight, const Trace& trace, const Prediction& prediction) {
  Workload workload{
      std::move(name),    weight,
      gpus_in_run(trace), {},
      prediction.tokens,  prediction.baseline_wall_s ? prediction.baseline_wall_s : prediction.reference_time_s};
  workload.runs.reserve(prediction.devices.size());
  for (const DevicePrediction& device : prediction.devices)
    workload.runs.push_back(run_on(trace, device, workload.gpus));
  return workload;
}

}  // namespace portent::procurement
