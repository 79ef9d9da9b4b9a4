#pragma once

#include <cstddef>

#include "emulate/gpu/gpu.hpp"

namespace portent::emulation {

/// One end of a copy: rows that lie `pitch` bytes apart, in planes of `rows` rows.
struct Region {
  const void* start = nullptr;
  std::size_t pitch = 0;
  std::size_t rows = 1;
};

struct Extent {
  std::size_t width = 0;  ///< In bytes, or in texels where CUDA says so.
  std::size_t height = 1;
  std::size_t depth = 1;
};

/// cudaMemcpyKind.
enum class CopyKind : std::int32_t { host_to_host, host_to_device, device_to_host, device_to_device, inferred };

/// Both throw Refusal where memory that must be the device's is not. `waits` makes the host wait for a copy to or from
/// the host, as it does anyway for pageable memory.
StreamWork copy_work(Gpu& gpu, const Region& to, const Region& from, const Extent& extent, CopyKind kind, bool waits);
StreamWork fill_work(Gpu& gpu, const Region& to, int value, const Extent& extent);

}  // namespace portent::emulation
