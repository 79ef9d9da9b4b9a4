#pragma once

#include <cstdlib>

#include "devices/device.hpp"

namespace portent::emulation {

/// What a program is told, as 90 for 9.0. An AMD GPU answers as the oldest that has all common instructions.
inline int compute_capability(const Device& device) {
  constexpr int of_other_vendors = 80;
  return device.architecture.starts_with("sm_") ? std::atoi(device.architecture.c_str() + 3) : of_other_vendors;
}

}  // namespace portent::emulation
