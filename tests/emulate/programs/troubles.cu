// Counts into one bin, and goes wrong as its argument says.

#include <string>

#include "check.cuh"

__global__ void count(int* bins, int bin) { atomicAdd(&bins[blockIdx.x == 2 && threadIdx.x == 5 ? bin : 0], 1); }

int main(int argc, char** argv) {
  const std::string trouble = argc > 1 ? argv[1] : "";
  int own = 0;
  int* bins;
  CALL(cudaMalloc(&bins, 16 * sizeof(int)));
  count<<<4096, 64>>>(trouble == "host" ? &own : bins, trouble == "overrun" ? 16 : 0);
  const cudaError_t status = cudaMemcpy(&own, bins, sizeof own, cudaMemcpyDeviceToHost);
  std::printf("%s: %d\n", cudaGetErrorName(status), own);
  std::fflush(stdout);
  if (trouble == "abort") std::abort();
  return trouble == "status" ? 7 : 0;
}
