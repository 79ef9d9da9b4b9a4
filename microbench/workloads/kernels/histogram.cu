#include "../../gpu/device.cuh"

/// Adds the bytes of n words to 256 bins. Blocks of 256 threads, any number of them.
extern "C" __global__ void histogram(unsigned* bins, const unsigned* words, int n) {
  __shared__ unsigned block_bins[256];
  block_bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = global_x(); i < n; i += grid_threads()) {
    const unsigned word = words[i];
    for (int shift = 0; shift < 32; shift += 8) atomicAdd(&block_bins[(word >> shift) & 255U], 1U);
  }
  __syncthreads();
  atomicAdd(&bins[threadIdx.x], block_bins[threadIdx.x]);
}
