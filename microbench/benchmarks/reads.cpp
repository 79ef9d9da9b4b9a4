#include "microbench/benchmarks/reads.hpp"

#include <algorithm>

#include "microbench/kernels/constants.hpp"

namespace portent::microbench {
namespace {

/// What a thread of the last block adds up.
std::uint32_t expected_sum(const ReadPattern& pattern, std::size_t tiles, std::size_t trips, std::size_t thread) {
  const std::size_t element_words = pattern.element_bytes / 4;
  std::uint32_t sum = 0;
  for (std::size_t trip = 0; trip < trips; ++trip) {
    const std::size_t tile = ((trip + 1) * pattern.blocks - 1) % tiles;
    for (std::size_t load = 0; load < loads_per_trip; ++load) {
      const std::size_t element = ((tile * loads_per_trip + load) * pattern.threads + thread) * pattern.stride;
      for (std::size_t word = 0; word < element_words; ++word) sum += filled_word(element * element_words + word);
    }
  }
  return sum;
}

}  // namespace

std::size_t large_array_bytes(const GpuInfo& gpu) {
  constexpr std::size_t mebibyte = 1 << 20;
  return std::clamp<std::size_t>(gpu.free_bytes / 4 / mebibyte, 1, 2048) * mebibyte;
}

Launch stream_launch(const std::string& kernel, std::size_t bytes, const std::vector<Argument>& arguments) {
  return {kernel, {static_cast<int>(bytes / 16 / block_threads)}, {block_threads}, arguments};
}

BufferIndex filled_buffer(Gpu& gpu, std::size_t bytes) {
  const BufferIndex buffer = gpu.allocate(bytes);
  gpu.execute(stream_launch("stream_write", bytes, {buffer}));
  return buffer;
}

std::uint32_t filled_word(std::size_t index) { return static_cast<std::uint32_t>(index) * fill_factor; }

TimedReads time_reads(Session& session, BufferIndex filled, const ReadPattern& pattern, Power power) {
  constexpr int check_trips = 2;
  const std::size_t tile_bytes = std::size_t{loads_per_trip} * pattern.threads * pattern.stride * pattern.element_bytes;
  // An odd number, or blocks that share an SM would tend to share tiles too.
  const std::size_t tiles = (std::max<std::size_t>(pattern.footprint_bytes / tile_bytes, 1) - 1) / 2 * 2 + 1;
  const std::size_t sum_bytes = sizeof(std::uint32_t) * (pattern.threads + 1);
  const BufferIndex sums = session.gpu.allocate(sum_bytes);
  Launch launch{pattern.kernel,
                {pattern.blocks},
                {pattern.threads},
                {sums, filled, pattern.stride, static_cast<int>(tiles), check_trips}};
  session.gpu.execute(launch);
  const Bytes found = read_back(session.gpu, sums, sum_bytes);
  for (int thread = 0; thread < pattern.threads; ++thread) {
    check_result(pattern.kernel, element_at<std::uint32_t>(found, thread),
                 expected_sum(pattern, tiles, check_trips, thread));
  }
  // A launch that stopped short of the footprint's end would meet its own lines again too soon.
  const int trips = std::max(fit_trips(session.gpu, launch), blocks_for(static_cast<int>(tiles), pattern.blocks));
  launch.arguments.back() = trips;
  const double loads = static_cast<double>(trips) * loads_per_trip * pattern.threads * pattern.blocks;
  return {time_launch(session, launch, power), loads, loads * pattern.element_bytes,
          static_cast<double>(tiles * tile_bytes)};
}

}  // namespace portent::microbench
