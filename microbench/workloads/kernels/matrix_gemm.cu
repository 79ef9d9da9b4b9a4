#include "../../gpu/device.cuh"

// A warp or wavefront holds a 16 x 16 tile of results, and adds to it the product of two 16 x 16 tiles of halves.
#if PORTENT_SM >= 700
#include <mma.h>

struct MatrixTile {
  static constexpr int lanes = 32;
  nvcuda::wmma::fragment<nvcuda::wmma::accumulator, 16, 16, 16, float> sums;

  __device__ MatrixTile() { nvcuda::wmma::fill_fragment(sums, 0.0F); }

  __device__ void add_product(const unsigned short* a_rows, const unsigned short* b_columns, int pitch) {
    namespace wmma = nvcuda::wmma;
    wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> a;
    wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> b;
    wmma::load_matrix_sync(a, reinterpret_cast<const __half*>(a_rows), pitch);
    wmma::load_matrix_sync(b, reinterpret_cast<const __half*>(b_columns), pitch);
    wmma::mma_sync(sums, a, b, sums);
  }

  __device__ void store(float* c, int pitch) const {
    nvcuda::wmma::store_matrix_sync(c, sums, pitch, nvcuda::wmma::mem_row_major);
  }
};
#elif PORTENT_CDNA >= 1
/// Lane l holds four values from 4 (l / 16) on: of row l % 16 of A, and of column l % 16 of B and of the result.
struct MatrixTile {
  static constexpr int lanes = 64;
  using Halves = _Float16 __attribute__((ext_vector_type(4), may_alias));
  using Floats = float __attribute__((ext_vector_type(4)));
  Floats sums = 0;

  __device__ static int line() { return threadIdx.x % 16; }
  __device__ static int first() { return 4 * (threadIdx.x % lanes / 16); }

  __device__ void add_product(const unsigned short* a_rows, const unsigned short* b_columns, int pitch) {
    const Halves a = *reinterpret_cast<const Halves*>(a_rows + line() * pitch + first());
    const Halves b = *reinterpret_cast<const Halves*>(b_columns + line() * pitch + first());
    sums = __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, sums, 0, 0, 0);
  }

  __device__ void store(float* c, int pitch) const {
    for (int i = 0; i < 4; ++i) c[(first() + i) * pitch + line()] = sums[i];
  }
};
#endif

/// C = A B in FP32 for n x n matrices of halves, A by rows and B by columns, n a multiple of 64. A block of 256 threads
/// computes 64 x 64 results. Does nothing on an architecture without matrix units.
extern "C" __global__ void matrix_gemm([[maybe_unused]] float* c, [[maybe_unused]] const unsigned short* a,
                                       [[maybe_unused]] const unsigned short* b, [[maybe_unused]] int n) {
#if PORTENT_SM >= 700 || PORTENT_CDNA >= 1
  constexpr int side = 64;
  constexpr int depth = 32;
  constexpr int pitch = depth + 8;  // Spreads the rows over the banks.
  constexpr int tiles_per_warp = 16 * MatrixTile::lanes / 256;
  __shared__ __attribute__((aligned(32))) unsigned short a_rows[side * pitch];
  __shared__ __attribute__((aligned(32))) unsigned short b_columns[side * pitch];
  const int first_tile = threadIdx.x / MatrixTile::lanes * tiles_per_warp;
  const int row = 16 * (first_tile / 4);
  const int column = 16 * (first_tile % 4);
  // Each thread copies eight halves of A and eight of B.
  const int line = threadIdx.x / 4;
  const int offset = 8 * (threadIdx.x % 4);
  const auto copy = [](unsigned short* to, const unsigned short* from) {
    *reinterpret_cast<uint4*>(to) = *reinterpret_cast<const uint4*>(from);
  };
  MatrixTile tiles[tiles_per_warp];
  for (int first = 0; first < n; first += depth) {
    copy(a_rows + line * pitch + offset, a + (blockIdx.y * side + line) * n + first + offset);
    copy(b_columns + line * pitch + offset, b + (blockIdx.x * side + line) * n + first + offset);
    __syncthreads();
    for (int k = 0; k < depth; k += 16) {
      for (int i = 0; i < tiles_per_warp; ++i) {
        tiles[i].add_product(a_rows + row * pitch + k, b_columns + (column + 16 * i) * pitch + k, pitch);
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < tiles_per_warp; ++i) {
    tiles[i].store(c + (blockIdx.y * side + row) * n + blockIdx.x * side + column + 16 * i, n);
  }
#endif
}
