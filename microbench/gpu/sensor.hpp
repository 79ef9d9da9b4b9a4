#pragma once

#include <functional>
#include <optional>
#include <string>

#include "microbench/gpu/gpu.hpp"

namespace portent::microbench {

struct Reading {
  std::optional<double> core_mhz;
  std::optional<double> mem_mhz;  ///< NVIDIA only: AMD's figure follows another convention.
  std::optional<double> power_w;
  bool throttled = false;  ///< Power or heat is holding the clock down.
};

/// The vendor's monitoring library, which is only ever read. By default there is none, and readings are empty.
struct Sensor {
  std::string library;
  std::string driver;
  std::optional<double> power_limit_w;
  double lag_s = 0;  ///< How long the power reading takes to follow a change of load.
  std::function<Reading()> read = [] { return Reading{}; };
};

/// NVML, ROCm SMI or AMD SMI, if it is installed and knows the GPU at this PCI address. The GPU should be idle.
Sensor open_sensor(const GpuInfo& gpu);

}  // namespace portent::microbench
