#pragma once

#include <cstddef>
#include <cstdint>

#include "traces/ptx/run/lanes.hpp"

namespace portent::ptx {

inline constexpr std::uint64_t sector_bytes = 32;

/// The sectors of global memory that one request of a warp touches.
struct Sectors {
  Lanes numbers;  ///< The first `count`, rising.
  std::size_t count = 0;
  std::size_t used_bytes = 0;
};

/// Each lane accesses `size` aligned bytes, at most a sector.
Sectors sectors_of(const Lanes& addresses, Mask lanes, std::size_t size, bool wants_numbers);

/// Local memory holds the same word of all lanes side by side, so lanes share a sector only at equal offsets.
std::size_t local_sectors_of(const Lanes& offsets, Mask lanes, std::size_t size);

struct BankPasses {
  int passes = 0;
  int conflicts = 0;  ///< The passes beyond those that the access's width alone needs.
};

/// For 32 banks of 4 bytes. Lanes that ask for the same word share a pass, unless `each_lane_counts`, as for atomics.
BankPasses bank_passes(const Lanes& addresses, Mask lanes, std::size_t size, bool each_lane_counts);

}  // namespace portent::ptx
