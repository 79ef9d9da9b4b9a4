#pragma once

#include <array>
#include <bit>
#include <cstdint>

// Compiles a loop over lanes once for each width of vector registers; the loader picks the version. g++ 12 takes a
// direct call of such a function never to throw, so one that does must be called through a pointer.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define PORTENT_VECTORISED __attribute__((flatten, target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define PORTENT_VECTORISED
#endif

namespace portent::ptx {

inline constexpr unsigned warp_lanes = 32;
/// A bit for each lane.
using Mask = std::uint32_t;
inline constexpr Mask all_lanes = ~Mask{0};

/// One register of a warp. Values of every type sit in the low bits.
struct alignas(64) Lanes : std::array<std::uint64_t, warp_lanes> {};

/// Each lane's bit of a Mask.
inline constexpr Lanes lane_bits = [] {
  Lanes bits{};
  for (unsigned lane = 0; lane < warp_lanes; ++lane) bits[lane] = std::uint64_t{1} << lane;
  return bits;
}();

inline unsigned first_lane(Mask lanes) { return static_cast<unsigned>(std::countr_zero(lanes)); }
inline bool has_lane(Mask lanes, std::uint64_t lane) { return ((lanes >> lane) & 1) != 0; }
inline int lane_count(Mask lanes) { return lanes == all_lanes ? static_cast<int>(warp_lanes) : std::popcount(lanes); }

/// Visits the lanes in rising order.
template <class Action>
inline void each_lane(Mask lanes, Action action) {
  if (lanes == all_lanes) {  // The usual case, in a loop that the compiler can unroll.
    for (unsigned lane = 0; lane < warp_lanes; ++lane) action(lane);
    return;
  }
  for (; lanes != 0; lanes &= lanes - 1) action(first_lane(lanes));
}

/// `a` where `all_or_none` has all bits set, and `b` where it has none. A branch would keep a loop from vectorising.
inline std::uint64_t blend(std::uint64_t all_or_none, std::uint64_t a, std::uint64_t b) {
  return (a & all_or_none) | (b & ~all_or_none);
}
inline std::uint64_t all_bits_if(bool holds) { return 0 - static_cast<std::uint64_t>(holds); }

/// Sets these lanes of a register. `value_of` is asked for every lane, so it must be cheap and safe on any bits.
template <class Value>
inline void set_lanes(Lanes& result, Mask lanes, Value value_of) {
  Lanes values;
  for (unsigned lane = 0; lane < warp_lanes; ++lane) values[lane] = value_of(lane);
  if (lanes == all_lanes) {
    for (unsigned lane = 0; lane < warp_lanes; ++lane) result[lane] = values[lane];
    return;
  }
  for (unsigned lane = 0; lane < warp_lanes; ++lane)
    result[lane] = blend(all_bits_if((lanes & lane_bits[lane]) != 0), values[lane], result[lane]);
}

/// The lanes in which a predicate holds.
Mask mask_of(const Lanes& predicate);

/// A register's low bits as a number of this type, and back.
template <class Number>
inline Number number_in(std::uint64_t bits) {
  if constexpr (sizeof(Number) == sizeof bits) {
    return std::bit_cast<Number>(bits);
  } else {
    return std::bit_cast<Number>(static_cast<std::uint32_t>(bits));
  }
}
inline std::uint64_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }
inline std::uint64_t bits_of(double value) { return std::bit_cast<std::uint64_t>(value); }

}  // namespace portent::ptx
