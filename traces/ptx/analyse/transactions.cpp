#include "traces/ptx/analyse/transactions.hpp"

#include <algorithm>

#include "traces/ptx/parse/types.hpp"

namespace portent::ptx {
namespace {

constexpr std::size_t bank_bytes = 4;
constexpr std::size_t pass_bytes = 128;

/// The usual case, told apart cheaply: the words lie within the length of one row of banks.
bool fits_one_pass(const Lanes& addresses, Mask lanes, std::size_t word_bytes) {
  std::uint64_t lowest = ~std::uint64_t{0};
  std::uint64_t highest = 0;
  each_lane(lanes, [&](unsigned lane) {
    lowest = std::min(lowest, addresses[lane]);
    highest = std::max(highest, addresses[lane]);
  });
  return highest - (lowest & ~(word_bytes - 1)) < pass_bytes;
}

/// The most distinct words that these lanes ask of one bank.
int deepest_bank(const Lanes& addresses, Mask lanes, std::size_t word_bytes, bool each_lane_counts) {
  if (!each_lane_counts && fits_one_pass(addresses, lanes, word_bytes)) return 1;
  const int shift = std::countr_zero(word_bytes);
  std::array<Mask, warp_lanes> askers{};  // By bank, one lane for each distinct word.
  std::array<std::uint8_t, warp_lanes> depths{};
  each_lane(lanes, [&](unsigned lane) {
    const std::size_t bank = (addresses[lane] % pass_bytes) >> shift;
    for (Mask others = each_lane_counts ? 0 : askers[bank]; others != 0; others &= others - 1) {
      if (addresses[first_lane(others)] >> shift == addresses[lane] >> shift) return;
    }
    askers[bank] |= Mask{1} << lane;
    ++depths[bank];
  });
  return std::ranges::max(depths);
}

bool pairs_share_addresses(const Lanes& addresses, Mask lanes, unsigned distance) {
  for (unsigned lane = 0; lane < warp_lanes; ++lane) {
    const unsigned other = lane ^ distance;
    if (has_lane(lanes, lane) && has_lane(lanes, other) && addresses[lane] != addresses[other]) return false;
  }
  return true;
}

/// Counts what a whole warp asks for, if its addresses rise from lane to lane.
PORTENT_VECTORISED bool count_rising(const Lanes& addresses, std::size_t size, Sectors& sectors) {
  Lanes before;
  before[0] = addresses[0];
  std::copy(addresses.begin(), addresses.end() - 1, before.begin() + 1);
  std::uint64_t falls = 0;
  std::uint64_t count = 1;
  std::uint64_t distinct = 1;
  for (unsigned lane = 0; lane < warp_lanes; ++lane) {
    falls |= addresses[lane] - before[lane];
    count += (addresses[lane] ^ before[lane]) / sector_bytes != 0 ? 1 : 0;
    distinct += addresses[lane] != before[lane] ? 1 : 0;
  }
  sectors.count = count;
  sectors.used_bytes = distinct * size;
  return falls >> 63 == 0;
}

}  // namespace

Sectors sectors_of(const Lanes& addresses, Mask lanes, std::size_t size, bool wants_numbers) {
  Sectors sectors;
  if (!wants_numbers && lanes == all_lanes && count_rising(addresses, size, sectors)) return sectors;
  auto* end = sectors.numbers.begin();
  each_lane(lanes, [&](unsigned lane) { *end++ = addresses[lane]; });
  if (!std::is_sorted(sectors.numbers.begin(), end)) std::sort(sectors.numbers.begin(), end);
  std::uint64_t previous = ~std::uint64_t{0};
  std::size_t count = 0;
  std::size_t distinct = 0;
  std::for_each(sectors.numbers.begin(), end, [&](std::uint64_t address) {
    sectors.numbers[count] = address / sector_bytes;
    count += (address ^ previous) >= sector_bytes ? 1 : 0;
    distinct += address != previous ? 1 : 0;
    previous = address;
  });
  sectors.count = count;
  sectors.used_bytes = distinct * size;
  return sectors;
}

std::size_t local_sectors_of(const Lanes& offsets, Mask lanes, std::size_t size) {
  constexpr unsigned lanes_per_sector = sector_bytes / bank_bytes;
  std::size_t rows = 0;
  each_lane(lanes, [&](unsigned lane) {
    for (unsigned other = lane - lane % lanes_per_sector; other < lane; ++other) {
      if (has_lane(lanes, other) && offsets[other] / bank_bytes == offsets[lane] / bank_bytes) return;
    }
    ++rows;
  });
  return rows * std::max<std::size_t>(size / bank_bytes, 1);
}

BankPasses bank_passes(const Lanes& addresses, Mask lanes, std::size_t size, bool each_lane_counts) {
  // Wide accesses go a half or a quarter of the warp at a time, or twice that where neighbours ask for the same data.
  const std::size_t word_bytes = std::max(size, bank_bytes);
  std::size_t group = pass_bytes / word_bytes;
  if (group < warp_lanes &&
      (pairs_share_addresses(addresses, lanes, 1) || pairs_share_addresses(addresses, lanes, 2))) {
    group *= 2;
  }
  BankPasses result;
  for (std::size_t first = 0; first < warp_lanes; first += group) {
    const Mask members = lanes & static_cast<Mask>(low_bits(static_cast<int>(group)) << first);
    if (members == 0) continue;
    const int passes = deepest_bank(addresses, members, word_bytes, each_lane_counts);
    result.passes += passes;
    result.conflicts += passes - 1;
  }
  return result;
}

}  // namespace portent::ptx
