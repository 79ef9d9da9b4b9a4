#include "microbench/benchmarks/benchmark.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace portent::microbench {
namespace {

bool is_above_peak(const RateKind& kind, double per_second, double per_sm_clock, bool clock_was_read) {
  // A clock that was read still wavers, and a card can boost well past its nominal one.
  const double clock_slack = clock_was_read ? 1.05 : 1.3;
  return (kind.peak_per_sm_clock && per_sm_clock > clock_slack * *kind.peak_per_sm_clock) ||
         (kind.peak_per_second && per_second > *kind.peak_per_second);
}

}  // namespace

Timing time_launch(Session& session, const Launch& launch, Power power) {
  return time_launch(session.gpu, session.sensor, launch, power);
}

double cycles_of(const Session& session, const Timing& timing) {
  const double mhz = timing.reading.core_mhz.value_or(session.gpu.info().boost_mhz);
  if (mhz <= 0) throw std::runtime_error("neither the driver nor a monitoring library reports the core clock");
  return timing.seconds.median * mhz * 1e6;
}

void add_rate(Session& session, const RateKind& kind, double work, const Timing& timing) {
  const double per_second = work / timing.seconds.median;
  const double per_sm_clock = work / cycles_of(session, timing) / session.gpu.info().sms;
  Result result{kind.name, kind.unit == RateUnit::per_sm_clock ? per_sm_clock : per_second / 1e9, kind.role, timing};
  result.is_above_peak = is_above_peak(kind, per_second, per_sm_clock, timing.reading.core_mhz.has_value());
  const Result* idle = find_result(session.report, "idle_power_w");
  if (idle != nullptr && timing.reading.power_w > idle->value) {
    result.energy_pj = (*timing.reading.power_w - idle->value) / per_second * 1e12;
  }
  session.report.results.push_back(result);
}

void add_point(Curve& curve, Point point, const Timing& timing) {
  curve.points.push_back(point);
  curve.largest_spread = std::max(curve.largest_spread, timing.seconds.spread);
  curve.throttled = curve.throttled || timing.reading.throttled;
}

void check_result(const std::string& kernel, double found, double expected, double tolerance) {
  if (std::abs(found - expected) <= tolerance) return;
  std::ostringstream text;
  text.precision(12);
  text << kernel << " computed " << found << ", but the CPU gives " << expected;
  throw std::runtime_error(text.str());
}

}  // namespace portent::microbench
