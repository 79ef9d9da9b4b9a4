#pragma once

#include <string_view>

namespace portent {

/// Far above any measurement, and low enough that products of measurements stay finite.
inline constexpr double largest_measurement = 1e30;
/// Room for a product of measurements, and products of these still stay finite.
inline constexpr double largest_derived_figure = 1e70;

/// Why a value cannot be a count, a time or a rate, as in "is negative"; empty if it can.
constexpr std::string_view fault_of_measurement(double value, double largest = largest_measurement) {
  if (value >= 0 && value <= largest) return {};
  return value < 0 ? "is negative" : value > largest ? "is too large to be a measurement" : "is not a number";
}

}  // namespace portent
