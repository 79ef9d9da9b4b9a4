#include <cooperative_groups.h>

namespace groups = cooperative_groups;

struct alignas(64) TensorMap {
  char bytes[128];
};

__global__ void mirror_grid(int* values) {
  const groups::grid_group grid = groups::this_grid();
  const int value = values[grid.size() - 1 - grid.thread_rank()];
  grid.sync();
  values[grid.thread_rank()] = value;
}

__global__ void __cluster_dims__(2) swap_blocks(int* values) {
  __shared__ int own[64];
  const groups::cluster_group cluster = groups::this_cluster();
  int& value = values[blockIdx.x * 64 + threadIdx.x];
  own[threadIdx.x] = value;
  cluster.sync();
  value = cluster.map_shared_rank(own, cluster.block_rank() ^ 1)[threadIdx.x];
  cluster.sync();
}

__global__ void clear_rows(float** rows) { rows[blockIdx.x][threadIdx.x] = 0; }

__global__ void blur(cudaTextureObject_t image, float* out) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int i = 0; i < 9; ++i) sum += tex2D<float>(image, x + i % 3, y + i / 3);
  out[y * gridDim.x * blockDim.x + x] = sum;
}

__global__ void store_tiles(const __grid_constant__ TensorMap map) {
  __shared__ alignas(128) int tile[256];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  if (threadIdx.x != 0) return;
  asm volatile("cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {%1}], [%2];" ::"l"(&map),
               "r"(blockIdx.x * 256), "r"(static_cast<unsigned>(__cvta_generic_to_shared(tile)))
               : "memory");
}
