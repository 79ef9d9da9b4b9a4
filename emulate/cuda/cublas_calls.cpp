// cuBLAS: its handles, its copies and its matrix products.

#include <memory>

#include "emulate/cuda/entry.hpp"
#include "emulate/gpu/gemm.hpp"
#include "emulate/gpu/transfers.hpp"

namespace portent::emulation {
namespace {

/// What a cublasHandle_t points to.
struct BlasHandle {
  void* stream = nullptr;
  int pointer_mode = 0;  ///< 1 where alpha and beta lie on the device.
  int math_mode = 0;
};

// Of cudaDataType, cublasComputeType_t and cublasMath_t.
constexpr int real_32 = 0;
constexpr int real_64 = 1;
constexpr int real_16 = 2;
constexpr int compute_16 = 64;
constexpr int compute_32 = 68;
constexpr int compute_64 = 70;
constexpr int compute_integers = 72;
constexpr int compute_fast = 74;
constexpr int tf32_math = 3;

ptx::Type type_of_data(int code) {
  static const std::map<int, std::string_view> names{{real_32, "f32"}, {real_64, "f64"}, {real_16, "f16"},
                                                     {3, "s8"},        {10, "s32"},      {14, "bf16"}};
  require(names.contains(code), Status::not_supported);
  return *ptx::parse_type(names.at(code));
}

/// The header turns a data type into a compute type for old callers.
ptx::Type type_of_scalars(int compute) {
  const int pair = compute & ~1;  // The odd ones are the pedantic forms.
  return *ptx::parse_type(pair == compute_16         ? "f16"
                          : pair == compute_64       ? "f64"
                          : pair == compute_integers ? "s32"
                                                     : "f32");
}

struct BlasMatrix {
  const void* start;
  int type;
  int leading;
  long long stride = 0;
};

struct BlasCall {
  const BlasHandle* handle;
  std::array<int, 2> transposes;
  std::array<int, 3> sizes;
  std::array<const void*, 2> scalars;
  std::array<BlasMatrix, 3> matrices;
  int compute;
  int batch = 1;
  bool has_tables = false;
};

int multiply(const BlasCall& call) {
  if (call.handle == nullptr) return 1;
  return blas_status(in_stream(call.handle->stream, [&](Gpu& gpu) {
    const auto operand = [&](std::size_t i) {
      const BlasMatrix& matrix = call.matrices[i];
      return GemmOperand{matrix.start, type_of_data(matrix.type), matrix.leading, matrix.stride,
                         i < 2 && call.transposes[i] != 0};
    };
    const Gemm gemm{call.sizes[0],
                    call.sizes[1],
                    call.sizes[2],
                    call.batch,
                    operand(0),
                    operand(1),
                    operand(2),
                    call.has_tables,
                    call.compute >= compute_fast || (call.handle->math_mode & tf32_math) == tf32_math};
    require(call.scalars[0] != nullptr && call.scalars[1] != nullptr);
    const auto read = [scalars = call.scalars, type = type_of_scalars(call.compute)] {
      return std::pair(number_at(scalars[0], type), number_at(scalars[1], type));
    };
    return [&gpu, gemm, read, now = read(), reads_late = call.handle->pointer_mode != 0](Stream& stream) {
      const auto [alpha, beta] = reads_late ? read() : now;
      run_gemm(gpu, stream, gemm, alpha, beta);
    };
  }));
}

int copy_matrix(int rows, int columns, int size, const void* from, int from_leading, void* to, int to_leading,
                void* stream, bool waits) {
  const auto bytes = [&](int elements) { return static_cast<std::size_t>(elements) * static_cast<std::size_t>(size); };
  return blas_status(in_stream(stream, [&](Gpu& gpu) {
    require(std::min({rows, columns, size, from_leading, to_leading}) >= 0);
    return copy_work(gpu, {to, bytes(to_leading)}, {from, bytes(from_leading)},
                     {bytes(rows), static_cast<std::size_t>(columns)}, CopyKind::inferred, waits);
  }));
}

}  // namespace

PORTENT_EXPORT int cublasCreate_v2(BlasHandle** handle) {
  *handle = new BlasHandle;
  return 0;
}

PORTENT_EXPORT int cublasDestroy_v2(BlasHandle* handle) {
  const std::unique_ptr<BlasHandle> owned(handle);
  return 0;
}

PORTENT_EXPORT const char* cublasGetStatusName(int status) {
  return status == 0    ? "CUBLAS_STATUS_SUCCESS"
         : status == 15 ? "CUBLAS_STATUS_NOT_SUPPORTED"
         : status == 7  ? "CUBLAS_STATUS_INVALID_VALUE"
                        : "CUBLAS_STATUS_EXECUTION_FAILED";
}
PORTENT_EXPORT const char* cublasGetStatusString(int status) { return cublasGetStatusName(status); }

#define PORTENT_BLAS_SETTING(name, member)                                                            \
  PORTENT_EXPORT int cublasSet##name(BlasHandle* handle, decltype(BlasHandle::member) value) {        \
    if (handle == nullptr) return 1;                                                                  \
    handle->member = value;                                                                           \
    return 0;                                                                                         \
  }                                                                                                   \
  PORTENT_EXPORT int cublasGet##name(const BlasHandle* handle, decltype(BlasHandle::member)* value) { \
    if (handle == nullptr) return 1;                                                                  \
    *value = handle->member;                                                                          \
    return 0;                                                                                         \
  }
PORTENT_BLAS_SETTING(Stream_v2, stream)
PORTENT_BLAS_SETTING(PointerMode_v2, pointer_mode)
PORTENT_BLAS_SETTING(MathMode, math_mode)

