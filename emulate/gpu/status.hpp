#pragma once

#include <cstdint>

namespace portent::emulation {

/// The values of cudaError_t that the stand-in gives.
enum class Status : std::int32_t {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  invalid_configuration = 9,
  invalid_pitch = 12,
  invalid_symbol = 13,
  invalid_function = 98,
  invalid_device = 101,
  no_kernel_image = 209,
  invalid_handle = 400,
  illegal_state = 401,
  illegal_address = 700,
  out_of_resources = 701,
  already_registered = 712,
  not_registered = 713,
  cooperative_launch_too_large = 720,
  not_supported = 801,
  capture_unsupported = 900,
  unknown = 999,
};

/// Thrown inside the stand-in, and returned to the program.
struct Refusal {
  Status status;
};

inline void require(bool holds, Status otherwise = Status::invalid_value) {
  if (!holds) throw Refusal{otherwise};
}

}  // namespace portent::emulation
