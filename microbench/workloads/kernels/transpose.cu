#include "../../gpu/device.cuh"

// Each kernel transposes an n x n matrix, and makes one change to the kernel before it.

/// Blocks of 32 x 32 threads. Neighbouring threads write a whole row apart.
extern "C" __global__ void transpose_naive(float* out, const float* in, int n) {
  const int x = global_x();
  const int y = global_y();
  if (x < n && y < n) out[x * n + y] = in[y * n + x];
}

/// A block of 32 x BlockRows threads turns a tile of 32 x 32 in shared memory.
template <int Padding, int BlockRows>
__device__ inline void transpose_tile(float* out, const float* in, int n) {
  constexpr int side = 32;
  __shared__ float tile[side][side + Padding];
  const int left = blockIdx.x * side;
  const int top = blockIdx.y * side;
  const int x = threadIdx.x;
  for (int step = 0; step < side; step += BlockRows) {
    const int y = threadIdx.y + step;
    if (left + x < n && top + y < n) tile[y][x] = in[(top + y) * n + left + x];
  }
  __syncthreads();
  for (int step = 0; step < side; step += BlockRows) {
    const int y = threadIdx.y + step;
    if (top + x < n && left + y < n) out[(left + y) * n + top + x] = tile[x][y];
  }
}

/// Coalesces the writes. A column of the tile lies in one bank.
extern "C" __global__ void transpose_tiled(float* out, const float* in, int n) { transpose_tile<0, 32>(out, in, n); }

/// Removes the bank conflicts.
extern "C" __global__ void transpose_padded(float* out, const float* in, int n) { transpose_tile<1, 32>(out, in, n); }

/// Gives each thread four independent elements: blocks of 32 x 8.
extern "C" __global__ void transpose_coarsened(float* out, const float* in, int n) { transpose_tile<1, 8>(out, in, n); }
