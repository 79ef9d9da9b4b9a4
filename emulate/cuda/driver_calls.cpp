// Tensor maps, and the way to them from the runtime.

#include <algorithm>

#include "emulate/cuda/entry.hpp"

namespace portent::emulation {

/// The one call of the driver that programs on the runtime need. Interleaved layouts and steps are not emulated.
PORTENT_CALL(cuTensorMapEncodeTiled, ptx::TensorMap* map, unsigned type, unsigned axes, void* start,
             const std::uint64_t* sizes, const std::uint64_t* strides, const std::uint32_t* box,
             const std::uint32_t* steps, int interleave, unsigned swizzle, int /*promotion*/, int /*fill*/) {
  constexpr std::array<std::uint64_t, 13> element_bytes{1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
  return on_gpu([&](Gpu& /*gpu*/) {
    require(axes >= 1 && axes <= ptx::TensorMap::most_axes);
    require(interleave == 0 && type < element_bytes.size() && swizzle <= 3 &&
                std::all_of(
                    steps, steps + axes, [](auto step) { return step <= 1; }),
            Status::not_supported);
    ptx::TensorMap made{.address = address_of(start), .swizzle_bytes = static_cast<std::uint16_t>(16U << swizzle)};
    for (unsigned axis = 0; axis < axes; ++axis) {
      require(box[axis] >= 1 && box[axis] <= 256);
      made.sizes[axis] = sizes[axis];
      made.strides[axis] = axis == 0 ? element_bytes[type] : strides[axis - 1];
      made.box[axis] = static_cast<std::uint16_t>(box[axis]);
    }
    give(map, made);
  });
}

PORTENT_CALL(cudaGetDriverEntryPoint, const char* name, void** function, unsigned long long /*flags*/, int* outcome) {
  const bool is_known = std::string_view(name) == "cuTensorMapEncodeTiled";
  *function = is_known ? reinterpret_cast<void*>(&cuTensorMapEncodeTiled) : nullptr;
  if (outcome != nullptr) *outcome = is_known ? 0 : 1;
  return is_known ? Status::success : unsupported(name);
}

PORTENT_CALL(cudaGetDriverEntryPointByVersion, const char* name, void** function, unsigned /*version*/,
             unsigned long long flags, int* outcome) {
  return cudaGetDriverEntryPoint(name, function, flags, outcome);
}

}  // namespace portent::emulation
