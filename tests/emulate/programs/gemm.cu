// The one call is declared here, so that the test needs no cuBLAS.

#include "check.cuh"

extern "C" int cublasCreate_v2(void** handle) __attribute__((weak));
extern "C" int cublasSgemm_v2(void* handle, int transposes_a, int transposes_b, int m, int n, int k, const float* alpha,
                              const float* a, int lda, const float* b, int ldb, const float* beta, float* c, int ldc)
    __attribute__((weak));

int main() {
  constexpr int m = 48, n = 32, k = 16;
  float *a, *b, *c;
  for (float** matrix : {&a, &b, &c}) CALL(cudaMallocManaged(matrix, m * n * sizeof(float)));
  for (int i = 0; i < m * n; ++i) {
    a[i] = i % 5;
    b[i] = i % 7;
    c[i] = 1;
  }
  void* handle;
  const float alpha = 2, beta = 3;
  CALL(cublasCreate_v2(&handle));
  CALL(cublasSgemm_v2(handle, 0, 1, m, n, k, &alpha, a, m, b, n, &beta, c, m));
  CALL(cudaDeviceSynchronize());
  for (int i = 0; i < m * n; ++i) {
    for (int j = 0; j < k; ++j) c[i] -= alpha * a[i % m + j * m] * b[i / m + j * n];
    EXPECT(c[i] == beta);
  }
}
