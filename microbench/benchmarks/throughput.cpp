#include <algorithm>
#include <array>

#include "microbench/benchmarks/chains.hpp"
#include "microbench/measure/architecture.hpp"

// What the arithmetic units and shared memory deliver with the GPU full.
namespace portent::microbench {
namespace {

struct Throughput {
  ChainKernel kernel;
  const char* figure;
  RateUnit unit;
  double work_per_step;  ///< Operations or bytes. A multiply-add counts 2.
  double PeaksPerClock::* peak;
  double peak_factor = 1;  ///< From the peak's unit to the work's.
};

void measure_throughput(Session& session, const Throughput& throughput) {
  ChainRun run(session, throughput.kernel);
  const ChainRun::Timed timed = run.time(run.largest_grid(), block_threads, Power::measure);
  const Role role = throughput.unit == RateUnit::per_sm_clock ? Role::figure : Role::figure_at_clock;
  const double peak = peaks_per_clock(session.gpu.info()).*throughput.peak * throughput.peak_factor;
  add_rate(session, {throughput.figure, role, throughput.unit, peak}, timed.steps * throughput.work_per_step,
           timed.timing);
}

struct MatrixThroughput {
  const char* precision;
  /// A step has the multiply-adds of a 16 x 16 x depth product: on NVIDIA, then on CDNA 1, 2 and later.
  std::array<int, 4> depth;
  double peak_over_fp16;
};

void measure_matrix(Session& session, const MatrixThroughput& matrix) {
  const GpuInfo& gpu = session.gpu.info();
  const ChainKernel kernel{std::string("matrix_") + matrix.precision, 4};
  ChainRun run(session, kernel);
  const double multiply_adds = 16.0 * 16 * matrix.depth.at(std::min(cdna_generation(gpu), 3));
  check_result(name_of(kernel), run.gain_per_warp_step(), multiply_adds);
  const ChainRun::Timed timed = run.time(run.largest_grid(), block_threads, Power::measure);
  const RateKind kind{kernel.family + "_per_clock",
                      portable_matrix_code_reaches_peak(gpu) ? Role::figure : Role::detail, RateUnit::per_sm_clock,
                      peaks_per_clock(gpu).fp16_matrix_flops * matrix.peak_over_fp16};
  add_rate(session, kind, 2 * multiply_adds * timed.steps / gpu.warp_size, timed.timing);
}

/// FP32 instructions per SM and clock against resident warps, for each number of independent instructions.
void measure_parallelism(Session& session) {
  const GpuInfo& gpu = session.gpu.info();
  constexpr int most_block_threads = 1024;
  for (const int chains : {1, 2, 4, 8}) {
    ChainRun run(session, {"fp32", chains, fp32_end});
    Curve curve{"fp32_with_ilp_" + std::to_string(chains), "warps_per_sm", "per_clock"};
    for (const int warps : {1, 2, 4, 8, 12, 16, 24, 32, 48, 64}) {
      const int threads = warps * gpu.warp_size;
      if (threads > gpu.threads_per_sm) break;
      const int blocks = blocks_for(threads, most_block_threads);
      const ChainRun::Timed timed = run.time(blocks * gpu.sms, threads / blocks, Power::skip);
      add_point(curve, {static_cast<double>(warps), timed.steps / gpu.sms / cycles_of(session, timed.timing)},
                timed.timing);
    }
    session.report.curves.push_back(curve);
  }
}

}  // namespace

std::vector<Benchmark> throughput_benchmarks() {
  constexpr RateUnit giga = RateUnit::giga_per_second;
  constexpr RateUnit per_clock = RateUnit::per_sm_clock;
  const std::vector<Throughput> throughputs{
      {{"fp32", 8, fp32_end}, "fp32_gflops", giga, 2, &PeaksPerClock::fp32_flops},
      {{"fp64", 8, fp64_end}, "fp64_gflops", giga, 2, &PeaksPerClock::fp64_flops},
      {{"fp16", 8, fp16_end}, "fp16_gflops", giga, 4, &PeaksPerClock::fp16_flops},
      {{"int_mad", 8, mad_end}, "int_mad_giops", giga, 2, &PeaksPerClock::instructions, 2},
      {{"int_add", 8, add_end}, "int_add_giops", giga, 1, &PeaksPerClock::instructions},
      {{"shared", 8, table_end}, "shared_gops", giga, 1, &PeaksPerClock::on_chip_bytes, 0.25},
      {{"shared_wide", 4, table_end}, "shared_bytes_per_clock", per_clock, 16, &PeaksPerClock::on_chip_bytes},
      {{"special", 8, root_end}, "special_per_clock", per_clock, 1, &PeaksPerClock::instructions},
      {{"conversion", 8, conversion_end}, "conversion_per_clock", per_clock, 1, &PeaksPerClock::instructions},
      {{"shuffle", 8, shuffle_end}, "shuffle_per_clock", per_clock, 1, &PeaksPerClock::instructions},
  };
  const std::vector<MatrixThroughput> matrices{
      {"fp16", {16, 16, 16, 16}, 1}, {"bf16", {16, 8, 16, 16}, 1},  {"tf32", {4}, 0.5},
      {"fp8", {16, 0, 0, 32}, 2},    {"int8", {16, 16, 16, 32}, 2}, {"fp32", {0, 4, 4, 4}, 0.25},
      {"fp64", {1, 0, 4, 4}, 0.25},
  };
  std::vector<Benchmark> benchmarks;
  benchmarks.reserve(throughputs.size() + matrices.size() + 1);
  for (const Throughput& each : throughputs) {
    benchmarks.push_back({each.kernel.family, [each](Session& session) { measure_throughput(session, each); }});
  }
  for (const MatrixThroughput& each : matrices) {
    benchmarks.push_back(
        {std::string("matrix_").append(each.precision), [each](Session& session) { measure_matrix(session, each); }});
  }
  benchmarks.push_back({"parallelism", measure_parallelism});
  return benchmarks;
}

}  // namespace portent::microbench
