#pragma once

#include <future>
#include <optional>
#include <vector>

#include "cli/profile/toolchain.hpp"

namespace portent {

/// One GPU at one moment, or the mean of several.
struct BoardReading {
  std::optional<double> power_w;  ///< Of a module's dies only the first has one, which is that of them all.
  double busy_percent = 0;
  std::optional<double> core_mhz;
};

/// What the vendor's tool said of every GPU, in its order, before a run and at moments of it.
struct PowerLog {
  std::vector<BoardReading> before;
  std::vector<std::vector<BoardReading>> during;
};

/// The mean of the moments at which kernels kept a GPU busy, with its own share of the power where a module has several
/// dies. Modules that were busy before the start are someone else's. Nothing if there were too few such moments.
std::optional<BoardReading> busy_reading(const PowerLog& log, int module_dies);

/// Asks the vendor's tool for the boards' power, a few times a second, from its construction until stop().
class PowerSampler {
 public:
  /// An empty query samples nothing.
  explicit PowerSampler(const CommandLine& query);

  PowerLog stop();

 private:
  // Members end in reverse order: the broken promise stops the thread that the future then waits for.
  std::future<PowerLog> log_;
  std::promise<void> stopped_;
};

}  // namespace portent
