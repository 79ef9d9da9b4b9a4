#pragma once

#include <array>
#include <cstddef>

#include "emulate/gpu/transfers.hpp"

namespace portent::emulation {

/// cudaPitchedPtr.
struct PitchedPointer {
  void* start = nullptr;
  std::size_t pitch = 0;
  std::size_t width = 0;
  std::size_t height = 0;
};

PitchedPointer allocate_pitched(Gpu& gpu, const Extent& extent);

/// cudaChannelFormatDesc.
struct ChannelFormat {
  std::array<int, 4> bits{};
  int kind = 0;  ///< Signed, unsigned or real.

  std::size_t texel_bytes() const { return static_cast<std::size_t>(bits[0] + bits[1] + bits[2] + bits[3]) / 8; }
};

/// What a cudaArray_t points to. Its texels lie in rows, as pitched memory does.
struct Array {
  PitchedPointer memory;
  ChannelFormat format;
  Extent extent;  ///< As it was asked for, in texels, with 0 for an axis that it lacks.
  unsigned flags = 0;
};

}  // namespace portent::emulation
