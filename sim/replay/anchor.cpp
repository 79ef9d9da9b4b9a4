#include "sim/replay/anchor.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/ceilings.hpp"
#include "sim/library.hpp"
#include "sim/replay/core.hpp"
#include "sim/replay/diagnosis.hpp"
#include "sim/replay/library_plan.hpp"

namespace portent {
namespace {

/// Up to this much of a library call's time beyond its model is latency or the host's, which a wider GPU does not
/// shorten.
constexpr double most_call_overhead_s = 30e-6;

/// What one measurement taught carries whole within an architecture, and in part beyond it.
double carried(double surprise, double exponent, const Anchor& anchor, const Device& target) {
  return anchor.reference == nullptr || anchor.reference->architecture == target.architecture
             ? surprise
             : std::pow(surprise, exponent);
}

void anchor_operation(const Kernel& kernel, const Constants& constants, Anchor& anchor) {
  const Settings run = settings_of_run(kernel, *anchor.reference);
  const double measured_s = *kernel.observed.duration_s;
  anchor.operation = sized_to_time(*kernel.operation, measured_s, *anchor.reference, run, library_constants(constants));
  const double expected_s =
      replay(library_plan_of(*anchor.operation, *anchor.reference, constants), knobs_of(run)).time_s;
  anchor.fixed_s = std::clamp(measured_s - expected_s, 0.0, most_call_overhead_s);
  anchor.scale = (measured_s - anchor.fixed_s) / expected_s;
}

void anchor_power(const Kernel& kernel, const Constants& constants, Anchor& anchor) {
  if (kernel.observed.power_w.value_or(0) <= 0) return;
  Settings limited = settings_of_run(kernel, *anchor.reference);
  limited.clock_is_fixed = false;
  Knobs<double> knobs = knobs_of(limited);
  knobs.power_limit_w = unlimited_power_w;
  const Replayed<double> run = replay(plan_of(anchor, *anchor.reference, constants), knobs);
  anchor.power_surprise = *kernel.observed.power_w * run.time_s / run.energy_j;
  // The surprise moves the power limit, which did not hold this run back further than it was measured.
  const Replayed<double> anchored = replay(plan_of(anchor, *anchor.reference, constants), knobs_of(limited));
  if (!anchor.operation) anchor.limit_scale = std::min(1.0, *kernel.observed.duration_s / anchored.limited_s);
}

void apply_change(const Kernel& kernel, Kernel changed, const Constants& constants, Anchor& anchor) {
  if (anchor.operation && changed.operation) {
    anchor.operation->precision = changed.operation->precision;
    anchor.operation->uses_matrix_units = changed.operation->uses_matrix_units;
    if (changed.operation->m || changed.operation->flops) anchor.operation = changed.operation;
  }
  const double blocks = anchor.job.blocks;
  // Work that is guessed from how full the GPU was must be guessed from the grid that ran.
  const std::optional<Dim3> grid = std::exchange(changed.shape.grid, kernel.shape.grid);
  anchor.job = job_of(changed, anchor.reference, constants);
  if (grid) anchor.job.blocks = std::max(volume(*grid), 1.0);
  if (anchor.reference == nullptr) return;
  anchor.reference_blocks_per_sm = std::max(occupancy(anchor.reference->limits, anchor.job.block).blocks_per_sm, 1);
  if (anchor.job.blocks != blocks) anchor.straggler_share = 0;
}

void apply_waits(const Anchor& anchor, const Device& target, const Constants& constants, Plan& plan) {
  const ByWait<double>& factor = anchor.wait_factor;
  double memory_factor = factor.memory;
  if (anchor.is_measured) {
    const double trips = trip_cycles(anchor.job, target) / trip_cycles(anchor.job, *anchor.reference);
    memory_factor *= std::pow(trips, constants.latency_transfer - 1);
    plan.blocks_per_sm = anchor.reference_blocks_per_sm *
                         std::pow(plan.blocks_per_sm / anchor.reference_blocks_per_sm, constants.occupancy_benefit);
  }
  ByWait<double>& cycles = plan.wait_cycles;
  cycles.arithmetic *= factor.arithmetic;
  cycles.on_chip *= factor.on_chip;
  cycles.memory *= memory_factor;
  plan.off_chip_wait_s *= memory_factor;
  cycles.sm_queue *= factor.sm_queue;
  cycles.bandwidth_queue *= factor.bandwidth_queue;
  cycles.global_queue *= factor.global_queue;
  cycles.cold_start = factor.cold_start * plan.launch_cycles;
  plan.launch_cycles *= anchor.launch_factor;
  plan.round_weight = 1 - anchor.straggler_share;
  plan.straggler_rounds = anchor.straggler_share * anchor.reference_rounds;
}

Plan plan_of_instructions(const Anchor& anchor, const Device& target, const Constants& constants) {
  Plan plan = plan_of(anchor.job, target, constants);
  scale_demands(anchor.demand_factor, plan);
  apply_waits(anchor, target, constants, plan);
  plan.scale = anchor.scale;
  if (anchor.is_measured) {
    // Some of what first principles missed lies in the reference's design and its compiler, and stays behind.
    const double distance = design_distance(*anchor.reference, target);
    const double kept = 1 / (1 + constants.surprise_decay * distance * distance);
    plan.scale *= std::pow(anchor.surprise, kept - 1);
  }
  plan.limit_scale = anchor.limit_scale;
  return plan;
}

}  // namespace

double design_distance(const Device& a, const Device& b) {
  const auto apart = [](double x, double y) { return std::abs(std::log(x / y)); };
  if (a.architecture == b.architecture) return 0;
  return apart(a.latencies.arithmetic, b.latencies.arithmetic) + apart(a.latencies.l1, b.latencies.l1) +
         apart(a.rates.issue, b.rates.issue) + apart(a.limits.l1_bytes, b.limits.l1_bytes) / 2;
}

std::string lack_of(const Kernel& kernel, const Device* reference) {
  if (reference != nullptr && kernel.observed.duration_s.value_or(0) > 0) return {};
  if (runs_as_operation(kernel) && (kernel.operation->m || kernel.operation->flops)) return {};
  const Work& work = kernel.work;
  const bool is_counted = work.issued_lanes || work.thread_instructions || work.fp32_flops || work.fp64_flops ||
                          work.fp16_flops || work.dram_bytes || work.dram_read_bytes || work.dram_write_bytes ||
                          work.l2_bytes;
  return is_counted ? "" : "the profile has neither its duration nor counts of its instructions or bytes";
}

Anchor anchor_of(const Kernel& kernel, const Device* reference, const Constants& constants, const Kernel* changed) {
  Anchor anchor;
  anchor.reference = reference;
  anchor.is_measured = reference != nullptr && kernel.observed.duration_s.value_or(0) > 0;
  anchor.is_communication =
      anchor.is_measured && kernel.operation && kernel.operation->kind == OperationKind::communication;
  anchor.demand_factor.values.fill(1);
  anchor.job = job_of(kernel, reference, constants);
  if (anchor.is_communication) {
    anchor.fixed_s = *kernel.observed.duration_s;
  } else if (runs_as_operation(kernel)) {
    anchor.operation = kernel.operation;
    if (anchor.is_measured) anchor_operation(kernel, constants, anchor);
  } else if (anchor.is_measured) {
    diagnose(kernel, constants, anchor);
  } else {
    anchor.wait_factor = typical_wait_factors(constants);
  }
  if (anchor.is_measured) anchor_power(kernel, constants, anchor);
  if (changed != nullptr) apply_change(kernel, *changed, constants, anchor);
  return anchor;
}

Plan plan_of(const Anchor& anchor, const Device& target, const Constants& constants) {
  Plan plan;
  if (anchor.is_communication) {
    Job idle;
    idle.block.threads = target.limits.warp_size;
    plan = plan_of(idle, target, constants);
    plan.scale = 1e-12;
    plan.limit_scale = 0;
  } else if (anchor.operation) {
    plan = library_plan_of(*anchor.operation, target, constants);
    const double surprise = carried(anchor.scale, constants.library_efficiency_transfer, anchor, target);
    plan.scale *= surprise;
    plan.limit_scale *= surprise;
  } else {
    plan = plan_of_instructions(anchor, target, constants);
  }
  plan.fixed_s = anchor.fixed_s;
  const double limited_s =
      anchor.operation && anchor.power_surprise ? replay(plan, knobs_of(target.stock)).limited_s : 0;
  plan.power.anchor = carried(anchor.power_surprise.value_or(1), constants.power_transfer, anchor, target);
  // A library call's time at the stock limit is its own model's, whatever the measured power.
  if (limited_s > 0) plan.limit_scale *= limited_s / replay(plan, knobs_of(target.stock)).limited_s;
  return plan;
}

}  // namespace portent
