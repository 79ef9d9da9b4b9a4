#include "traces/import/ncu/launches.hpp"

#include <fmt/format.h>

#include "base/number.hpp"
#include "base/text.hpp"
#include "traces/import/ncu/metrics.hpp"
#include "traces/import/nvidia/counter_ids.hpp"
#include "traces/import/timeline/timeline_builder.hpp"

namespace portent {
namespace {

/// A spreadsheet turns "8.0" into "8" or "8,0".
std::string architecture_of_capability(std::string_view text) {
  std::optional<double> capability = parse_number(text);
  if (!capability) capability = parse_number(text, DecimalMark::comma);
  return capability >= 1 && capability < 100 ? fmt::format("sm_{:.0f}", *capability * 10) : "";
}

}  // namespace

void NcuLaunch::set(CounterId id, std::optional<double> value) {
  if (value) counters.set(id, *value);
  if (id == counter::duration || id == nv::gpu_time) has_failed = value.value_or(0) == 0;
}

bool NcuLaunch::set_text(std::string_view name, std::string_view value) {
  if (equals_ignoring_case(name, gpu_name_metric)) {
    if (!is_missing(value)) gpu_name = value;
    return true;
  }
  if (!equals_ignoring_case(name, opcode_metric)) return false;
  OpcodeTally opcodes;
  opcodes.add_listed(value);
  opcodes.store(counters);
  return true;
}

bool NcuLaunches::is_on_reference(const NcuLaunch& launch) {
  const auto agrees = [this](std::string& known, const std::string& seen) {
    if (known.empty()) known = seen;
    if (seen.empty() || seen == known) return true;
    other_gpu_ = seen;
    return false;
  };
  return agrees(trace_.reference.name, launch.gpu_name) && agrees(trace_.reference.architecture, architecture_);
}

void NcuLaunches::add(const NcuLaunch& launch) {
  Kernel kernel{.name = launch.kernel.name, .launches = launch.kernel.launches, .shape = launch.kernel.shape};
  if (launch.capability != capability_) architecture_ = architecture_of_capability(capability_ = launch.capability);
  DeviceClues other{.architecture = architecture_};
  DeviceClues& gpu = is_on_reference(launch) ? trace_.reference : other;
  if (launch.has_failed) {
    failed_ += kernel.launches;
  } else {
    apply_counters(launch.counters, kernel, gpu);
    kernel.observed.cold_caches = launch.has_cold_caches;
    (kernel.observed.duration_s ? timed_ : untimed_) += kernel.launches;
  }
  kernels_.add(kernel);
}

Trace NcuLaunches::finish(const std::string& file) {
  trace_.kernels = kernels_.take();
  if (trace_.kernels.empty()) {
    throw Error({file}, "Nsight Compute's output lists no kernel launch",
                "check that it is whole, and that ncu profiled a kernel");
  }
  DeviceClues& gpu = trace_.reference;
  gpu.vendor = "nvidia";
  if (!other_gpu_.empty())
    trace_.notes.push_back(mixed_gpus_note(gpu.name.empty() ? gpu.architecture : gpu.name, other_gpu_));
  if (failed_ > 0) {
    trace_.notes.push_back(
        fmt::format("{}: ncu failed to measure {} launch(es), so their time and work are unknown; "
                    "see its messages, and profile again",
                    file, failed_));
  }
  if (timed_ > 0 && untimed_ > 0) {
    trace_.notes.push_back(
        fmt::format("{}: {} launch(es) lack the duration that the others have; it may be cut short", file, untimed_));
  }
  return std::move(trace_);
}

}  // namespace portent
