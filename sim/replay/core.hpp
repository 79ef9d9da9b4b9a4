#pragma once

// The arithmetic of `replay`, written once for double and for SIMD vectors. A vector type V needs a constructor from
// double, + - * /, and the functions minimum, maximum, square_root and round_up, found by argument.
// docs/model.md derives the formulas. Each is monotone in every knob, so more of a resource never costs time.

#include <algorithm>
#include <cmath>

#include "devices/device.hpp"
#include "sim/replay/plan.hpp"

// Inlining lets a caller compile these templates for its own instruction set.
#define PORTENT_INLINE [[gnu::always_inline]] inline

namespace portent {

PORTENT_INLINE double minimum(double a, double b) { return a < b ? a : b; }
PORTENT_INLINE double maximum(double a, double b) { return a > b ? a : b; }
PORTENT_INLINE double square_root(double x) { return std::sqrt(x); }
PORTENT_INLINE double round_up(double x) { return std::ceil(x); }

/// The settings that a sweep can vary, in the units of Settings.
template <class V>
struct Knobs {
  V core_mhz;
  V mem_mhz;
  V bandwidth_gbs;
  V sms;
  V l2_mib;
  V l3_mib;
  V power_limit_w;  ///< `unlimited_power_w` where the clock is fixed.
};

inline constexpr double unlimited_power_w = 1e9;

inline Knobs<double> knobs_of(const Settings& s) {
  return {s.core_mhz,
          s.mem_mhz,
          s.bandwidth_gbs,
          s.sms,
          s.l2_mib,
          s.l3_mib,
          s.clock_is_fixed ? unlimited_power_w : s.power_limit_w};
}

/// One launch. Times are in seconds and not yet multiplied by Plan::scale, except `time_s`.
template <class V>
struct Replayed {
  V time_s;
  V energy_j;
  V clock_share;  ///< The clock that the power limit leaves, over the one asked for.
  V limited_s;    ///< The least time that the power limit allows.
  V cycle_s;
  V busiest_sm_blocks;
  V rounds;
  V dram_bytes;
  V sm_s;
  V l2_s;
  V l3_s;
  V dram_s;
  V dispatch_s;
  V memory_s;  ///< The smooth maximum of the four above, which all SMs share.
  ByWait<V> wait_s;

