// The first launch has nothing to do, and the others update 4 MiB.

#include "check.cuh"

__global__ void bump(int* cells, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) cells[i] += 1;
}

int main() {
  constexpr int count = 1 << 20;
  int* cells;
  CALL(cudaMalloc(&cells, count * sizeof(int)));
  for (int i = 0; i < 5; ++i) bump<<<count / 256, 256>>>(cells, i == 0 ? 0 : count);
  return cudaDeviceSynchronize();
}