#define PORTENT_BLAS_COPIES(way)                                                                                   \
  PORTENT_EXPORT int cublas##way##Matrix(int rows, int columns, int size, const void* from, int from_leading,      \
                                         void* to, int to_leading) {                                               \
    return copy_matrix(rows, columns, size, from, from_leading, to, to_leading, nullptr, true);                    \
  }                                                                                                                \
  PORTENT_EXPORT int cublas##way##MatrixAsync(int rows, int columns, int size, const void* from, int from_leading, \
                                              void* to, int to_leading, void* stream) {                            \
    return copy_matrix(rows, columns, size, from, from_leading, to, to_leading, stream, false);                    \
  }                                                                                                                \
  PORTENT_EXPORT int cublas##way##VectorAsync(int count, int size, const void* from, int from_step, void* to,      \
                                              int to_step, void* stream) {                                         \
    return copy_matrix(1, count, size, from, from_step, to, to_step, stream, false);                               \
  }                                                                                                                \
  PORTENT_EXPORT int cublas##way##Vector(int count, int size, const void* from, int from_step, void* to,           \
                                         int to_step) {                                                            \
    return copy_matrix(1, count, size, from, from_step, to, to_step, nullptr, true);                               \
  }
PORTENT_BLAS_COPIES(Set)
PORTENT_BLAS_COPIES(Get)

#define PORTENT_GEMM_HEAD const BlasHandle *handle, int ta, int tb, int m, int n, int k, const void *alpha
#define PORTENT_TYPED_GEMMS(single, prefix, type, compute)                                                           \
  PORTENT_EXPORT int single(PORTENT_GEMM_HEAD, const void* a, int lda, const void* b, int ldb, const void* beta,     \
                            void* c, int ldc) {                                                                      \
    return multiply(                                                                                                 \
        {handle, {ta, tb}, {m, n, k}, {alpha, beta}, {{{a, type, lda}, {b, type, ldb}, {c, type, ldc}}}, compute});  \
  }                                                                                                                  \
  PORTENT_EXPORT int prefix##Batched(PORTENT_GEMM_HEAD, const void* a, int lda, const void* b, int ldb,              \
                                     const void* beta, void* c, int ldc, int batch) {                                \
    return multiply({handle,                                                                                         \
                     {ta, tb},                                                                                       \
                     {m, n, k},                                                                                      \
                     {alpha, beta},                                                                                  \
                     {{{a, type, lda}, {b, type, ldb}, {c, type, ldc}}},                                             \
                     compute,                                                                                        \
                     batch,                                                                                          \
                     true});                                                                                         \
  }                                                                                                                  \
  PORTENT_EXPORT int prefix##StridedBatched(PORTENT_GEMM_HEAD, const void* a, int lda, long long sa, const void* b,  \
                                            int ldb, long long sb, const void* beta, void* c, int ldc, long long sc, \
                                            int batch) {                                                             \
    return multiply({handle,                                                                                         \
                     {ta, tb},                                                                                       \
                     {m, n, k},                                                                                      \
                     {alpha, beta},                                                                                  \
                     {{{a, type, lda, sa}, {b, type, ldb, sb}, {c, type, ldc, sc}}},                                 \
                     compute,                                                                                        \
                     batch});                                                                                        \
  }
PORTENT_TYPED_GEMMS(cublasSgemm_v2, cublasSgemm, real_32, compute_32)
PORTENT_TYPED_GEMMS(cublasDgemm_v2, cublasDgemm, real_64, compute_64)
PORTENT_TYPED_GEMMS(cublasHgemm, cublasHgemm, real_16, compute_16)

PORTENT_EXPORT int cublasGemmEx(PORTENT_GEMM_HEAD, const void* a, int at, int lda, const void* b, int bt, int ldb,
                                const void* beta, void* c, int ct, int ldc, int compute) {
  return multiply({handle, {ta, tb}, {m, n, k}, {alpha, beta}, {{{a, at, lda}, {b, bt, ldb}, {c, ct, ldc}}}, compute});
}

PORTENT_EXPORT int cublasSgemmEx(PORTENT_GEMM_HEAD, const void* a, int at, int lda, const void* b, int bt, int ldb,
                                 const void* beta, void* c, int ct, int ldc) {
  return cublasGemmEx(handle, ta, tb, m, n, k, alpha, a, at, lda, b, bt, ldb, beta, c, ct, ldc, compute_32);
}

PORTENT_EXPORT int cublasGemmBatchedEx(PORTENT_GEMM_HEAD, const void* a, int at, int lda, const void* b, int bt,
                                       int ldb, const void* beta, void* c, int ct, int ldc, int batch, int compute) {
  return multiply(
      {handle, {ta, tb}, {m, n, k}, {alpha, beta}, {{{a, at, lda}, {b, bt, ldb}, {c, ct, ldc}}}, compute, batch, true});
}

PORTENT_EXPORT int cublasGemmStridedBatchedEx(PORTENT_GEMM_HEAD, const void* a, int at, int lda, long long sa,
                                              const void* b, int bt, int ldb, long long sb, const void* beta, void* c,
                                              int ct, int ldc, long long sc, int batch, int compute) {
  return multiply({handle,
                   {ta, tb},
                   {m, n, k},
                   {alpha, beta},
                   {{{a, at, lda, sa}, {b, bt, ldb, sb}, {c, ct, ldc, sc}}},
                   compute,
                   batch});
}

}  // namespace portent::emulation
