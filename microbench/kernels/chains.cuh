#pragma once

#include "../gpu/device.cuh"
#include "constants.hpp"

namespace portent::microbench {

/// Hides a value from AMD's compiler, which would otherwise pack, merge or move the steps that are being counted.
template <class T>
__device__ inline void keep([[maybe_unused]] T& value) {
#if defined(__HIP_DEVICE_COMPILE__)
  asm volatile("" : "+v"(value));
#endif
}

__device__ inline unsigned folded(unsigned word) { return word; }
__device__ inline unsigned folded(uint4 words) { return words.x + words.y + words.z + words.w; }

/// Stands for an instruction that the architecture lacks: the sum stays 0.
struct MissingChain {
  __device__ void start(double, double) {}
  __device__ void step() {}
  __device__ double value() const { return 0; }
};

/// Each thread advances `Chains` independent chains of dependent steps, and writes the sum of their ends. Many warps of
/// many chains give a throughput, and one warp of one chain a latency. A Chain has start(x, y), from two values
/// in (0, 1), step() and value().
template <class Chain, int Chains>
__device__ inline void run_chains(double* ends, const double* starts, int trips, const Chain& prototype = {}) {
  Chain chains[Chains];
#pragma unroll
  for (int i = 0; i < Chains; ++i) {
    const int first = 2 * (static_cast<int>(threadIdx.x) % start_lanes * most_chains + i);
    chains[i] = prototype;
    chains[i].start(starts[first], starts[first + 1]);
  }
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
#pragma unroll
    for (int step = 0; step < steps_per_trip; ++step) chains[step % Chains].step();
  }
  double sum = 0;
#pragma unroll
  for (int i = 0; i < Chains; ++i) sum += chains[i].value();
  ends[global_x()] = sum;
}

}  // namespace portent::microbench

/// Defines the kernel `name`, which ends in _xN for N chains a thread, as a call of the function that follows.
#define PORTENT_CHAIN_KERNEL(name, ...) \
  extern "C" __global__ void name(double* ends, const double* starts, int trips) { __VA_ARGS__(ends, starts, trips); }
