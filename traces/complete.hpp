#pragma once

#include "devices/device.hpp"
#include "traces/kernel.hpp"

namespace portent {

/// Derives the absent figures that need the reference's descriptor, such as DRAM bytes from their share of the peak.
/// Doing it twice changes nothing.
void complete_kernel(Kernel& kernel, const Device& reference);

}  // namespace portent
