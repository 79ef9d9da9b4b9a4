#include "sim/replay/plan.hpp"

#include <algorithm>
#include <boost/math/special_functions/pow.hpp>
#include <cmath>
#include <span>

namespace portent {
namespace {

/// The part of overlapped(a, b) that is due to a.
double part_of_first(double a, double b, double overlap) {
  return a > 0 ? 1 / (1 + std::pow(b / a, 2 + 6 * overlap)) : 0;
}

/// Divides `seconds` among these resources by their demands to a power.
template <int Exponent>
void divide_among(double seconds, std::span<const Resource> resources, const ByResource<double>& demand_s,
                  ByResource<double>& share_s) {
  double largest = 0;
  for (const Resource r : resources) largest = std::max(largest, demand_s[r]);
  if (largest == 0) {
    share_s[Resource::latency] += seconds;
    return;
  }
  ByResource<double> weight;
  double total = 0;
  for (const Resource r : resources) total += weight[r] = boost::math::pow<Exponent>(demand_s[r] / largest);
  for (const Resource r : resources) share_s[r] += seconds * weight[r] / total;
}

/// Splits the time as the smooth maxima weigh their parts. A queue's time goes to the unit that it stands before.
ByResource<double> shares_of(ByResource<double> demand_s, const KernelPlan& plan, const Replayed<double>& run) {
  const double launch_s = std::min(run.launch_s * plan.scale, run.time_s);
  const double body_s = run.time_s - launch_s;
  const double latency_s = latency_of(run.wait_s);
  const double on_chip_s =
      body_s * part_of_first(overlapped(run.sm_s, latency_s, plan.constants->overlap),
                             run.memory_s + run.wait_s.bandwidth_queue, plan.constants->memory_overlap);
  const double queued = latency_s > 0 ? run.wait_s.sm_queue / latency_s : 0;
  ByResource<double> share_s;
  const double waiting_s = on_chip_s * part_of_first(latency_s, run.sm_s, plan.constants->overlap) * (1 - queued);
  share_s[Resource::latency] = waiting_s;
  share_s[Resource::launch] = launch_s;
  divide_among<4>(on_chip_s - waiting_s, sm_units, demand_s, share_s);
  demand_s[Resource::launch] = run.dispatch_s;
  constexpr std::array shared_units{Resource::l2, Resource::atomics, Resource::l3, Resource::dram, Resource::launch};
  divide_among<8>(body_s - on_chip_s, shared_units, demand_s, share_s);
  return share_s;
}

}  // namespace

void split_time(const KernelPlan& plan, const Replayed<double>& run, Estimate& estimate) {
  estimate.demand_s = demands_of(plan, run);
  estimate.share_s = shares_of(estimate.demand_s, plan, run);
  for (double& seconds : estimate.demand_s.values) seconds *= plan.scale;
}

}  // namespace portent
