// Launches in two processes, and once more as it exits.

#include <sys/wait.h>
#include <unistd.h>

#include "check.cuh"

__managed__ int cells[4096];

__global__ void in_child() { cells[threadIdx.x] += 1; }
__global__ void in_parent() { cells[threadIdx.x] += 2; }
__global__ void at_exit() { cells[threadIdx.x] += 4; }

int main() {
  if (fork() == 0) {
    for (int i = 0; i < 2; ++i) in_child<<<1, 32>>>();
    return cudaDeviceSynchronize();
  }
  for (int i = 0; i < 3; ++i) in_parent<<<1, 32>>>();
  int status = 0;
  wait(&status);
  std::atexit([] { at_exit<<<1, 32>>>(); });
  return status;
}
