#pragma once

#include <optional>
#include <string>

#include "devices/device.hpp"
#include "devices/occupancy.hpp"
#include "traces/kernel.hpp"

namespace portent {

/// What one block of this shape needs; nothing where the block's size is unknown.
std::optional<BlockNeeds> block_needs(const LaunchShape& shape);
/// Why the kernel cannot launch on the device; empty if it can. A library call can: the library picks another kernel.
std::string launch_failure(const Kernel& kernel, const Device& device);

}  // namespace portent
