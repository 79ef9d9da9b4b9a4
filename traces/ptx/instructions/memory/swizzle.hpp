#pragma once

#include <cstdint>

namespace portent::ptx {

inline constexpr std::uint64_t swizzle_piece = 16;

/// Where an address of shared memory lies once the pieces in each span of 32, 64 or 128 bytes are exchanged by the
/// number of their 128-byte row. A narrower span exchanges nothing.
inline std::uint64_t swizzled(std::uint64_t address, std::uint64_t span_bytes) {
  return span_bytes <= swizzle_piece ? address
                                     : address ^ (address / 128 % (span_bytes / swizzle_piece) * swizzle_piece);
}

}  // namespace portent::ptx
