// Instantiates the kernels of CUB and Thrust. It is compiled to PTX and never run.

#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>

#include <cub/device/device_radix_sort.cuh>

struct Ascending {
  __device__ bool operator()(int a, int b) const { return a < b; }
};

void instantiate(void* storage, size_t& bytes, int* in, int* out, int count) {
  cub::DeviceRadixSort::SortKeys(storage, bytes, in, out, count);
  thrust::reduce(thrust::device, in, in + count);
  thrust::inclusive_scan(thrust::device, in, in + count, out);
  thrust::sort(thrust::device, in, in + count, Ascending{});
}
