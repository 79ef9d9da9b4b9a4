// One product of small whole numbers, through WMMA and mma.sync; and a cluster's shared memory.

#include <cooperative_groups.h>
#include <mma.h>

#include "check.cuh"

constexpr int side = 16;

__global__ void with_wmma(const half* a, const half* b, float* c) {
  namespace wmma = nvcuda::wmma;
  wmma::fragment<wmma::matrix_a, side, side, side, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, side, side, side, half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, side, side, side, float> sum;
  wmma::fill_fragment(sum, 0);
  wmma::load_matrix_sync(left, a, side);
  wmma::load_matrix_sync(right, b, side);
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(c, sum, side, wmma::mem_row_major);
}

// Each block makes eight columns.
__global__ void with_mma(const half* a, const half* b, float* c) {
  __shared__ alignas(16) half tile[side * side];
  for (int i = threadIdx.x; i < side * side; i += 32) tile[i] = a[i];
  __syncwarp();
  unsigned left[4];
  const auto row =
      static_cast<unsigned>(__cvta_generic_to_shared(tile + threadIdx.x % 16 * side + threadIdx.x / 16 * 8));
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(left[0]), "=r"(left[1]), "=r"(left[2]), "=r"(left[3])
               : "r"(row)
               : "memory");
  const int group = threadIdx.x / 4, pair = threadIdx.x % 4 * 2;
  const auto* right = reinterpret_cast<const unsigned*>(b + (blockIdx.x * 8 + group) * side + pair);
  float sum[4] = {};
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
      : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right[0]), "r"(right[4]));
  for (int i = 0; i < 4; ++i) c[(group + i / 2 * 8) * side + blockIdx.x * 8 + pair + i % 2] = sum[i];
}

__global__ void __cluster_dims__(2, 1, 1) swap_in_cluster(float* out) {
  __shared__ float own;
  const cooperative_groups::cluster_group cluster = cooperative_groups::this_cluster();
  own = blockIdx.x;
  cluster.sync();
  out[blockIdx.x] = *cluster.map_shared_rank(&own, cluster.block_rank() ^ 1);
  cluster.sync();
}

int main() {
  half *a, *b;
  float* c;
  for (half** matrix : {&a, &b}) CALL(cudaMallocManaged(matrix, side * side * sizeof(half)));
  CALL(cudaMallocManaged(&c, side * side * sizeof(float)));
  for (int i = 0; i < side * side; ++i) {
    a[i] = i * i % 7 - 3;
    b[i] = i % 11 - 5;
  }
  const auto check_product = [&] {
    CALL(cudaDeviceSynchronize());
    for (int i = 0; i < side * side; ++i) {
      for (int k = 0; k < side; ++k) c[i] -= float(a[i / side * side + k]) * float(b[i % side * side + k]);
      EXPECT(c[i] == 0);
    }
  };
  with_wmma<<<1, 32>>>(a, b, c);
  check_product();
  with_mma<<<2, 32>>>(a, b, c);
  check_product();
  swap_in_cluster<<<4, 1>>>(c);
  CALL(cudaDeviceSynchronize());
  for (int i = 0; i < 4; ++i) EXPECT(c[i] == (i ^ 1));
}
