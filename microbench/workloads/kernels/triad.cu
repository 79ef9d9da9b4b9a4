#include "../../gpu/device.cuh"

/// a = b + scale x c.
extern "C" __global__ void triad(float* a, const float* b, const float* c, float scale, int n) {
  const int i = global_x();
  if (i < n) a[i] = b[i] + scale * c[i];
}
