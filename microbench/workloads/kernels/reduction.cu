#include "../../gpu/device.cuh"

/// Adds the n values to *total. Blocks of 256 threads, any number of them.
extern "C" __global__ void reduction(float* total, const float* values, int n) {
  constexpr int groups = 256 / group_lanes;
  __shared__ float group_sums[groups];
  float sum = 0;
  for (int i = global_x(); i < n; i += grid_threads()) sum += values[i];
  for (int mask = group_lanes / 2; mask > 0; mask /= 2) sum += shuffle_xor(sum, mask);
  if (threadIdx.x % group_lanes == 0) group_sums[threadIdx.x / group_lanes] = sum;
  __syncthreads();
  if (threadIdx.x != 0) return;
  for (int group = 1; group < groups; ++group) sum += group_sums[group];
  atomicAdd(total, sum);
}
