#include "../../gpu/device.cuh"

/// C = A B for row-major n x n matrices, n a multiple of 64. A block of 16 x 16 threads computes 64 x 64 results.
extern "C" __global__ void sgemm(float* c, const float* a, const float* b, int n) {
  constexpr int side = 16;
  constexpr int per_thread = 4;
  constexpr int tile = side * per_thread;
  __shared__ float a_tile[tile][side];
  __shared__ float b_tile[side][tile];
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.y * tile + y;
  const int column = blockIdx.x * tile + x;
  float sums[per_thread][per_thread] = {};
  for (int first = 0; first < n; first += side) {
    for (int i = 0; i < per_thread; ++i) {
      a_tile[y + i * side][x] = a[(row + i * side) * n + first + x];
      b_tile[y][x + i * side] = b[(first + y) * n + column + i * side];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < side; ++k) {
      for (int i = 0; i < per_thread; ++i) {
        for (int j = 0; j < per_thread; ++j) sums[i][j] += a_tile[y + i * side][k] * b_tile[k][x + j * side];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < per_thread; ++i) {
    for (int j = 0; j < per_thread; ++j) c[(row + i * side) * n + column + j * side] = sums[i][j];
  }
}
