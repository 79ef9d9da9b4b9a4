#include "sim/replay/diagnosis.hpp"

#include <algorithm>
#include <cmath>

#include "sim/ceilings.hpp"
#include "sim/replay/core.hpp"

namespace portent {
namespace {

/// The launch is never taken to be more than this part of a measured time.
constexpr double most_launch_share = 0.85;

/// A unit cannot have been busy for longer than the kernel ran. One that was busy nearly all the time was the limit,
/// so the time that is left over is its own inefficiency and not latency.
ByResource<double> demand_factors(const Plan& plan, const Replayed<double>& run, double body_s,
                                  const Constants& constants) {
  const ByResource<double> demand_s = demands_of(plan, run);
  const double room = body_s / std::max(run.throughput_s, 1e-15);
  ByResource<double> factor;
  for (const Resource resource : all_resources) {
    const double busy = demand_s[resource] / body_s;
    factor[resource] =
        busy > 1 ? 1 / busy : std::pow(std::max(room, 1.0), std::pow(busy, constants.inefficiency_onset));
  }
  factor[Resource::launch] = std::min(1.0, body_s / std::max(run.dispatch_s, 1e-15));
  return factor;
}

ByWait<double> weights_from_stalls(const Stalls& stalls, const Constants& constants) {
  const double memory_queue = stalls.memory_queue.value_or(0);
  const double sm_queues = stalls.math_pipe.value_or(0) + stalls.not_selected.value_or(0) +
                           stalls.shared_queue.value_or(0) + stalls.texture_queue.value_or(0);
  ByWait<double> weight{};
  weight.memory = stalls.memory.value_or(0);
  weight.on_chip = stalls.short_wait.value_or(0);
  weight.cold_start = stalls.constant.value_or(0);
  weight.sm_queue = constants.queue_weight * (sm_queues + (1 - constants.global_queue_share) * memory_queue);
  weight.global_queue = constants.queue_weight * constants.global_queue_share * memory_queue + stalls.fence.value_or(0);
  // A warp at a barrier waits for whatever holds the others, so that time follows the rest in proportion.
  const double named = weight.memory + weight.on_chip + weight.cold_start + sm_queues + memory_queue +
                       stalls.fence.value_or(0) + stalls.barrier.value_or(0);
  weight.arithmetic = std::max(1 - named, 0.01);
  return weight;
}

/// The share of the waiting that is in a few long blocks: SMs were idle although the grid could have kept them busy.
double straggler_share_of(const Kernel& kernel, const Plan& plan, const Replayed<double>& run, double sms,
                          double body_share, const Constants& constants) {
  if (!kernel.observed.active_share || !kernel.shape.grid) return 0;
  const double expected = body_share * plan.blocks / (sms * run.busiest_sm_blocks);
  return std::clamp(constants.straggler_share * (1 - *kernel.observed.active_share / expected), 0.0, 1.0);
}

void explain_waiting(const Kernel& kernel, const Replayed<double>& run, double waiting_s, const Constants& constants,
                     Anchor& anchor) {
  ByWait<double> modelled_s = run.wait_s;
  modelled_s.cold_start = run.launch_s;
  ByWait<double> weight = modelled_s;
  anchor.knows_stalls = static_cast<bool>(kernel.observed.stalls.memory);
  if (anchor.knows_stalls) {
    weight = weights_from_stalls(kernel.observed.stalls, constants);
  } else {
    weight.sm_queue *= constants.typical_sm_waste;
    weight.global_queue = run.l2_s * constants.typical_sm_waste;
    weight.cold_start = 0;
  }
  double total = 0;
  for (const auto kind : wait_kinds<double>) total += modelled_s.*kind > 0 ? weight.*kind : 0;
  for (const auto kind : wait_kinds<double>) {
    anchor.wait_factor.*kind = modelled_s.*kind > 0 ? waiting_s * weight.*kind / total / modelled_s.*kind : 0;
  }
}

/// Where the clock that ran is unknown and the work cannot be done within the power limit, the clock was lower.
Knobs<double> knobs_of_run(const Plan& plan, const Settings& run, const Device& reference, double measured_s) {
  Knobs<double> knobs = knobs_of(run);
  const Replayed<double> modelled = replay(plan, knobs);
  if (modelled.limited_s > measured_s) {
    const double share = std::min(1.0, (modelled.throughput_s + modelled.launch_s) / measured_s);
    knobs.core_mhz = std::clamp(knobs.core_mhz * share, std::min(reference.base_mhz, knobs.core_mhz), knobs.core_mhz);
  }
  knobs.power_limit_w = unlimited_power_w;
  return knobs;
}

}  // namespace

void scale_demands(const ByResource<double>& factor, Plan& plan) {
  for (const Resource resource : all_resources) plan.pipe_cycles[resource] *= factor[resource];
  combine_pipes(plan);
  plan.l3_s_per_byte *= factor[Resource::l3];
  plan.dram_s_per_byte_at_1_gbs *= factor[Resource::dram];
  plan.dispatch_cycles *= factor[Resource::launch];
  // The two queues are measured against the SM's own work, and against one cycle.
  plan.wait_cycles.sm_queue = plan.block_cycles;
  plan.wait_cycles.global_queue = 1;
}

void diagnose(const Kernel& kernel, const Constants& constants, Anchor& anchor) {
  const Device& reference = *anchor.reference;
  const double measured_s = *kernel.observed.duration_s;
  Settings settings = settings_of_run(kernel, reference);
  Plan plan = plan_of(anchor.job, reference, constants);
  const Knobs<double> knobs = knobs_of_run(plan, settings, reference, measured_s);

  Replayed<double> run = replay(plan, knobs);
  anchor.launch_factor = std::min(1.0, most_launch_share * measured_s / run.launch_s);
  const double body_s = measured_s - anchor.launch_factor * run.launch_s;
  anchor.demand_factor = demand_factors(plan, run, body_s, constants);
  scale_demands(anchor.demand_factor, plan);

  run = replay(plan, knobs);
  const double p = constants.overlap_exponent;
  const double waiting_s = body_s * std::pow(std::max(1 - std::pow(run.throughput_s / body_s, p), 0.0), 1 / p);
  explain_waiting(kernel, run, waiting_s, constants, anchor);
  anchor.reference_blocks_per_sm = plan.blocks_per_sm;
  anchor.reference_rounds = run.rounds;
  anchor.straggler_share = straggler_share_of(kernel, plan, run, knobs.sms, body_s / measured_s, constants);

  plan = plan_of(anchor, reference, constants);
  anchor.scale = measured_s / replay(plan, knobs).time_s;
  settings.clock_is_fixed = false;
  anchor.limit_scale = std::min(1.0, measured_s / replay(plan, knobs_of(settings)).limited_s);
}

}  // namespace portent
