#pragma once

#include <future>
#include <optional>
#include <vector>

#include "cli/profile/toolchain.hpp"

namespace portent {

/// One GPU at one moment, or the mean of several.
struct BoardReading {
  double power_w = 0;
  double busy_percent = 0;
  std::optional<double> core_mhz;
};

/// Asks the vendor's tool for the boards' power, a few times a second, from its construction until stop().
class PowerSampler {
 public:
  /// An empty query samples nothing.
  explicit PowerSampler(const CommandLine& query);

  /// The mean of the moments at which kernels kept a GPU busy. GPUs that were busy before the start are someone else's.
  /// Nothing if there were too few such moments.
  std::optional<BoardReading> stop();

 private:
  // Members end in reverse order: the broken promise stops the thread that the future then waits for.
  std::future<std::vector<BoardReading>> readings_;
  std::promise<void> stopped_;
};

}  // namespace portent
