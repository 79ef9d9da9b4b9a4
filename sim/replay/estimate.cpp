#include "sim/replay/estimate.hpp"

#include <algorithm>

namespace portent {
namespace {

/// Splits the time as the smooth maxima weigh their parts.
ByResource<double> shares_of(const ByResource<double>& demand_s, const Plan& plan, const Replayed<double>& run) {
  const double running_s = run.time_s - plan.fixed_s;
  const double launch_s = std::min(run.launch_s * plan.scale / run.clock_share, running_s);
  const double body_s = running_s - launch_s;
  const double waiting = 1 / (1 + std::pow(run.throughput_s / std::max(run.latency_s, 1e-30), 2 + 6 * plan.overlap));
  ByResource<double> share_s;
  double total = 0;
  for (const Resource resource : all_resources) {
    const double seconds = resource == Resource::launch ? run.dispatch_s : demand_s[resource];
    total += share_s[resource] = resource == Resource::latency ? 0 : eighth_power(seconds);
  }
  for (double& share : share_s.values) share = total > 0 ? share / total * (1 - waiting) * body_s : 0;
  share_s[Resource::latency] = total > 0 ? waiting * body_s : body_s;
  share_s[Resource::launch] += launch_s + plan.fixed_s;
  return share_s;
}

/// A queue in front of a unit is not latency to a reader: its time goes to that unit.
void charge_queues_to_units(const ByResource<double>& demand_s, const Replayed<double>& run,
                            ByResource<double>& share_s) {
  if (run.latency_s <= 0) return;
  const double in_sm_s = share_s[Resource::latency] * run.wait_s.sm_queue / run.latency_s;
  const double in_memory_s = share_s[Resource::latency] * run.wait_s.bandwidth_queue / run.latency_s;
  share_s[Resource::latency] = std::max(share_s[Resource::latency] - in_sm_s - in_memory_s, 0.0);
  for (const Resource unit : sm_units)
    share_s[unit] += in_sm_s > 0 ? in_sm_s * std::pow(demand_s[unit] / run.sm_s, 4) : 0;
  constexpr std::array levels{Resource::dram, Resource::l3, Resource::l2, Resource::atomics};
  share_s[*std::ranges::max_element(levels, {}, [&](Resource level) { return demand_s[level]; })] += in_memory_s;
}

}  // namespace

ReplayRun run_on(const Anchor& anchor, const Device& device, const Settings& settings, const Constants& constants) {
  ReplayRun run{device, settings, plan_of(anchor, device, constants)};
  run.outcome = replay(run.plan, knobs_of(settings));
  Estimate& estimate = run.estimate;
  estimate.time_s = run.outcome.time_s;
  estimate.power_w = run.outcome.energy_j / run.outcome.time_s;
  estimate.core_mhz = settings.core_mhz * run.outcome.clock_share;
  if (anchor.is_communication) {
    estimate.demand_s[Resource::communication] = estimate.share_s[Resource::communication] = estimate.time_s;
  } else {
    estimate.demand_s = demands_of(run.plan, run.outcome);
    estimate.share_s = shares_of(estimate.demand_s, run.plan, run.outcome);
    charge_queues_to_units(estimate.demand_s, run.outcome, estimate.share_s);
    for (double& seconds : estimate.demand_s.values) seconds *= run.plan.scale;
  }
  estimate.bound = *std::ranges::max_element(all_resources, {}, [&](Resource r) { return estimate.share_s[r]; });
  return run;
}

}  // namespace portent
