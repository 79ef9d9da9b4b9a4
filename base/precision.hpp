#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace portent {

enum class Precision : std::uint8_t { fp64, fp32, tf32, fp16, bf16, fp8, int8, fp4 };

inline constexpr std::array all_precisions{Precision::fp64, Precision::fp32, Precision::tf32, Precision::fp16,
                                           Precision::bf16, Precision::fp8,  Precision::int8, Precision::fp4};

/// One value for each precision.
template <class T>
struct ByPrecision {
  std::array<T, all_precisions.size()> values{};

  T& operator[](Precision precision) { return values[static_cast<std::size_t>(precision)]; }
  const T& operator[](Precision precision) const { return values[static_cast<std::size_t>(precision)]; }
  bool operator==(const ByPrecision&) const = default;
};

/// "fp64", "fp32" and so on.
std::string_view name_of(Precision precision);
/// Those names in any case, and the usual others: double, float, half, float16, bfloat16.
std::optional<Precision> parse_precision(std::string_view text);
/// Bytes that one element takes in memory.
double bytes_of(Precision precision);

}  // namespace portent
