#include "microbench/benchmarks/chains.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "microbench/kernels/constants.hpp"
#include "microbench/workloads/workload.hpp"

namespace portent::microbench {
namespace {

const std::vector<double>& chain_starts() {
  static const std::vector<double> starts = Random{}.reals<double>(std::size_t{2} * start_lanes * most_chains);
  return starts;
}

/// To 11 significant bits, or to a multiple of 2^-24 where a half is subnormal.
double rounded_to_half(double value) {
  int exponent = 0;
  std::frexp(value, &exponent);
  const double unit = std::ldexp(1.0, std::max(exponent - 11, -24));
  return std::nearbyint(value / unit) * unit;
}

template <class Real>
double orbit_end(double first, int steps) {
  auto x = static_cast<Real>(first);
  for (int i = 0; i < steps; ++i) x = std::fma(x, x, static_cast<Real>(orbit_constant));
  return x;
}

std::uint32_t whole(double fraction) { return static_cast<std::uint32_t>(fraction * 0x1p30); }

}  // namespace

double fp16_end(double first, double second, int steps) {
  double sum = 0;
  for (double x : {rounded_to_half(first), rounded_to_half(second)}) {
    for (int i = 0; i < steps; ++i) x = rounded_to_half(x * x + orbit_constant);
    sum += x;
  }
  return sum;
}

double fp32_end(double first, double /*second*/, int steps) { return orbit_end<float>(first, steps); }
double fp64_end(double first, double /*second*/, int steps) { return orbit_end<double>(first, steps); }

double add_end(double first, double second, int steps) {
  std::uint32_t latest = whole(first);
  std::uint32_t earlier = whole(second) | 1U;
  for (int i = 0; i < steps; ++i) {
    latest += earlier;
    earlier = latest - earlier;
  }
  return latest;
}

double mad_end(double first, double second, int steps) {
  std::uint32_t x = whole(first);
  for (int i = 0; i < steps; ++i) x = x * (whole(second) | 1U) + mad_increment;
  return x;
}

double root_end(double first, double /*second*/, int steps) { return std::pow(first, std::pow(-0.5, steps)); }

double conversion_end(double first, double /*second*/, int steps) {
  std::uint32_t x = whole(first);
  for (int i = 0; i < steps; ++i) {
    const auto real = static_cast<float>(x);
    std::memcpy(&x, &real, sizeof x);
  }
  return x;
}

/// An even number of swaps brings every value home.
double shuffle_end(double first, double /*second*/, int /*steps*/) { return whole(first); }

double table_end(double first, double /*second*/, int steps) {
  return (static_cast<int>(first * table_rows) + steps) % table_rows;
}

std::string name_of(const ChainKernel& kernel) { return kernel.family + "_x" + std::to_string(kernel.chains); }

ChainRun::ChainRun(Session& session, const ChainKernel& kernel)
    : session_(session),
      ends_(session.gpu.allocate(sizeof(double) * largest_grid() * block_threads)),
      launch_{name_of(kernel), {}, {}, {ends_, allocate_copy(session.gpu, to_bytes(chain_starts())), 0}} {
  if (kernel.end != nullptr) check(kernel);
}

int ChainRun::largest_grid() const {
  const GpuInfo& gpu = session_.gpu.info();
  return 4 * gpu.sms * (gpu.threads_per_sm / block_threads);
}

Bytes ChainRun::ends_after(int trips) {
  launch_.grid = {1};
  launch_.block = {start_lanes};
  launch_.arguments.back() = trips;
  session_.gpu.execute(launch_);
  Bytes ends = read_back(session_.gpu, ends_, start_lanes * sizeof(double));
  if (std::all_of(ends.begin(), ends.end(), [](unsigned char byte) { return byte == 0; })) {
    throw NotApplicable("not in the architecture that this program was built for");
  }
  return ends;
}

void ChainRun::check(const ChainKernel& kernel) {
  constexpr int trips = 2;
  constexpr double tolerance = 1e-4;  // For the approximate root. The others are exact.
  const Bytes ends = ends_after(trips);
  for (std::size_t lane = 0; lane < start_lanes; ++lane) {
    double expected = 0;
    for (int chain = 0; chain < kernel.chains; ++chain) {
      const double* start = &chain_starts()[2 * (lane * most_chains + chain)];
      expected += kernel.end(start[0], start[1], trips * steps_per_trip / kernel.chains);
    }
    check_result(launch_.kernel, element_at<double>(ends, lane), expected, tolerance);
  }
}

double ChainRun::gain_per_warp_step() {
  const Bytes before = ends_after(0);
  const Bytes after = ends_after(1);
  double gain = 0;
  for (int lane = 0; lane < session_.gpu.info().warp_size; ++lane) {
    gain += element_at<double>(after, lane) - element_at<double>(before, lane);
  }
  return gain / steps_per_trip;
}

ChainRun::Timed ChainRun::time(int blocks, int threads, Power power) {
  launch_.grid = {blocks};
  launch_.block = {threads};
  const double steps_per_thread = static_cast<double>(fit_trips(session_.gpu, launch_)) * steps_per_trip;
  return {time_launch(session_, launch_, power), steps_per_thread, steps_per_thread * blocks * threads};
}

}  // namespace portent::microbench
