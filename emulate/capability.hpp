#pragma once

#include "devices/figures.hpp"

namespace portent::emulation {

/// What a program is told, as 90 for 9.0. An AMD GPU answers as the oldest that has all common instructions.
inline int capability_told(const Device& device) {
  constexpr int of_other_vendors = 80;
  return compute_capability(device.architecture).value_or(of_other_vendors);
}

}  // namespace portent::emulation
