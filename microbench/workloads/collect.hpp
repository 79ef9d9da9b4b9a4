#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "microbench/gpu/sensor.hpp"

namespace portent::microbench {

struct CollectOptions {
  std::vector<std::string> names;  ///< Empty for all workloads.
  bool small = false;
  /// Otherwise each kernel is launched just once and no row is written: the pass to run under a profiler.
  bool timed = true;
};

std::vector<std::string> workload_names();

/// Checks every rung against the CPU, then times each of its launches. `save` gets the metric table so far after each
/// workload. A rung that fails has no rows, and the rest go on. Returns whether none failed.
bool collect_workloads(Gpu& gpu, const Sensor& sensor, const CollectOptions& options, std::ostream& progress,
                       const std::function<void(const std::string&)>& save);

}  // namespace portent::microbench
