#include "../../gpu/device.cuh"

/// y = A x, with A in compressed sparse rows. Eight neighbouring threads share a row.
extern "C" __global__ void spmv(float* y, const unsigned* row_starts, const unsigned* columns, const float* values,
                                const float* x, int rows) {
  constexpr int row_lanes = 8;
  const int row = global_x() / row_lanes;
  const int lane = global_x() % row_lanes;
  float sum = 0;
  if (row < rows) {
    const unsigned end = row_starts[row + 1];
    for (unsigned i = row_starts[row] + lane; i < end; i += row_lanes) sum += values[i] * x[columns[i]];
  }
  for (int mask = row_lanes / 2; mask > 0; mask /= 2) sum += shuffle_xor(sum, mask);
  if (row < rows && lane == 0) y[row] = sum;
}
