#include "chains.cuh"

#if defined(__HIP__)
#include <hip/hip_fp16.h>
#elif defined(__CUDACC__)
#include <cuda_fp16.h>
#endif

namespace portent::microbench {

template <class Real>
struct FusedChain {
  Real x;
  __device__ void start(double first, double) { x = static_cast<Real>(first); }
  __device__ void step() {
    x = fma(x, x, static_cast<Real>(orbit_constant));
    keep(x);
  }
  __device__ double value() const { return x; }
};

// Older NVIDIA GPUs have no half-precision arithmetic.
#if PORTENT_SM == 0 || PORTENT_SM >= 530
struct HalfPairChain {
  __half2 x;
  __device__ void start(double first, double second) {
    x = __floats2half2_rn(static_cast<float>(first), static_cast<float>(second));
  }
  __device__ void step() { x = __hfma2(x, x, __float2half2_rn(static_cast<float>(orbit_constant))); }
  __device__ double value() const { return static_cast<double>(__low2float(x)) + __high2float(x); }
};
#else
using HalfPairChain = MissingChain;
#endif

struct IntegerPair {
  unsigned x;
  unsigned y;
  __device__ void start(double first, double second) {
    x = static_cast<unsigned>(first * 0x1p30);
    y = static_cast<unsigned>(second * 0x1p30) | 1U;
  }
  __device__ double value() const { return x; }
};

/// Fibonacci's rule uses every sum twice, so two additions cannot become one of three operands.
struct AddChain : IntegerPair {
  __device__ void step() {
    unsigned sum = x + y;
    keep(sum);
    y = x;
    x = sum;
  }
};

struct MadChain : IntegerPair {
  __device__ void step() {
    x = x * y + mad_increment;
    keep(x);
  }
};

/// Converts an integer to FP32 and takes the result's bits for the next. Converting back instead would change nothing
/// after the first step, which NVIDIA's assembler notices. On NVIDIA it rounds up: from sm_86 on, rounding to nearest
/// is I2FP, which does not use the unit of the other conversions. Both roundings end at the same fixed point.
struct ConversionChain : IntegerPair {
  __device__ void step() {
#if PORTENT_SM > 0
    x = __float_as_uint(__uint2float_ru(x));
#else
    x = __float_as_uint(static_cast<float>(x));
#endif
    keep(x);
  }
};

struct ShuffleChain : IntegerPair {
  __device__ void step() { x = shuffle_xor(x, 1); }
};

/// The bare hardware instruction, without the library's care for subnormal numbers.
struct RootChain : FusedChain<float> {
  __device__ void step() {
#if PORTENT_SM > 0
    asm volatile("rsqrt.approx.ftz.f32 %0, %0;" : "+f"(x));
#elif defined(__HIP_DEVICE_COMPILE__)
    x = __builtin_amdgcn_rsqf(x);
#else
    x = 1 / sqrtf(x);
#endif
  }
};

struct BarrierChain : FusedChain<float> {
  __device__ void step() {
    FusedChain<float>::step();
    __syncthreads();
  }
};

/// Each load gives the byte offset of the next, in the next row of the table. Lanes never share a bank.
template <class Entry>
struct SharedChain {
  static constexpr unsigned row_bytes = start_lanes * sizeof(Entry);
  const char* table;
  unsigned offset;
  __device__ void start(double first, double) {
    offset = static_cast<unsigned>(first * table_rows) * row_bytes + threadIdx.x % start_lanes * sizeof(Entry);
  }
  __device__ void step() { offset = folded(*reinterpret_cast<const Entry*>(table + offset)); }
  __device__ double value() const { return offset / row_bytes; }
};

template <class Entry, int Chains>
__device__ inline void run_shared_chains(double* ends, const double* starts, int trips) {
  constexpr unsigned entries = table_rows * start_lanes;
  constexpr unsigned entry_words = sizeof(Entry) / 4;
  __shared__ Entry table[entries];
  for (unsigned word = threadIdx.x; word < entries * entry_words; word += blockDim.x) {
    // The words of an entry add up to the offset.
    reinterpret_cast<unsigned*>(table)[word] = (word / entry_words + start_lanes) % entries * 4;
  }
  __syncthreads();
  run_chains<SharedChain<Entry>, Chains>(ends, starts, trips, {reinterpret_cast<const char*>(table), 0});
}

PORTENT_CHAIN_KERNEL(fp32_x1, run_chains<FusedChain<float>, 1>)
PORTENT_CHAIN_KERNEL(fp32_x2, run_chains<FusedChain<float>, 2>)
PORTENT_CHAIN_KERNEL(fp32_x4, run_chains<FusedChain<float>, 4>)
PORTENT_CHAIN_KERNEL(fp32_x8, run_chains<FusedChain<float>, 8>)
PORTENT_CHAIN_KERNEL(fp64_x1, run_chains<FusedChain<double>, 1>)
PORTENT_CHAIN_KERNEL(fp64_x8, run_chains<FusedChain<double>, 8>)
PORTENT_CHAIN_KERNEL(fp16_x8, run_chains<HalfPairChain, 8>)
PORTENT_CHAIN_KERNEL(int_add_x8, run_chains<AddChain, 8>)
PORTENT_CHAIN_KERNEL(int_mad_x1, run_chains<MadChain, 1>)
PORTENT_CHAIN_KERNEL(int_mad_x8, run_chains<MadChain, 8>)
PORTENT_CHAIN_KERNEL(special_x1, run_chains<RootChain, 1>)
PORTENT_CHAIN_KERNEL(special_x8, run_chains<RootChain, 8>)
PORTENT_CHAIN_KERNEL(conversion_x8, run_chains<ConversionChain, 8>)
PORTENT_CHAIN_KERNEL(shuffle_x8, run_chains<ShuffleChain, 8>)
PORTENT_CHAIN_KERNEL(barrier_x1, run_chains<BarrierChain, 1>)
PORTENT_CHAIN_KERNEL(shared_x1, run_shared_chains<unsigned, 1>)
PORTENT_CHAIN_KERNEL(shared_x8, run_shared_chains<unsigned, 8>)
PORTENT_CHAIN_KERNEL(shared_wide_x4, run_shared_chains<uint4, 4>)

}  // namespace portent::microbench
