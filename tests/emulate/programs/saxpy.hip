#include <hip/hip_runtime.h>

#include <vector>

#include "check.cuh"

__global__ void saxpy(float a, const float* x, float* y) {
  const unsigned i = hipBlockIdx_x * hipBlockDim_x + hipThreadIdx_x;
  y[i] += a * x[i];
}

int main() {
  constexpr int count = 8192;
  std::vector<float> values(count, 2);
  float *x, *y;
  for (float** buffer : {&x, &y}) {
    CALL(hipMalloc(buffer, count * sizeof(float)));
    CALL(hipMemcpy(*buffer, values.data(), count * sizeof(float), hipMemcpyHostToDevice));
  }
  hipLaunchKernelGGL(saxpy, dim3(count / 256), dim3(256), 0, 0, 3.0F, x, y);
  CALL(hipDeviceSynchronize());
  CALL(hipMemcpy(values.data(), y, count * sizeof(float), hipMemcpyDeviceToHost));
  for (const float value : values) EXPECT(value == 8);
  hipDeviceProp_t properties;
  CALL(hipGetDeviceProperties(&properties, 0));
  std::printf("%d SMs\n", properties.multiProcessorCount);
}
