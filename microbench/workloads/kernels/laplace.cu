#include "../../gpu/device.cuh"

// Each kernel applies the five-point Laplace filter to an n x n image whose edge pixels repeat outwards, and makes one
// change to the kernel before it. Blocks of 32 x 8 threads.

template <class Real>
__device__ inline float laplacian(Real centre, Real up, Real down, Real left, Real right) {
  return static_cast<float>(up + down + left + right - Real{4} * centre);
}

template <class Real>
__device__ inline void laplace_pixel(float* out, const float* in, int n, int x, int y) {
  if (x >= n || y >= n) return;
  out[y * n + x] = laplacian<Real>(in[y * n + x], in[max(y - 1, 0) * n + x], in[min(y + 1, n - 1) * n + x],
                                   in[y * n + max(x - 1, 0)], in[y * n + min(x + 1, n - 1)]);
}

/// Neighbouring threads go down a column, and compute in double precision.
extern "C" __global__ void laplace_naive(float* out, const float* in, int n) {
  laplace_pixel<double>(out, in, n, global_y(), global_x());
}

/// Neighbouring threads go along a row.
extern "C" __global__ void laplace_coalesced(float* out, const float* in, int n) {
  laplace_pixel<double>(out, in, n, global_x(), global_y());
}

/// Computes in single precision.
extern "C" __global__ void laplace_single(float* out, const float* in, int n) {
  laplace_pixel<float>(out, in, n, global_x(), global_y());
}

/// A thread filters four pixels of each of Rows rows. n is a multiple of 4 and of Rows.
template <int Rows>
__device__ inline void laplace_quads(float* __restrict__ out, const float* __restrict__ in, int n) {
  const int x = 4 * global_x();
  const int top = Rows * global_y();
  if (x >= n || top >= n) return;
  const auto quad = [&](int y) { return *reinterpret_cast<const float4*>(in + y * n + x); };
  float4 up = quad(max(top - 1, 0));
  float4 here = quad(top);
#pragma unroll
  for (int row = 0; row < Rows; ++row) {
    const int y = top + row;
    const float4 down = quad(min(y + 1, n - 1));
    const float left = in[y * n + max(x - 1, 0)];
    const float right = in[y * n + min(x + 4, n - 1)];
    *reinterpret_cast<float4*>(out + y * n + x) = make_float4(
        laplacian<float>(here.x, up.x, down.x, left, here.y), laplacian<float>(here.y, up.y, down.y, here.x, here.z),
        laplacian<float>(here.z, up.z, down.z, here.y, here.w), laplacian<float>(here.w, up.w, down.w, here.z, right));
    up = here;
    here = down;
  }
}

/// Loads and stores 16 bytes at a time.
extern "C" __global__ void laplace_wide(float* out, const float* in, int n) { laplace_quads<1>(out, in, n); }

/// Keeps rows in registers for the rows below them.
extern "C" __global__ void laplace_reuse(float* out, const float* in, int n) { laplace_quads<4>(out, in, n); }
