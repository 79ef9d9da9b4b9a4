#include "../../gpu/device.cuh"

/// Relaxes the interior points of one colour of an n x n grid, in place. A thread takes one point of that colour.
extern "C" __global__ void sor_sweep(double* grid, int n, int colour, double omega) {
  const int y = global_y();
  const int x = 2 * global_x() + ((y + colour) & 1);
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  const int i = y * n + x;
  const double mean = 0.25 * (grid[i - n] + grid[i + n] + grid[i - 1] + grid[i + 1]);
  grid[i] += omega * (mean - grid[i]);
}
