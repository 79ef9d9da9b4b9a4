#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "microbench/measure/report.hpp"

namespace portent::microbench {

/// Threads in a block, where a benchmark has no reason for another number.
constexpr int block_threads = 256;

/// The GPU being measured, and the results so far.
struct Session {
  Gpu& gpu;
  const Sensor& sensor;
  Report report;
};

/// Adds its results to the session's report. Throws if the GPU fails or a kernel's result is wrong.
struct Benchmark {
  std::string name;
  std::function<void(Session&)> run;
};

/// Thrown by a benchmark of something that this GPU, or this build for it, does not have.
struct NotApplicable : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::vector<Benchmark> system_benchmarks();
std::vector<Benchmark> throughput_benchmarks();
std::vector<Benchmark> bandwidth_benchmarks();
std::vector<Benchmark> latency_benchmarks();

enum class RateUnit : std::uint8_t { giga_per_second, per_sm_clock };

struct RateKind {
  std::string name;
  Role role = Role::detail;
  RateUnit unit = RateUnit::giga_per_second;
  std::optional<double> peak_per_sm_clock;
  std::optional<double> peak_per_second;
};

Timing time_launch(Session& session, const Launch& launch, Power power);
/// The core cycles of one launch, at the clock that was read during it, or else at the driver's nominal one.
double cycles_of(const Session& session, const Timing& timing);
/// Reports the rate of a launch that does `work` operations or bytes, and the energy of each.
void add_rate(Session& session, const RateKind& kind, double work, const Timing& timing);
void add_point(Curve& curve, Point point, const Timing& timing);
/// Throws unless a kernel's result is the CPU's.
void check_result(const std::string& kernel, double found, double expected, double tolerance = 0);

}  // namespace portent::microbench
