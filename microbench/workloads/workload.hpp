#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>
#include <vector>

#include "microbench/gpu/launch.hpp"

namespace portent::microbench {

enum class Element : std::uint8_t { f32, f64, u32 };

/// The CPU's result.
struct Expected {
  Element element = Element::f32;
  std::vector<double> values;
  double tolerance = 0;    ///< Absolute up to a magnitude of 1, relative beyond.
  std::size_t stride = 1;  ///< values[i] is element i x stride: a sample, where the CPU would need minutes for all.
};

/// One way to compute a workload's result: launches that run in order, from the workload's initial buffers.
struct Rung {
  std::string name;  ///< Empty where the workload has no other.
  std::vector<Launch> launches;
};

/// A problem of one size. Every rung leaves the same result in buffer 0.
struct Workload {
  std::vector<Bytes> buffers;
  std::vector<Rung> rungs;  ///< From naive to tuned.
  Expected expected;
};

/// How the content of buffer 0 differs from the CPU's result; empty if it does not.
inline std::string mismatch(const Expected& expected, const Bytes& output) {
  const std::size_t width = expected.element == Element::f64 ? 8 : 4;
  for (std::size_t i = 0; i < expected.values.size(); ++i) {
    const std::size_t index = i * expected.stride;
    if ((index + 1) * width > output.size()) return "the output ends before element " + std::to_string(index);
    const double found = expected.element == Element::f64   ? element_at<double>(output, index)
                         : expected.element == Element::f32 ? static_cast<double>(element_at<float>(output, index))
                                                            : element_at<std::uint32_t>(output, index);
    const double wanted = expected.values[i];
    if (std::abs(found - wanted) <= expected.tolerance * std::max(1.0, std::abs(wanted))) continue;
    std::ostringstream text;
    text.precision(12);
    text << "element " << index << " is " << found << ", but the CPU gives " << wanted;
    return text.str();
  }
  return {};
}

/// A linear congruential generator (Knuth's MMIX), because the standard distributions differ between libraries and
/// every machine must get the same input.
class Random {
 public:
  std::uint32_t word() {
    state_ = state_ * 6364136223846793005ULL + 1442695040888963407ULL;
    return static_cast<std::uint32_t>(state_ >> 32U);
  }

  /// Values in [0, 1).
  template <class Real>
  std::vector<Real> reals(std::size_t count) {
    std::vector<Real> values(count);
    for (Real& value : values) value = static_cast<Real>(word() >> 8U) / Real{1U << 24U};
    return values;
  }

 private:
  std::uint64_t state_ = 1;
};

constexpr std::size_t squared(int side) { return static_cast<std::size_t>(side) * static_cast<std::size_t>(side); }

}  // namespace portent::microbench
