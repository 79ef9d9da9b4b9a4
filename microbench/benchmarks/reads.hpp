#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "microbench/benchmarks/benchmark.hpp"

// The host's side of the kernels that fill and read global memory.
namespace portent::microbench {

/// Far more than any cache holds, where three such arrays fit. A whole number of MiB.
std::size_t large_array_bytes(const GpuInfo& gpu);

/// A stream kernel over arrays of this size.
Launch stream_launch(const std::string& kernel, std::size_t bytes, const std::vector<Argument>& arguments);
/// A new buffer whose words are filled_word(0), filled_word(1) and so on.
BufferIndex filled_buffer(Gpu& gpu, std::size_t bytes);
std::uint32_t filled_word(std::size_t index);

struct ReadPattern {
  std::string kernel;
  int element_bytes = 0;
  std::size_t footprint_bytes = 0;  ///< Rounded down to whole tiles.
  int blocks = 0;
  int threads = block_threads;
  int stride = 1;  ///< In elements.
};

struct TimedReads {
  Timing timing;
  double loads = 0;  ///< Over all threads.
  double bytes = 0;
  double footprint_bytes = 0;
};

/// Reads the start of a filled buffer over and over, after checking the kernel's sums.
TimedReads time_reads(Session& session, BufferIndex filled, const ReadPattern& pattern, Power power);

}  // namespace portent::microbench
