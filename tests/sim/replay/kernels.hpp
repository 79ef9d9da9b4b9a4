#pragma once

#include <cstdint>
#include <string_view>

#include "devices/catalog.hpp"
#include "sim/model.hpp"

namespace portent::test {

inline Device gpu(std::string_view spec) { return find_device(builtin_catalog(), spec); }

/// Blocks of 256 threads, of which only the duration is known.
inline Kernel timed_kernel(std::int64_t blocks, double duration_s) {
  return {.name = "kernel",
          .shape = {.grid = Dim3{blocks, 1, 1}, .block = Dim3{256, 1, 1}, .registers = Quantity::measured(32)},
          .observed = {.duration_s = Quantity::measured(duration_s)}};
}

inline Estimate replayed(const Kernel& kernel, const Device& reference, const Device& target) {
  static const Model model = find_model("replay");
  return model.estimate({kernel, &reference, target, builtin_constants()}, nullptr);
}

}  // namespace portent::test
