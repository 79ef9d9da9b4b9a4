#pragma once

// Enough of CUDA for the kernels to compile as C++ and run on the CPU, with each thread of a block a coroutine.

#include <math.h>

#include <algorithm>
#include <cstring>
#include <functional>

#include "microbench/gpu/launch.hpp"

#define __global__
#define __device__
#define __shared__ static

struct uint3 {
  unsigned x, y, z;
};
struct uint4 {
  unsigned x, y, z, w;
};
struct float4 {
  float x, y, z, w;
};
struct __half2 {
  _Float16 low, high;
};

inline uint3 threadIdx;
inline uint3 blockIdx;
inline uint3 blockDim;
inline uint3 gridDim;

/// Calls `kernel` for every thread. The threads of a block must all meet the same barriers and shuffles.
void run_grid(portent::microbench::Shape grid, portent::microbench::Shape block, const std::function<void()>& kernel);
void __syncthreads();
/// The value that lane `source` of this thread's warp passes.
double value_of_lane(double value, unsigned source);

template <class T>
T __shfl_xor_sync(unsigned /*lanes*/, T value, int mask) {
  return static_cast<T>(value_of_lane(value, (threadIdx.x % 32) ^ mask));
}

template <class T>
T __shfl_up_sync(unsigned /*lanes*/, T value, unsigned distance) {
  const unsigned lane = threadIdx.x % 32;
  return static_cast<T>(value_of_lane(value, lane >= distance ? lane - distance : lane));
}

template <class T>
void atomicAdd(T* address, T value) {
  *address += value;
}

using std::max;
using std::min;
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline uint4 make_uint4(unsigned x, unsigned y, unsigned z, unsigned w) { return {x, y, z, w}; }
inline float4 make_float4(float x, float y, float z, float w) { return {x, y, z, w}; }

inline unsigned __float_as_uint(float value) {
  unsigned bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

inline __half2 __floats2half2_rn(float low, float high) {
  return {static_cast<_Float16>(low), static_cast<_Float16>(high)};
}
inline __half2 __float2half2_rn(float both) { return __floats2half2_rn(both, both); }
inline float __low2float(__half2 pair) { return static_cast<float>(pair.low); }
inline float __high2float(__half2 pair) { return static_cast<float>(pair.high); }

inline __half2 __hfma2(__half2 a, __half2 b, __half2 c) {
  const auto fused = [](_Float16 x, _Float16 y, _Float16 z) {
    return static_cast<_Float16>(static_cast<double>(x) * static_cast<double>(y) + static_cast<double>(z));
  };
  return {fused(a.low, b.low, c.low), fused(a.high, b.high, c.high)};
}
