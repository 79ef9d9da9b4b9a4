#include "chains.cuh"

namespace portent::microbench {

// The streams take 16 bytes a thread, and the grid covers the arrays exactly.

extern "C" __global__ void stream_write(uint4* out) {
  const unsigned first = 4U * global_x() * fill_factor;
  out[global_x()] = make_uint4(first, first + fill_factor, first + 2 * fill_factor, first + 3 * fill_factor);
}

extern "C" __global__ void stream_copy(uint4* out, const uint4* in) { out[global_x()] = in[global_x()]; }

extern "C" __global__ void stream_triad(uint4* out, const uint4* first, const uint4* second) {
  const uint4 b = first[global_x()];
  const uint4 c = second[global_x()];
  out[global_x()] = make_uint4(b.x + 3 * c.x, b.y + 3 * c.y, b.z + 3 * c.z, b.w + 3 * c.w);
}

/// A copy with `steps` multiply-adds on every word.
extern "C" __global__ void stream_intensity(float4* out, const uint4* in, int steps) {
  const uint4 words = in[global_x()];
  const auto fraction = [](unsigned word) { return static_cast<float>(word >> 8U) * 0x1p-24F; };
  float x[4] = {fraction(words.x), fraction(words.y), fraction(words.z), fraction(words.w)};
  const auto step = [&] {
    for (float& value : x) {
      value = fmaf(value, value, static_cast<float>(orbit_constant));
      keep(value);
    }
  };
  constexpr int trip_steps = steps_per_trip / 4;
#pragma unroll 1
  for (; steps >= trip_steps; steps -= trip_steps) {
#pragma unroll
    for (int i = 0; i < trip_steps; ++i) step();
  }
  // In halves rather than one by one, where the loop would cost as much as the steps.
#pragma unroll
  for (int part = trip_steps / 2; part > 0; part /= 2) {
    if ((steps & part) == 0) continue;
#pragma unroll
    for (int i = 0; i < part; ++i) step();
  }
  out[global_x()] = make_float4(x[0], x[1], x[2], x[3]);
}

/// AMD has no load that skips L1 alone, but its L1 is far smaller than the footprints that are read this way.
template <bool PastL1, class T>
__device__ inline T load_global(const T* address) {
#if PORTENT_SM > 0
  return PastL1 ? __ldcg(address) : __ldg(address);
#else
  return *address;
#endif
}

/// A tile is `loads_per_trip` elements for each thread of a block, `stride` elements apart. The blocks take the first
/// `tiles` tiles in turn, round and round, one a trip. Only the last block writes its sums, so that the traffic is all
/// reads; the others could, as far as a compiler knows.
template <class T, bool PastL1>
__device__ inline void read_tiles(unsigned* sums, const T* in, int stride, int tiles, int trips) {
  const unsigned tile_count = tiles;
  // Offsets in bytes that fit 32 bits keep the address arithmetic to one instruction a load.
  const unsigned thread_gap = stride * unsigned{sizeof(T)};
  const unsigned load_gap = blockDim.x * thread_gap;
  const char* bytes = reinterpret_cast<const char*>(in);
  const unsigned advance = gridDim.x % tile_count;
  unsigned tile = blockIdx.x % tile_count;
  unsigned sum = 0;
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
    const unsigned first = tile * loads_per_trip * load_gap + threadIdx.x * thread_gap;
    T loaded[loads_per_trip];
#pragma unroll
    for (int i = 0; i < loads_per_trip; ++i) {
      loaded[i] = load_global<PastL1>(reinterpret_cast<const T*>(bytes + (first + i * load_gap)));
    }
#pragma unroll
    for (const T& value : loaded) sum += folded(value);
    tile += advance;
    if (tile >= tile_count) tile -= tile_count;
  }
  if (blockIdx.x == gridDim.x - 1) {
    sums[threadIdx.x] = sum;
  } else if (sum == fill_factor) {
    sums[blockDim.x] = sum;
  }
}

