#include "../../gpu/device.cuh"

/// The gravitational acceleration (x, y, z) of each of n bodies (x, y, z, mass). Blocks of 128 threads.
extern "C" __global__ void nbody(double* accelerations, const double* bodies, int n, double softening) {
  constexpr int tile_bodies = 128;
  __shared__ double tile[4 * tile_bodies];
  const int body = global_x();
  const double* self = bodies + 4 * min(body, n - 1);
  const double position[3] = {self[0], self[1], self[2]};
  double sum[3] = {};
  for (int first = 0; first < n; first += tile_bodies) {
    // Past the last body the tile holds bodies with no mass.
    for (int i = threadIdx.x; i < 4 * tile_bodies; i += tile_bodies) {
      tile[i] = 4 * first + i < 4 * n ? bodies[4 * first + i] : 0.0;
    }
    __syncthreads();
#pragma unroll 4
    for (int other = 0; other < tile_bodies; ++other) {
      const double dx = tile[4 * other] - position[0];
      const double dy = tile[4 * other + 1] - position[1];
      const double dz = tile[4 * other + 2] - position[2];
      const double inverse = rsqrt(softening + dx * dx + dy * dy + dz * dz);
      const double pull = tile[4 * other + 3] * inverse * inverse * inverse;
      sum[0] += pull * dx;
      sum[1] += pull * dy;
      sum[2] += pull * dz;
    }
    __syncthreads();
  }
  if (body >= n) return;
  for (int axis = 0; axis < 3; ++axis) accelerations[3 * body + axis] = sum[axis];
}
