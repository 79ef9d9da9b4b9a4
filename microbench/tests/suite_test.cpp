#include "microbench/benchmarks/suite.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "microbench/measure/architecture.hpp"
#include "microbench/tests/paper_gpu.hpp"

namespace portent::microbench {
namespace {

struct Outcome {
  bool all_ran = false;
  Report report;
  std::string descriptor;
};

Outcome run_on(PaperGpu& gpu, const Sensor& sensor, const std::vector<std::string>& names, double budget_s = 1e6) {
  std::vector<Benchmark> chosen;
  for (const Benchmark& benchmark : all_benchmarks()) {
    if (names.empty() || std::count(names.begin(), names.end(), benchmark.name) > 0) chosen.push_back(benchmark);
  }
  Session session{gpu, sensor};
  std::ostringstream progress;
  std::string saved;
  const bool all_ran = run_benchmarks(session, chosen, budget_s, progress,
                                      [&] { saved = descriptor_text(gpu.info(), sensor, session.report); });
  return {all_ran, session.report, saved};
}

Result result_named(const Report& report, const std::string& name) {
  const Result* result = find_result(report, name);
  REQUIRE_MESSAGE(result != nullptr, name);
  return *result;
}

double curve_at(const Report& report, const std::string& name, double x) {
  for (const Curve& curve : report.curves) {
    for (const Point& point : curve.points) {
      if (curve.name == name && point.x == x) return point.y;
    }
  }
  return 0;
}

bool has_text(const std::string& text, const char* part) { return text.find(part) != std::string::npos; }

/// Two SMs at 1 GHz, so a rate in G/s is twice the lanes of an SM, times the operations of an instruction.
const std::map<std::string, double> paper_figures{{"fp32_gflops", 2 * 128 * 2},
                                                  {"fp64_gflops", 2 * 4 * 2},
                                                  {"fp16_gflops", 2 * 1 * 4},
                                                  {"int_mad_giops", 2 * 32 * 2},
                                                  {"int_add_giops", 2 * 128},
                                                  {"shared_gops", 2 * 32},
                                                  {"shared_bytes_per_clock", 128},
                                                  {"special_per_clock", 32},
                                                  {"conversion_per_clock", 16},
                                                  {"shuffle_per_clock", 32},
                                                  {"l1_bytes_per_clock", 64},
                                                  {"l2_gbs", 50},
                                                  {"dram_gbs", 12},
                                                  {"dram_read_gbs", 12},
                                                  {"dram_write_gbs", 12},
                                                  {"dram_copy_gbs", 12},
                                                  {"atomic_global_gops", 8},
                                                  {"atomic_shared_contended_gops", 0.5},
                                                  {"ridge_flops_per_byte", 512.0 / 12},
                                                  {"arithmetic_latency_cycles", 6},
                                                  {"fp64_latency_cycles", 40},
                                                  {"special_latency_cycles", 15},
                                                  {"shared_latency_cycles", 24},
                                                  {"barrier_latency_cycles", 28},
                                                  {"l1_latency_cycles", 80},
                                                  {"l2_latency_cycles", 220},
                                                  {"dram_latency_cycles", 400},
                                                  {"l1_found_mib", 1.0 / 32},
                                                  {"l2_found_mib", 0.5},
                                                  {"coalesced_departure_cycles", 4},
                                                  {"uncoalesced_departure_cycles", 2},
                                                  {"launch_interval_us", 3},
                                                  {"launch_latency_us", 6},
                                                  {"host_link_gbs", 10},
                                                  {"pageable_to_host_gbs", 5},
                                                  {"idle_power_w", 10}};

}  // namespace

TEST_CASE("every kernel passes its check, and the benchmarks find the figures of the paper GPU") {
  PaperGpu gpu;
  const Report report = run_on(gpu, gpu.sensor(), {}).report;
  for (const Omission& omission : report.omissions) {
    CAPTURE(omission.reason);
    CHECK_FALSE(omission.is_failure);
    CHECK(has_text(omission.benchmark, "matrix_"));
  }
  for (const auto& figure : paper_figures) {
    CHECK_MESSAGE(result_named(report, figure.first).value == doctest::Approx(figure.second), figure.first);
  }
  for (const Result& result : report.results) CHECK_MESSAGE(flags_of(result).empty(), result.name);
  // Little's law: 4 warps x 2 instructions x 32 lanes in flight for 6 cycles.
  CHECK(curve_at(report, "fp32_with_ilp_2", 4) == doctest::Approx(256.0 / 6));
  CHECK(curve_at(report, "fp32_with_ilp_8", 64) == doctest::Approx(128));
  CHECK(curve_at(report, "strided_reads", 32) == doctest::Approx(12.0 / 8));
  // 20 W above idle.
  CHECK(result_named(report, "fp32_gflops").energy_pj.value() == doctest::Approx(20e3 / 512));
  CHECK(result_named(report, "dram_gbs").energy_pj.value() == doctest::Approx(20e3 / 12));
}

TEST_CASE("a kernel whose work is gone fails its benchmark and no other") {
  const std::map<std::string, std::string> benchmark_of{
      {"read_through_l1", "l1"}, {"atomic_shared", "atomics"}, {"stream_copy", "dram"}};
  for (const auto& kernel : benchmark_of) {
    PaperGpu gpu;
    gpu.about.free_bytes = 4 << 20;
    gpu.idle_kernel = kernel.first;
    const Outcome outcome = run_on(gpu, {}, {"launches", kernel.second, "intensity"});
    CHECK_FALSE(outcome.all_ran);
    CHECK(outcome.report.omissions.size() == 1);
    CHECK(has_text(outcome.descriptor, "but the CPU gives"));
    CHECK(has_text(outcome.descriptor, "launch_interval_us = { value = 3,"));
    CHECK(has_text(outcome.descriptor, "ridge_flops_per_byte"));
  }
}

TEST_CASE("a rate above the peak is flagged and kept from the models") {
  PaperGpu gpu;
  gpu.about.architecture = "sm_60";  // 64 FP32 lanes.
  gpu.about.bus_bits = 32;           // 8 GB/s.
  gpu.about.free_bytes = 4 << 20;
  const Outcome outcome = run_on(gpu, gpu.sensor(), {"fp32", "dram"});
  CHECK(result_named(outcome.report, "fp32_gflops").is_above_peak);
  CHECK(result_named(outcome.report, "dram_gbs").is_above_peak);
  CHECK(outcome.descriptor.find("fp32_gflops") > outcome.descriptor.find("[details]"));
  CHECK(has_text(outcome.descriptor, "above_peak = true"));
}

TEST_CASE("cycles follow the clock that is read, and without a sensor no clock or power is claimed") {
  PaperGpu gpu;
  gpu.core_mhz = 1200;
  const Outcome with = run_on(gpu, gpu.sensor(), {"fp32", "special"});
  CHECK(result_named(with.report, "special_per_clock").value == doctest::Approx(32));
  CHECK(has_text(with.descriptor, "\ncore_mhz = 1200\n"));
  const Outcome without = run_on(gpu, {}, {"idle", "fp32"});
  CHECK(without.all_ran);
  CHECK_FALSE(has_text(without.descriptor, "core_mhz"));
  CHECK_FALSE(has_text(without.descriptor, "power_w"));
}

TEST_CASE("a throttled rate is flagged, and stated at the descriptor's clock") {
  const auto rate = [](const char* name, double mhz, bool throttled) {
    return Result{name, 300, Role::figure_at_clock, {{1, 0, 7}, {mhz, {}, {}, throttled}}};
  };
  PaperGpu gpu;
  gpu.about.name = "A \"GPU\"\n";
  const std::string text =
      descriptor_text(gpu.info(), {}, {{rate("fp32_gflops", 750, true), rate("int_add_giops", 1000, false)}});
  CHECK(has_text(text, R"(name = "A \"GPU\"?")"));
  CHECK(has_text(text, "\ncore_mhz = 1000\n"));
  CHECK(has_text(text, R"({ value = 400, source = "portent-microbench, throttled, scaled from 300 at 750 MHz" })"));
  CHECK(has_text(text, "\nbandwidth_gbs = 16\n"));
}

TEST_CASE("no benchmark starts after the time is up") {
  PaperGpu gpu;
  const Outcome outcome = run_on(gpu, {}, {"fp32"}, 0);
  CHECK(outcome.report.results.empty());
  CHECK(has_text(outcome.descriptor, "fp32 = \"failed: the time ran out"));
}

TEST_CASE("peak bandwidths are the datasheets'") {
  const auto peak_gbs = [](const char* architecture, double mem_mhz, double bus_bits) {
    GpuInfo gpu{"", architecture};
    gpu.mem_mhz = mem_mhz;
    gpu.bus_bits = bus_bits;
    return peak_dram_bytes(gpu).value_or(0) / 1e9;
  };
  CHECK(peak_gbs("sm_80", 1215, 5120) == doctest::Approx(1555).epsilon(0.01));
  CHECK(peak_gbs("gfx942", 1300, 8192) == doctest::Approx(5300).epsilon(0.01));
  CHECK(peak_gbs("gfx1030", 1000, 256) == doctest::Approx(512));
  CHECK(peak_gbs("sm_121", 0, 256) == 0);
}

}  // namespace portent::microbench
