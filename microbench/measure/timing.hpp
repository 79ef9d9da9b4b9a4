#pragma once

#include <cstdint>
#include <functional>

#include "microbench/gpu/gpu.hpp"
#include "microbench/gpu/sensor.hpp"
#include "microbench/measure/statistics.hpp"

namespace portent::microbench {

struct Timing {
  Summary seconds;  ///< Of one launch.
  Reading reading;  ///< Medians, taken while the kernel ran.
};

/// Power needs the load held for seconds, so points of a curve go without.
enum class Power : std::uint8_t { skip, measure };

/// Warms up, then times batches of launches until they agree.
Timing time_launch(Gpu& gpu, const Sensor& sensor, const Launch& launch, Power power);

/// For a kernel whose last argument counts the trips round its loop: sets it so that a launch takes some milliseconds,
/// next to which starting it is nothing, and returns it.
int fit_trips(Gpu& gpu, Launch& launch);

/// For what the host times: warms up with one call, then repeats until stable.
Timing time_on_host(const std::function<double()>& seconds);

}  // namespace portent::microbench