extern "C" __global__ void read_through_l1(unsigned* sums, const uint4* in, int stride, int tiles, int trips) {
  read_tiles<uint4, false>(sums, in, stride, tiles, trips);
}
extern "C" __global__ void read_wide(unsigned* sums, const uint4* in, int stride, int tiles, int trips) {
  read_tiles<uint4, true>(sums, in, stride, tiles, trips);
}
extern "C" __global__ void read_words(unsigned* sums, const unsigned* in, int stride, int tiles, int trips) {
  read_tiles<unsigned, true>(sums, in, stride, tiles, trips);
}

/// A node holds the address of the next, so that a step is one load and no arithmetic.
using Address = unsigned long long;
constexpr int node_addresses = node_bytes / sizeof(Address);

/// Names the global address space, which a compiler cannot tell from an address that was loaded.
__device__ inline Address follow(Address node) {
#if PORTENT_SM > 0
  asm volatile("ld.global.ca.u64 %0, [%0];" : "+l"(node));
  return node;
#elif defined(__HIP_DEVICE_COMPILE__)
  keep(node);  // In a vector register: a scalar load would go through another cache.
  return *reinterpret_cast<const __attribute__((address_space(1))) Address*>(node);
#else
  return *reinterpret_cast<const Address*>(node);  // NOLINT(performance-no-int-to-ptr)
#endif
}

__device__ inline Address node_at(const Address* nodes, unsigned index) {
  return reinterpret_cast<Address>(nodes) + Address{index} * node_bytes;
}

/// Links the nodes into a ring, in the given order.
extern "C" __global__ void link_nodes(Address* nodes, const unsigned* order, int count) {
  const int i = global_x();
  if (i < count) nodes[Address{order[i]} * node_addresses] = node_at(nodes, order[(i + 1) % count]);
}

/// The block first visits the whole ring in its order, which leaves the caches as a lap would, in far less time. One
/// thread then follows the ring and writes the index of the node where it stopped.
extern "C" __global__ void chase_nodes(unsigned* end, const Address* nodes, const unsigned* order, int count,
                                       int trips) {
  Address all_bits = 0;
  for (int i = global_x(); i < count; i += grid_threads())
    all_bits |= follow(node_at(nodes, load_global<true>(order + i)));
  if (all_bits == 1) *end = 0;  // Never, but the loads must arrive before the barrier.
  __syncthreads();
  if (threadIdx.x != 0) return;
  Address node = node_at(nodes, order[0]);
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
#pragma unroll
    for (int step = 0; step < steps_per_trip; ++step) node = follow(node);
  }
  *end = static_cast<unsigned>((node - node_at(nodes, 0)) / node_bytes);
}

__device__ inline void count_up(unsigned* counter, int trips) {
#pragma unroll 1
  for (int trip = 0; trip < trips; ++trip) {
#pragma unroll
    for (int i = 0; i < atomics_per_trip; ++i) atomicAdd(counter, threadIdx.x + 1);
  }
}

/// Threads share `spread` counters. It is an argument so that no compiler can combine the additions of a warp.
extern "C" __global__ void atomic_global(unsigned* counters, int spread, int trips) {
  count_up(counters + global_x() % spread, trips);
}

/// The same in shared memory, with `spread` at most 256.
extern "C" __global__ void atomic_shared(unsigned* counters, int spread, int trips) {
  __shared__ unsigned block_counters[256];
  const int own = static_cast<int>(threadIdx.x);
  if (own < spread) block_counters[own] = 0;
  __syncthreads();
  count_up(block_counters + own % spread, trips);
  __syncthreads();
  if (own < spread) atomicAdd(counters + own, block_counters[own]);
}

/// As little as a kernel can do and still show that it ran.
extern "C" __global__ void mark(int* out, int value) { *out = value; }

}  // namespace portent::microbench
