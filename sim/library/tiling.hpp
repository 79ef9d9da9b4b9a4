#pragma once

#include "sim/library/pipe.hpp"

namespace portent {

/// `batch` products of an m x k and a k x n matrix.
struct GemmShape {
  double m = 1;
  double n = 1;
  double k = 1;
  double batch = 1;

  double flops() const { return 2 * m * n * k * batch; }
};

/// Seconds of the fastest kernel that a library could pick, at settings.core_mhz, if DRAM kept up.
double tiled_seconds(const GemmShape& shape, const LibraryPipe& pipe, const Device& device, const Settings& settings,
                     const LibraryConstants& constants);

}  // namespace portent
