// Each kernel computes something by a feature of the GPU and again by plain arithmetic, and traps where they differ.
// They run as one block of 128 threads, with one zeroed buffer of 4 KiB.

#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_pipeline.h>

#define EXPECT(condition) \
  if (!(condition)) __trap()

__constant__ int squares[5] = {0, 1, 4, 9, 16};
__device__ int seven = 7;
__device__ int* pointer_to_seven = &seven;

__global__ void shuffles(int*) {
  const int lane = threadIdx.x % 32;
  EXPECT(__shfl_sync(~0U, lane * 3, 5) == 15);
  EXPECT(__shfl_sync(~0U, lane, 1, 8) == lane / 8 * 8 + 1);
  EXPECT(__shfl_up_sync(~0U, lane, 3, 16) == (lane % 16 < 3 ? lane : lane - 3));
  EXPECT(__shfl_down_sync(~0U, lane, 3) == (lane > 28 ? lane : lane + 3));
  EXPECT(__shfl_xor_sync(~0U, lane * 0.5, 6) == (lane ^ 6) * 0.5);
  EXPECT(__reduce_add_sync(~0U, lane) == 496 && __reduce_min_sync(~0U, 3 - lane) == -28);
  const auto tile = cooperative_groups::tiled_partition<4>(cooperative_groups::this_thread_block());
  EXPECT(tile.shfl(lane, 3) == (lane | 3));
}

__global__ void votes(int*) {
  const int lane = threadIdx.x % 32;
  EXPECT(__ballot_sync(~0U, lane % 2) == 0xaaaaaaaa && __any_sync(~0U, lane == 9) && !__all_sync(~0U, lane != 9));
  EXPECT(__match_any_sync(~0U, lane / 8) == 0xffU << (lane / 8 * 8));
  if (lane < 4) EXPECT(__activemask() == 0xf && __ballot_sync(0xf, lane > 1) == 0xc);
  EXPECT(__syncthreads_count(threadIdx.x < 50) == 50 && __syncthreads_or(threadIdx.x == 99));
  EXPECT(!__syncthreads_and(threadIdx.x != 99));
}

__global__ void atomics(int* data) {
  __shared__ unsigned ring;
  if (threadIdx.x == 0) ring = 0;
  __syncthreads();
  atomicAdd(&data[0], threadIdx.x);
  atomicMin(&data[1], 5 - static_cast<int>(threadIdx.x));
  atomicOr(&data[2], 1 << threadIdx.x % 8);
  atomicAdd(reinterpret_cast<float*>(&data[3]), 0.25F);
  atomicAdd(reinterpret_cast<double*>(&data[4]), 0.5);
  atomicInc(&ring, 9);
  __syncthreads();
  EXPECT(data[0] == 8128 && data[1] == -122 && data[2] == 255 && ring == 128 % 10);
  EXPECT(__int_as_float(data[3]) == 32 && __hiloint2double(data[5], data[4]) == 64);
}

__global__ void lock_within_a_warp(int* data) {
  while (atomicCAS(&data[0], 0, 1) != 0) continue;
  static_cast<volatile int*>(data)[1] = static_cast<volatile int*>(data)[1] + 1;
  atomicExch(&data[0], 0);
  __syncthreads();
  EXPECT(data[1] == 128);
}

__global__ void memories(int* data) {
  __shared__ int4 tile[128];
  const int i = threadIdx.x;
  reinterpret_cast<int4*>(data)[i] = {i, i + 1, i + 2, i + 3};
  __syncthreads();
  __pipeline_memcpy_async(&tile[127 - i], &data[4 * i], 16, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  EXPECT(tile[i].x == 127 - i && tile[i].z == 129 - i && tile[i].w == 0);
  const int* either = i % 2 == 0 ? &tile[0].y : &data[5];
  EXPECT(*either == (i % 2 == 0 ? 128 : 2) && __isShared(either) == (i % 2 == 0));
  EXPECT(squares[i % 5] == i % 5 * (i % 5) && *pointer_to_seven == 7);
}

__global__ void halves(int*) {
  const float x = threadIdx.x;
  const half2 result = __hfma2(__floats2half2_rn(x, -x), __float2half2_rn(0.5F), __floats2half2_rn(1, 2));
  EXPECT(__low2float(result) == x / 2 + 1 && __high2float(result) == 2 - x / 2);
  EXPECT(__hlt(__float2half(x), __float2half(64.0F)) == (x < 64));
  EXPECT(__half2float(__float2half(2048 + 2 * x + 1)) == 2048 + 2 * x + (threadIdx.x % 2) * 2);  // Ties go to even.
  EXPECT(__bfloat162float(__hadd(__float2bfloat16(x), __float2bfloat16(x))) == 2 * x);
}

template <class Real>
__device__ void check_identities(Real x, Real tolerance) {
  EXPECT(fabs(sin(x) * sin(x) + cos(x) * cos(x) - 1) < tolerance);
  EXPECT(fabs(sin(2 * x) - 2 * sin(x) * cos(x)) < tolerance);
  EXPECT(fabs(exp(log(x)) / x - 1) < 16 * tolerance && fabs(pow(x, Real{1.5}) * rsqrt(x) / x - 1) < 16 * tolerance);
  EXPECT(fabs(atan(x) + atan(1 / x) - Real{1.5707963267948966}) < tolerance && fabs(erf(x) + erfc(x) - 1) < tolerance);
  EXPECT(fmod(x, Real{1}) == x - floor(x) && fabs(cbrt(x * x * x) / x - 1) < tolerance);
}

__global__ void library_functions(int*) {
  const float x = 0.3F + threadIdx.x * threadIdx.x * 37.0F;
  check_identities<float>(x, 1e-6F);
  check_identities<double>(x * 1e5, 1e-14);
}

__global__ void intrinsics(int*) {
  const unsigned i = threadIdx.x + 1;
  EXPECT(__popc((1U << i % 32) - 1) == i % 32 && __clz(1 << i % 32) == 31 - i % 32 && __ffs(8 << i % 8) == 4 + i % 8);
  EXPECT(__brev(__brev(i) >> 1) == i << 1 && __byte_perm(i, 0xab, 0x0444) == (i << 24 | 0xababab));
  EXPECT(__umul64hi(~0ULL, i) == i - 1 && __mul64hi(-1LL, i) == -1 && __mul24(i, -3) == -3 * static_cast<int>(i));
  EXPECT(__dp4a(static_cast<int>(i % 100 | 0xff00), 0x0302, 1) == static_cast<int>(i % 100 * 2) - 2);
  EXPECT(__float2int_rn(i + 0.5F) == i + i % 2 && __float2uint_rz(-1.0F * i) == 0 && __saturatef(i) == 1);
  EXPECT(__fadd_ru(i, 1e-12F) > i && __fadd_rz(i, 1e-12F) == i);
  EXPECT((static_cast<unsigned __int128>(~0ULL) + i) * 3 >> 64 == 3);
}
