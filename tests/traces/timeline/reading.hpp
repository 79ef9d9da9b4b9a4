#pragma once

#include <doctest/doctest.h>

#include <string>

#include "tests/support/support.hpp"
#include "traces/import/import.hpp"

namespace portent::test {

inline Trace read_text(const std::string& text) {
  Source source = Source::from_memory("input", text);
  return read_input(source);
}

inline std::string error_reading(const std::string& text) {
  return error_of([&] { read_text(text); });
}

/// Equal but for rounding, however small.
inline doctest::Approx near(double value) { return doctest::Approx(value).scale(0).epsilon(1e-9); }

inline std::int64_t launches_of(const Trace& trace) {
  std::int64_t launches = 0;
  for (const Kernel& kernel : trace.kernels) launches += kernel.launches;
  return launches;
}

inline double kernel_time_s(const Trace& trace) {
  double time_s = 0;
  for (const Kernel& kernel : trace.kernels)
    time_s += *kernel.observed.duration_s * static_cast<double>(kernel.launches);
  return time_s;
}

}  // namespace portent::test
