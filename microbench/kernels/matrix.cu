#include "chains.cuh"

#if PORTENT_SM >= 700
#include <mma.h>
#endif

// A step multiplies two matrices of ones into a chain's accumulator, so the sum over a warp grows by the number of
// multiply-adds in the instruction.
namespace portent::microbench {

enum class MatrixInput { fp64, fp32, tf32, fp16, bf16, fp8, int8 };

template <MatrixInput>
struct MatrixChain : MissingChain {};

/// One lane's share of an accumulator. Its elements start as small whole numbers, so that the sums are exact.
template <class Sums, class Element, int Count>
struct Accumulator {
  Sums sums;
  __device__ void start(double first, double) {
    for (int i = 0; i < Count; ++i) sums[i] = static_cast<Element>(static_cast<int>(first * 16));
  }
  __device__ double value() const {
    double total = 0;
    for (int i = 0; i < Count; ++i) total += sums[i];
    return total;
  }
};

#if PORTENT_SM >= 700
template <class Input, class Sum, int Side, int Depth>
struct WmmaChain : Accumulator<Sum[Side * Side / 32], Sum, Side * Side / 32> {
  __device__ void step() {
    namespace wmma = nvcuda::wmma;
    wmma::fragment<wmma::matrix_a, Side, Side, Depth, Input, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, Side, Side, Depth, Input, wmma::col_major> b;
    wmma::fragment<wmma::accumulator, Side, Side, Depth, Sum> c;
    wmma::fill_fragment(a, 1.0F);
    wmma::fill_fragment(b, 1.0F);
    for (int i = 0; i < c.num_elements; ++i) c.x[i] = this->sums[i];
    wmma::mma_sync(c, a, b, c);
    for (int i = 0; i < c.num_elements; ++i) this->sums[i] = c.x[i];
  }
};

template <>
struct MatrixChain<MatrixInput::fp16> : WmmaChain<__half, float, 16, 16> {};
#endif

#if PORTENT_SM >= 720
template <>
struct MatrixChain<MatrixInput::int8> : WmmaChain<signed char, int, 16, 16> {};
#endif

#if PORTENT_SM >= 800
template <>
struct MatrixChain<MatrixInput::bf16> : WmmaChain<__nv_bfloat16, float, 16, 16> {};
/// Not through WMMA, which would be assembled into instructions of half this size.
template <>
struct MatrixChain<MatrixInput::tf32> : Accumulator<float[4], float, 4> {
  __device__ void step() {
    asm volatile(
        "mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(0x3f800000));
  }
};
template <>
struct MatrixChain<MatrixInput::fp64> : WmmaChain<double, double, 8, 4> {};
#endif

// Hopper and data-centre Blackwell lack this instruction. Their assembler emulates it, and takes the product of
// constants out of the loop.
#if (PORTENT_SM == 890 || PORTENT_SM >= 1200) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204
template <>
struct MatrixChain<MatrixInput::fp8> : Accumulator<float[4], float, 4> {
  __device__ void step() {
    asm volatile(
        "mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(0x38383838));
  }
};
#endif

#if PORTENT_CDNA >= 1
template <class Element, int Count>
using Vector = Element __attribute__((ext_vector_type(Count)));
template <class Element>
using MfmaChain = Accumulator<Vector<Element, 4>, Element, 4>;

template <>
struct MatrixChain<MatrixInput::fp32> : MfmaChain<float> {
  __device__ void step() { sums = __builtin_amdgcn_mfma_f32_16x16x4f32(1, 1, sums, 0, 0, 0); }
};

template <>
struct MatrixChain<MatrixInput::fp16> : MfmaChain<float> {
  __device__ void step() {
    const Vector<_Float16, 4> ones = 1;
    sums = __builtin_amdgcn_mfma_f32_16x16x16f16(ones, ones, sums, 0, 0, 0);
  }
};

template <>
struct MatrixChain<MatrixInput::bf16> : MfmaChain<float> {
  __device__ void step() {
    const Vector<short, 4> ones = 0x3f80;
#if PORTENT_CDNA == 1
    sums = __builtin_amdgcn_mfma_f32_16x16x8bf16(ones.xy, ones.xy, sums, 0, 0, 0);
#else
    sums = __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(ones, ones, sums, 0, 0, 0);
#endif
  }
};

template <>
struct MatrixChain<MatrixInput::int8> : MfmaChain<int> {
  __device__ void step() {
#if PORTENT_CDNA >= 3
    sums = __builtin_amdgcn_mfma_i32_16x16x32_i8(0x0101010101010101, 0x0101010101010101, sums, 0, 0, 0);
#else
    sums = __builtin_amdgcn_mfma_i32_16x16x16i8(0x01010101, 0x01010101, sums, 0, 0, 0);
#endif
  }
};
#endif

#if PORTENT_CDNA >= 2
template <>
struct MatrixChain<MatrixInput::fp64> : MfmaChain<double> {
  __device__ void step() { sums = __builtin_amdgcn_mfma_f64_16x16x4f64(1, 1, sums, 0, 0, 0); }
};
#endif

#if PORTENT_CDNA >= 3
template <>
struct MatrixChain<MatrixInput::fp8> : MfmaChain<float> {
  __device__ void step() {
#if defined(__gfx950__)
    constexpr long ones = 0x3838383838383838;
#else
    constexpr long ones = 0x4040404040404040;  // CDNA 3 has its own exponent bias.
#endif
    sums = __builtin_amdgcn_mfma_f32_16x16x32_fp8_fp8(ones, ones, sums, 0, 0, 0);
  }
};
#endif

PORTENT_CHAIN_KERNEL(matrix_fp64_x4, run_chains<MatrixChain<MatrixInput::fp64>, 4>)
PORTENT_CHAIN_KERNEL(matrix_fp32_x4, run_chains<MatrixChain<MatrixInput::fp32>, 4>)
PORTENT_CHAIN_KERNEL(matrix_tf32_x4, run_chains<MatrixChain<MatrixInput::tf32>, 4>)
PORTENT_CHAIN_KERNEL(matrix_fp16_x4, run_chains<MatrixChain<MatrixInput::fp16>, 4>)
PORTENT_CHAIN_KERNEL(matrix_bf16_x4, run_chains<MatrixChain<MatrixInput::bf16>, 4>)
PORTENT_CHAIN_KERNEL(matrix_fp8_x4, run_chains<MatrixChain<MatrixInput::fp8>, 4>)
PORTENT_CHAIN_KERNEL(matrix_int8_x4, run_chains<MatrixChain<MatrixInput::int8>, 4>)

}  // namespace portent::microbench
