#pragma once

// All that differs between CUDA and HIP in device code, matrix instructions aside.

#if defined(__HIP__)
#include <hip/hip_runtime.h>
#endif

// Which matrix instructions the architecture being compiled has, by generation.
#if defined(__CUDA_ARCH__)
#define PORTENT_SM __CUDA_ARCH__
#else
#define PORTENT_SM 0
#endif
#if defined(__gfx940__) || defined(__gfx941__) || defined(__gfx942__) || defined(__gfx950__)
#define PORTENT_CDNA 3
#elif defined(__gfx90a__)
#define PORTENT_CDNA 2
#elif defined(__gfx908__)
#define PORTENT_CDNA 1
#else
#define PORTENT_CDNA 0
#endif

/// Shuffles work in groups of 32 lanes, so that one kernel suits warps of 32 and wavefronts of 64.
constexpr int group_lanes = 32;

template <class T>
__device__ inline T shuffle_up(T value, unsigned distance) {
#if defined(__HIP__)
  return __shfl_up(value, distance, group_lanes);
#else
  return __shfl_up_sync(0xffffffffU, value, distance);
#endif
}

template <class T>
__device__ inline T shuffle_xor(T value, int mask) {
#if defined(__HIP__)
  return __shfl_xor(value, mask, group_lanes);
#else
  return __shfl_xor_sync(0xffffffffU, value, mask);
#endif
}

__device__ inline int global_x() { return static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x); }
__device__ inline int global_y() { return static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y); }
__device__ inline int grid_threads() { return static_cast<int>(gridDim.x * blockDim.x); }
