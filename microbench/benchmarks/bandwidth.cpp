#include <algorithm>

#include "microbench/benchmarks/chains.hpp"
#include "microbench/benchmarks/reads.hpp"
#include "microbench/kernels/constants.hpp"
#include "microbench/measure/architecture.hpp"

// What the caches and DRAM deliver with the GPU full.
namespace portent::microbench {
namespace {

/// One wave, so that the blocks go through a footprint together: 1024 threads an SM, which every GPU holds.
int one_wave(const GpuInfo& gpu, int threads = block_threads) { return gpu.sms * 1024 / threads; }

RateKind dram_rate(const Session& session, const char* name, Role role = Role::detail) {
  return {name, role, RateUnit::giga_per_second, std::nullopt, peak_dram_bytes(session.gpu.info())};
}

/// Runs a stream kernel whose first argument is its output, and checks that output's last words.
template <class Word, class Expect>
void check_stream(Gpu& gpu, const Launch& launch, std::size_t bytes, const Expect& expect) {
  constexpr std::size_t words = 1024;
  gpu.execute(launch);
  const Bytes tail = read_back(gpu, std::get<BufferIndex>(launch.arguments[0]), 4 * words, bytes - 4 * words);
  for (std::size_t i = 0; i < words; ++i) {
    check_result(launch.kernel, element_at<Word>(tail, i), expect(filled_word(bytes / 4 - words + i)));
  }
}

void measure_dram(Session& session) {
  Gpu& gpu = session.gpu;
  const std::size_t bytes = large_array_bytes(gpu.info());
  const BufferIndex out = gpu.allocate(bytes);
  const BufferIndex first = filled_buffer(gpu, bytes);
  const BufferIndex second = filled_buffer(gpu, bytes);
  // Every argument is an array that is passed over once.
  const auto stream = [&](const RateKind& kind, const Launch& launch, std::uint32_t multiple) {
    check_stream<std::uint32_t>(gpu, launch, bytes, [&](std::uint32_t word) { return multiple * word; });
    add_rate(session, kind, static_cast<double>(launch.arguments.size() * bytes),
             time_launch(session, launch, Power::measure));
  };
  // In this order each kernel has to change the output.
  stream(dram_rate(session, "dram_write_gbs"), stream_launch("stream_write", bytes, {out}), 1);
  stream(dram_rate(session, "dram_gbs", Role::figure), stream_launch("stream_triad", bytes, {out, first, second}), 4);
  stream(dram_rate(session, "dram_copy_gbs"), stream_launch("stream_copy", bytes, {out, first}), 1);
  const TimedReads reads = time_reads(session, first, {"read_wide", 16, bytes, one_wave(gpu.info())}, Power::measure);
  add_rate(session, dram_rate(session, "dram_read_gbs"), reads.bytes, reads.timing);
}

void measure_l1(Session& session) {
  constexpr int threads = 64;
  constexpr std::size_t bytes = 8 << 10;  // One tile, and half of the smallest L1.
  const GpuInfo& gpu = session.gpu.info();
  const ReadPattern pattern{"read_through_l1", 16, bytes, one_wave(gpu, threads), threads};
  const TimedReads reads = time_reads(session, filled_buffer(session.gpu, bytes), pattern, Power::measure);
  add_rate(session, {"l1_bytes_per_clock", Role::figure, RateUnit::per_sm_clock, peaks_per_clock(gpu).on_chip_bytes},
           reads.bytes, reads.timing);
}

void measure_outer_caches(Session& session) {
  const GpuInfo& gpu = session.gpu.info();
  const std::size_t largest = large_array_bytes(gpu);
  const BufferIndex data = filled_buffer(session.gpu, largest);
  const auto read = [&](std::size_t bytes, Power power) {
    return time_reads(session, data, {"read_wide", 16, std::min(bytes, largest), one_wave(gpu)}, power);
  };
  const auto level = [&](const char* name, std::size_t bytes) {
    const TimedReads reads = read(bytes, Power::measure);
    add_rate(session, {name, Role::figure, RateUnit::giga_per_second, peaks_per_clock(gpu).on_chip_bytes}, reads.bytes,
             reads.timing);
  };
  // A third, because each half of a split L2 keeps its own copy of what all SMs read.
  level("l2_gbs", assumed_l2_bytes(gpu) / 3);
  if (const Result* l3 = find_result(session.report, "l3_found_mib")) {
    level("l3_gbs", static_cast<std::size_t>(l3->value * 0.75 * (1 << 20)));
  }
  Curve curve{"read_bandwidth", "footprint_kib", "gbs"};
  for (std::size_t bytes = 128 << 10; bytes <= largest; bytes *= 2) {
    const TimedReads reads = read(bytes, Power::skip);
    add_point(curve, {reads.footprint_bytes / 1024, reads.bytes / reads.timing.seconds.median / 1e9}, reads.timing);
  }
  session.report.curves.push_back(curve);
}

void measure_strides(Session& session) {
  const std::size_t bytes = large_array_bytes(session.gpu.info());
  const BufferIndex data = filled_buffer(session.gpu, bytes);
  Curve curve{"strided_reads", "stride_bytes", "useful_gbs"};
  for (int stride = 1; stride <= 64; stride *= 2) {
    const ReadPattern pattern{"read_words", 4, bytes, one_wave(session.gpu.info()), block_threads, stride};
    const TimedReads reads = time_reads(session, data, pattern, Power::skip);
    add_point(curve, {4.0 * stride, reads.bytes / reads.timing.seconds.median / 1e9}, reads.timing);
  }
  session.report.curves.push_back(curve);
}

void measure_intensity(Session& session) {
  const std::size_t bytes = std::min<std::size_t>(large_array_bytes(session.gpu.info()), 1 << 30);
  Launch launch =
      stream_launch("stream_intensity", bytes, {session.gpu.allocate(bytes), filled_buffer(session.gpu, bytes), 35});
  check_stream<float>(session.gpu, launch, bytes,
                      [](std::uint32_t word) { return fp32_end((word >> 8U) * 0x1p-24, 0, 35); });
  Curve curve{"intensity", "flops_per_byte", "gflops"};
  for (int steps = 1; steps <= 1024; steps *= 2) {
    launch.arguments.back() = steps;
    const Timing timing = time_launch(session, launch, Power::skip);
    const double flops = 2.0 * steps * static_cast<double>(bytes) / sizeof(float);
    add_point(curve, {flops / static_cast<double>(2 * bytes), flops / timing.seconds.median / 1e9}, timing);
  }
  session.report.curves.push_back(curve);
  session.report.results.push_back({"ridge_flops_per_byte", ridge_of(curve.points)});
}

void measure_atomic(Session& session, const char* name, const char* kernel, int spread) {
  const int blocks = one_wave(session.gpu.info());
  const std::size_t bytes = sizeof(std::uint32_t) * spread;
  const BufferIndex counters = session.gpu.allocate(bytes);
  Launch launch{kernel, {blocks}, {block_threads}, {counters, spread, 1}};
  session.gpu.execute(launch);
  const Bytes counts = read_back(session.gpu, counters, bytes);
  std::uint32_t total = 0;
  for (int i = 0; i < spread; ++i) total += element_at<std::uint32_t>(counts, i);
  // Thread t of each block adds t + 1.
  constexpr std::uint32_t per_block = atomics_per_trip * block_threads * (block_threads + 1) / 2;
  check_result(kernel, total, per_block * blocks);
  const double work = static_cast<double>(fit_trips(session.gpu, launch)) * atomics_per_trip * block_threads * blocks;
  add_rate(session, {name}, work, time_launch(session, launch, Power::measure));
}

void measure_atomics(Session& session) {
  measure_atomic(session, "atomic_global_gops", "atomic_global", one_wave(session.gpu.info()) * block_threads);
  measure_atomic(session, "atomic_global_contended_gops", "atomic_global", 1);
  measure_atomic(session, "atomic_shared_gops", "atomic_shared", block_threads);
  measure_atomic(session, "atomic_shared_contended_gops", "atomic_shared", 1);
}

}  // namespace

std::vector<Benchmark> bandwidth_benchmarks() {
  return {{"dram", measure_dram},       {"l1", measure_l1},           {"outer_caches", measure_outer_caches},
          {"strides", measure_strides}, {"atomics", measure_atomics}, {"intensity", measure_intensity}};
}

}  // namespace portent::microbench
