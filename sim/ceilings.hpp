#pragma once

#include "base/precision.hpp"
#include "devices/device.hpp"
#include "traces/kernel.hpp"

namespace portent {

/// The reference's settings, with the clocks at which this kernel ran.
Settings settings_of_run(const Kernel& kernel, const Device& reference);

/// The device's measured ceilings, moved from its stock settings to its own: the SMs' rates go with SMs times clock, L2
/// with the clock, and DRAM with the bandwidth at the pins.
Ceilings ceilings_at_settings(const Device& device);

/// Datasheet FLOPs per second of the vector units, at the device's settings. Precisions that they lack run as FP32.
double vector_peak_flops(const Device& device, Precision precision);
/// The same for the matrix units. Types of 16 bits or fewer that they lack run as FP16, and the rest on vector units.
double matrix_peak_flops(const Device& device, Precision precision);
/// Bytes per second at the pins.
double peak_bandwidth(const Settings& settings);

}  // namespace portent
