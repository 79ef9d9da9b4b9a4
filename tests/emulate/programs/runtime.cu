// The calls of the runtime that programs commonly make. It is built with other_unit.cu.

#include <cooperative_groups.h>

#include <numeric>
#include <vector>

#include "check.cuh"

void add_five(int* value);

__constant__ int factors[2];
__device__ int total;
__managed__ int visits = 7;
static __device__ int step = 1;

static __global__ void add(int* value) { *value += step; }

__global__ void scale_rows(char* rows, std::size_t pitch) {
  int& value = reinterpret_cast<int*>(rows + blockIdx.x * pitch)[threadIdx.x];
  value *= factors[blockIdx.x % 2];
  atomicAdd(&total, value);
  atomicAdd(&visits, 1);
}

__global__ void reverse(int* values) {
  const cooperative_groups::grid_group grid = cooperative_groups::this_grid();
  const int value = values[grid.size() - 1 - grid.thread_rank()];
  grid.sync();
  values[grid.thread_rank()] = value;
}

__global__ void sample(cudaTextureObject_t texture, float* out) { *out = tex2D<float>(texture, 1.0F, 0.75F); }

__global__ void speak(int** table) {
  int* const own = new int(*table[1]);
  std::printf("%s %d %.2f\n", "said", *own, 0.5);
  delete own;
}

void check_memory() {
  constexpr int width = 10, height = 4, row_bytes = width * sizeof(int);
  int* pinned;
  CALL(cudaMallocHost(&pinned, row_bytes * height));
  std::fill_n(pinned, width * height, 1);
  char* rows;
  std::size_t pitch;
  CALL(cudaMallocPitch(&rows, &pitch, row_bytes, height));
  CALL(cudaMemcpy2D(rows, pitch, pinned, row_bytes, row_bytes, height, cudaMemcpyDefault));
  const int given[2] = {2, 3};
  CALL(cudaMemcpyToSymbol(factors, given, sizeof given));
  scale_rows<<<height, width>>>(rows, pitch);
  CALL(cudaMemcpy2D(pinned, row_bytes, rows, pitch, row_bytes, height, cudaMemcpyDeviceToHost));
  int sum = 0;
  CALL(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  EXPECT(sum == 100 && pinned[width] == 3 && visits == 47);

  CALL(cudaMemset(rows, 1, 4));
  add<<<1, 1>>>(reinterpret_cast<int*>(rows));
  add_five(reinterpret_cast<int*>(rows));
  CALL(cudaMemcpy(&sum, rows, sizeof sum, cudaMemcpyDeviceToHost));
  EXPECT(sum == 0x01010107);
  CALL(cudaFree(rows));
  EXPECT(cudaMalloc(&rows, std::size_t{1} << 44) == cudaErrorMemoryAllocation);
  EXPECT(cudaGetLastError() == cudaErrorMemoryAllocation && cudaGetLastError() == cudaSuccess);
}

void check_cooperative_launch() {
  cudaDeviceProp properties;
  int resident = 0;
  CALL(cudaGetDeviceProperties(&properties, 0));
  CALL(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, reverse, 256, 0));
  std::printf("%d.%d: %d SMs, %d blocks each\n", properties.major, properties.minor, properties.multiProcessorCount,
              resident);
  const int blocks = properties.multiProcessorCount;
  int* values;
  CALL(cudaMallocManaged(&values, blocks * 256 * sizeof(int)));
  std::iota(values, values + blocks * 256, 0);
  void* arguments[] = {&values};
  const auto* const kernel = reinterpret_cast<const void*>(reverse);
  CALL(cudaLaunchCooperativeKernel(kernel, blocks, 256, arguments));
  CALL(cudaDeviceSynchronize());
  for (int i = 0; i < blocks * 256; ++i) EXPECT(values[i] == blocks * 256 - 1 - i);
  EXPECT(cudaLaunchCooperativeKernel(kernel, blocks * resident + 1, 256, arguments) ==
         cudaErrorCooperativeLaunchTooLarge);
}

void check_texture() {
  const float texels[4] = {0, 2, 4, 6};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  CALL(cudaMallocArray(&resource.res.array.array, &format, 2, 2));
  CALL(cudaMemcpy2DToArray(resource.res.array.array, 0, 0, texels, 8, 8, 2, cudaMemcpyHostToDevice));
  cudaTextureDesc sampling{};
  sampling.filterMode = cudaFilterModeLinear;
  cudaTextureObject_t texture;
  CALL(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
  float* out;
  CALL(cudaMallocManaged(&out, sizeof(float)));
  sample<<<1, 1>>>(texture, out);
  CALL(cudaDeviceSynchronize());
  EXPECT(*out == 0.75F * 1 + 0.25F * 5);
}

void check_printing() {
  int** table;
  CALL(cudaMallocManaged(&table, 2 * sizeof(int*)));
  CALL(cudaMallocManaged(&table[1], sizeof(int)));
  *table[1] = 42;
  for (int i = 0; i < 2; ++i) speak<<<1, 1>>>(table);
  CALL(cudaDeviceSynchronize());
}

int main() {
  check_memory();
  check_cooperative_launch();
  check_texture();
  check_printing();
  cudaIpcMemHandle_t handle;
  for (int i = 0; i < 2; ++i) EXPECT(cudaIpcGetMemHandle(&handle, nullptr) == cudaErrorNotSupported);
}