  V launch_s;
};

template <class V>
PORTENT_INLINE V eighth_power(const V& x) {
  const V square = x * x;
  return square * square * (square * square);
}

/// The 8-norm, a smooth maximum that is within 9% of the larger of two. Scaling keeps it in the range of a float.
template <class V, class... More>
PORTENT_INLINE V sharp_maximum(const V& first, const More&... more) {
  V largest = maximum(first, V(1e-15));
  ((largest = maximum(largest, more)), ...);
  const V scale = V(1) / largest;
  const V sum = (eighth_power(first * scale) + ... + eighth_power(more * scale));
  return largest * square_root(square_root(square_root(sum)));
}

/// A smooth maximum between the 2-norm and the 8-norm.
template <class V>
PORTENT_INLINE V overlapped(const V& a, const V& b, double overlap) {
  return V(1 - overlap) * square_root(a * a + b * b) + V(overlap) * sharp_maximum(a, b);
}

/// All waiting but the queue at L2 and DRAM.
template <class V>
PORTENT_INLINE V latency_of(const ByWait<V>& wait_s) {
  return wait_s.arithmetic + wait_s.on_chip + wait_s.memory + wait_s.sm_queue + wait_s.global_queue + wait_s.cold_start;
}

/// The kernel without its launch. The SMs' work overlaps their waiting, and both overlap the memory system's work.
template <class V>
PORTENT_INLINE V body_of(const Plan& plan, const V& sm_s, const V& memory_s, const ByWait<V>& wait_s) {
  return overlapped(overlapped(sm_s, latency_of(wait_s), plan.overlap), memory_s + wait_s.bandwidth_queue,
                    plan.memory_overlap);
}

/// Bytes that leave an L2 of this size.
template <class V>
PORTENT_INLINE V traffic_past_l2(const Traffic& t, const V& l2_bytes) {
  V bytes = V(t.fixed_bytes) +
            V(t.capacity_bytes) * square_root(V(t.reference_l2_bytes) / maximum(l2_bytes, V(t.smallest_l2_bytes))) -
            minimum(V(t.retainable_bytes), V(t.retention) * l2_bytes);
  for (const TrafficStep& step : t.steps) {
    const V held = (l2_bytes - V(step.from_bytes)) * V(step.per_byte);
    bytes = bytes - V(step.saved_bytes) * minimum(maximum(held, V(0)), V(1));
  }
  return minimum(maximum(bytes, V(t.least_bytes)), V(t.most_bytes));
}

template <class V>
PORTENT_INLINE void replay_memory(const Plan& plan, const Knobs<V>& knobs, Replayed<V>& r) {
  const V past_l2 = traffic_past_l2(plan.traffic, knobs.l2_mib * V(1048576.0));
  // A memory-side cache holds all of a working set up to half its size, and none of one and a half times its size.
  const V l3_bytes = maximum(knobs.l3_mib * V(1048576.0), V(1e-3));
  const V l3_miss = minimum(maximum(V(plan.traffic.footprint_bytes) / l3_bytes - V(0.5), V(0)), V(1));
  r.dram_bytes = past_l2 * l3_miss;
  r.l2_s = V(plan.l2_cycles) * r.cycle_s;
  r.l3_s = past_l2 * V(plan.l3_s_per_byte);
  r.dram_s = r.dram_bytes * V(plan.dram_s_per_byte_at_1_gbs) / knobs.bandwidth_gbs;
}

template <class V>
PORTENT_INLINE void replay_waits(const Plan& plan, const Knobs<V>& knobs, Replayed<V>& r) {
  const V waves = V(plan.blocks / plan.blocks_per_sm) / knobs.sms;
  const V filled = maximum(waves, V(1));
  r.rounds = filled + V(plan.whole_wave_share) * (round_up(filled) - filled);
  const V chains = V(plan.straggler_rounds) + V(plan.round_weight) * r.rounds;

  // Half of the time off the chip is DRAM's fixed timings, and half runs at the memory clock.
  const V off_chip_s = V(plan.off_chip_wait_s) * (V(0.5) + V(0.5 * plan.stock_mem_mhz) / knobs.mem_mhz);
  const ByWait<double>& cycles = plan.wait_cycles;
  r.wait_s.arithmetic = chains * V(cycles.arithmetic) * r.cycle_s;
  r.wait_s.on_chip = chains * V(cycles.on_chip) * r.cycle_s;
  r.wait_s.memory = chains * (V(cycles.memory) * r.cycle_s + off_chip_s);
  r.wait_s.sm_queue = r.busiest_sm_blocks * V(cycles.sm_queue) * r.cycle_s;
  r.wait_s.bandwidth_queue = V(cycles.bandwidth_queue) * maximum(maximum(r.l2_s, r.l3_s), r.dram_s);
  r.wait_s.global_queue = V(cycles.global_queue) * r.cycle_s;
  r.wait_s.cold_start = V(cycles.cold_start) * r.cycle_s;
}

/// Voltage squared, over that at the boost clock.
template <class V>
PORTENT_INLINE V voltage_squared(const PowerPlan& p, const V& core_mhz) {
  const V clock = core_mhz * V(1 / p.boost_mhz);
  return V(p.voltage_floor) + V(1 - p.voltage_floor) * clock * clock;
}

/// The time that the power limit allows. Lowering the clock by x makes the SMs' time x times longer and their energy
/// about x times smaller, so the two meet at a geometric mean; at the voltage floor only time can give.
template <class V>
PORTENT_INLINE V power_limited_s(const Plan& plan, const Knobs<V>& knobs, const V& dram_j, const V& sm_s_at_boost) {
  const PowerPlan& p = plan.power;
  const V limit_w = knobs.power_limit_w * V(1 / p.anchor);
  const V budget_w = maximum(limit_w - V(p.idle_w), V(0.1) * limit_w);
  const V at_boost_s = (V(p.core_j + p.busy_sm_j) + dram_j) / budget_w;
  const V at_floor_s = (V(p.core_j * p.voltage_floor) + dram_j) / budget_w;
  return maximum(square_root(at_boost_s * minimum(sm_s_at_boost, at_boost_s)), at_floor_s);
}

template <class V>
PORTENT_INLINE void replay_power(const Plan& plan, const Knobs<V>& knobs, const V& free_s, Replayed<V>& r) {
  const PowerPlan& p = plan.power;
  const V dram_j = r.dram_bytes * V(p.dram_j_per_byte);
  const V limited_s = power_limited_s(plan, knobs, dram_j, r.sm_s * knobs.core_mhz * V(1 / p.boost_mhz));
  r.limited_s = limited_s;
  const V running_s = maximum(free_s, limited_s * V(plan.limit_scale));
  r.clock_share = free_s / running_s;
  r.time_s = running_s + V(plan.fixed_s);
  const V mhz = knobs.core_mhz * r.clock_share;
  const V active_sms = minimum(knobs.sms, V(plan.blocks));
  const V core_j = V(p.core_j) + V(p.active_sm_j_per_mhz_s) * active_sms * mhz * r.time_s;
  const V standing_w = V(p.idle_w) + V(p.memory_w_per_gbs) * knobs.bandwidth_gbs;
  const V energy_j = (voltage_squared(p, mhz) * core_j + dram_j + standing_w * r.time_s) * V(p.anchor);
  r.energy_j = minimum(energy_j, maximum(knobs.power_limit_w, V(p.idle_w)) * r.time_s);
}

template <class V>
PORTENT_INLINE Replayed<V> replay(const Plan& plan, const Knobs<V>& knobs) {
  Replayed<V> r;
  r.cycle_s = V(1e-6) / knobs.core_mhz;
  r.busiest_sm_blocks = maximum(round_up(V(plan.blocks) / knobs.sms), V(plan.fewest_blocks_to_fill_sm));
  r.sm_s = r.busiest_sm_blocks * V(plan.block_cycles) * r.cycle_s;
  r.dispatch_s = V(plan.dispatch_cycles) * r.cycle_s;
  replay_memory(plan, knobs, r);
  replay_waits(plan, knobs, r);
  r.memory_s = sharp_maximum(r.l2_s, r.l3_s, r.dram_s, r.dispatch_s);
  const V body_s = body_of(plan, r.sm_s, r.memory_s, r.wait_s);
  r.launch_s = V(plan.launch_cycles) * r.cycle_s;
  replay_power(plan, knobs, (body_s + r.launch_s) * V(plan.scale), r);
  return r;
}

/// The run's seconds on each resource, before Plan::scale.
inline ByResource<double> demands_of(const Plan& plan, const Replayed<double>& run) {
  ByResource<double> seconds;
  for (const Resource unit : sm_units) seconds[unit] = run.busiest_sm_blocks * plan.pipe_cycles[unit] * run.cycle_s;
  seconds[Resource::l2] = plan.pipe_cycles[Resource::l2] * run.cycle_s;
  seconds[Resource::atomics] = plan.pipe_cycles[Resource::atomics] * run.cycle_s;
  seconds[Resource::l3] = run.l3_s;
  seconds[Resource::dram] = run.dram_s;
  seconds[Resource::latency] = latency_of(run.wait_s);
  seconds[Resource::launch] = run.launch_s + run.dispatch_s;
  return seconds;
}

}  // namespace portent
