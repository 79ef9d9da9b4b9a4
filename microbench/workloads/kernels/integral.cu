#include "../../gpu/device.cuh"

// The integral image of n x n pixels is a running sum along the rows, then one down the columns.

/// A thread sums a row, so neighbouring threads work a whole row apart.
extern "C" __global__ void integral_rows_naive(unsigned* out, const unsigned* in, int n) {
  const int y = global_x();
  if (y >= n) return;
  unsigned sum = 0;
  for (int x = 0; x < n; ++x) out[y * n + x] = sum += in[y * n + x];
}

/// A thread sums a column: coalesced, but n threads are too few to fill a GPU.
extern "C" __global__ void integral_columns_naive(unsigned* out, const unsigned* in, int n) {
  const int x = global_x();
  if (x >= n) return;
  unsigned sum = 0;
  for (int y = 0; y < n; ++y) out[y * n + x] = sum += in[y * n + x];
}

constexpr int scan_threads = 256;

/// Over the threads of a block: the sum up to and including this thread's value, and the sum of all.
struct BlockSums {
  unsigned running;
  unsigned total;
};

__device__ inline BlockSums scan_in_shared(unsigned value) {
  __shared__ unsigned sums[scan_threads];
  const int thread = threadIdx.x;
  sums[thread] = value;
  __syncthreads();
  for (int distance = 1; distance < scan_threads; distance *= 2) {
    if (thread >= distance) value += sums[thread - distance];
    __syncthreads();
    sums[thread] = value;
    __syncthreads();
  }
  return {value, sums[scan_threads - 1]};
}

__device__ inline BlockSums scan_by_shuffles(unsigned value) {
  constexpr int groups = scan_threads / group_lanes;
  __shared__ unsigned group_sums[groups];
  const int lane = threadIdx.x % group_lanes;
  const int own_group = threadIdx.x / group_lanes;
  for (int distance = 1; distance < group_lanes; distance *= 2) {
    const unsigned earlier = shuffle_up(value, distance);
    if (lane >= distance) value += earlier;
  }
  if (lane == group_lanes - 1) group_sums[own_group] = value;
  __syncthreads();
  BlockSums sums{value, 0};
  for (int group = 0; group < groups; ++group) {
    if (group < own_group) sums.running += group_sums[group];
    sums.total += group_sums[group];
  }
  return sums;
}

template <BlockSums (*Scan)(unsigned)>
__device__ inline void scan_row(unsigned* out, const unsigned* in, int n) {
  const int row_start = blockIdx.x * n;
  unsigned carry = 0;
  for (int first = 0; first < n; first += scan_threads) {
    const int x = first + threadIdx.x;
    const BlockSums sums = Scan(x < n ? in[row_start + x] : 0U);
    if (x < n) out[row_start + x] = carry + sums.running;
    carry += sums.total;
    __syncthreads();
  }
}

/// Coalesces: a block of 256 threads sums a row, in shared memory.
extern "C" __global__ void integral_rows_shared(unsigned* out, const unsigned* in, int n) {
  scan_row<scan_in_shared>(out, in, n);
}

/// Replaces all but two of the barriers by shuffles.
extern "C" __global__ void integral_rows_shuffle(unsigned* out, const unsigned* in, int n) {
  scan_row<scan_by_shuffles>(out, in, n);
}

/// Fills the GPU: in blocks of 32 x 16, sixteen threads share a column, and each takes eight rows at a time.
extern "C" __global__ void integral_columns_split(unsigned* out, const unsigned* in, int n) {
  constexpr int parts = 16;
  constexpr int part_rows = 8;
  __shared__ unsigned part_sums[parts][32];
  const int x = global_x();
  const int own_part = threadIdx.y;
  unsigned carry = 0;
  for (int first = 0; first < n; first += parts * part_rows) {
    const int top = first + own_part * part_rows;
    unsigned running[part_rows];
    unsigned sum = 0;
    for (int i = 0; i < part_rows; ++i) running[i] = sum += x < n && top + i < n ? in[(top + i) * n + x] : 0U;
    part_sums[own_part][threadIdx.x] = sum;
    __syncthreads();
    unsigned above = carry;
    for (int part = 0; part < parts; ++part) {
      if (part < own_part) above += part_sums[part][threadIdx.x];
      carry += part_sums[part][threadIdx.x];
    }
    for (int i = 0; i < part_rows; ++i) {
      if (x < n && top + i < n) out[(top + i) * n + x] = above + running[i];
    }
    __syncthreads();
  }
}
