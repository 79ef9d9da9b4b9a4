#include "traces/import/amd/activity.hpp"

#include <algorithm>
#include <optional>

#include "traces/import/amd/counter_ids.hpp"

namespace portent::amd {
namespace {

using Figure = std::optional<double>;

constexpr double cycles_per_quad = 4;
constexpr double simds_per_unit = 4;

Figure times(Figure a, Figure b) { return a && b ? Figure(*a * *b) : std::nullopt; }
Figure over(Figure a, Figure b) { return a && b && *b > 0 ? Figure(*a / *b) : std::nullopt; }
Figure either(Figure preferred, Figure other) { return preferred ? preferred : other; }

void set_figure(Quantity& quantity, Figure value) {
  if (value) quantity = Quantity::derived(*value);
}

// Counters come from several runs of the program, so a share can come out a little above 1.
void set_share(Quantity& quantity, Figure share) {
  if (share) quantity = Quantity::derived(std::clamp(*share, 0.0, 1.0));
}

// Ours. The GPU's cycle counter also runs while the profiler starts and stops, so it gives an upper bound. The shader
// engines count only while they hold waves: in a long launch that keeps them all busy, that is the duration less a
// fixed ramp, and the tighter figure. Without a top clock to cap it, only a long launch gives a clock.
Figure clock_hz(const Counters& counters, const Chip& chip, const Kernel& kernel) {
  constexpr double ramp_s = 8e-6;
  constexpr double long_launch_s = 50e-6;
  constexpr double lowest_loaded_share = 0.75;  // Of the upper bound; below it some engines were idle.
  const double duration_s = kernel.observed.duration_s.value_or(0);
  const Figure counted = over(over(counters.get(gpu_cycles), chip.dies), duration_s);
  if (!counted || (!chip.max_mhz && duration_s < long_launch_s)) return std::nullopt;
  const double upper = chip.max_mhz ? std::min(*counted, *chip.max_mhz * 1e6) : *counted;
  if (duration_s < long_launch_s) return upper;
  const Figure busy = over(over(counters.get(busy_engine_cycles), chip.engines), duration_s - ramp_s);
  return busy && *busy > lowest_loaded_share * upper ? std::min(upper, *busy) : upper;
}

Figure wave_cycles(const Counters& counters) {
  if (const Figure quads = counters.get(wave_quad_cycles)) return *quads * cycles_per_quad;
  return counters.get(wave_level) ? counters.get(level_accumulator) : std::nullopt;
}

// `unit_cycles` is the launch's cycles times the compute units.
void apply_utilisation(const Counters& counters, Figure unit_cycles, Utilisation& utilisation) {
  // A quad-cycle on one of a unit's four SIMDs is a whole cycle of the unit.
  const Figure vector = either(over(counters.get(executing_vector), unit_cycles), counters.get(vector_busy_share));
  const Figure matrix = over(counters.get(busy_matrix_cycles), times(unit_cycles, simds_per_unit));
  set_share(utilisation.matrix, either(matrix, counters.get(matrix_busy_share)));
  set_share(utilisation.load_store, over(counters.get(lds_cycles), unit_cycles));
  set_share(utilisation.l1, over(counters.get(l1_busy_cycles), unit_cycles));
  if (vector) set_share(utilisation.compute, std::max(*vector, utilisation.matrix.value_or(0)));
}

void apply_residency(const Counters& counters, const Chip& chip, Figure unit_cycles, Kernel& kernel) {
  const double wave_slots = chip.generation == Generation::vega || chip.generation == Generation::cdna1 ? 40 : 32;
  Observation& observed = kernel.observed;
  const Figure active_cycles = either(counters.get(busy_unit_cycles), unit_cycles);
  const Figure instructions = over(kernel.work.issued_lanes.optional(), kernel.work.lane_width.optional());
  set_share(observed.active_share, over(counters.get(busy_unit_cycles), unit_cycles));
  set_share(observed.occupancy, over(wave_cycles(counters), times(active_cycles, wave_slots)));
  set_figure(observed.ipc, over(instructions, active_cycles));
  set_figure(observed.warp_cycles_per_instruction, over(wave_cycles(counters), instructions));
}

// Ours. One counter holds all waits for results, and barriers too. They are split between memory and LDS by the
// number of accesses, one to memory taking about eight times as long.
void split_result_waits(double share, const Work& work, Stalls& stalls) {
  constexpr double memory_to_lds_latency = 8;
  const double lds = work.shared_requests.value_or(0);
  const double lds_part = over(lds, lds + memory_to_lds_latency * work.global_load_requests.value_or(0)).value_or(0);
  set_share(stalls.memory, share * (1 - lds_part));
  if (work.shared_requests) set_share(stalls.short_wait, share * lds_part);
}

// Ours. A wave that cannot issue is waiting for the arithmetic pipes as often as those are busy, and otherwise for room
// in the memory queue.
void split_issue_waits(double share, Figure lds_share, Observation& observed) {
  set_share(observed.stalls.shared_queue, lds_share);
  if (!observed.utilisation.compute) return;
  const double rest = share - lds_share.value_or(0);
  const double busy = std::min(1.0, over(*observed.utilisation.compute, observed.active_share.value_or(1)).value_or(0));
  set_share(observed.stalls.math_pipe, rest * busy);
  set_share(observed.stalls.memory_queue, rest * (1 - busy));
}

void apply_stalls(const Counters& counters, Kernel& kernel) {
  const Figure results = counters.get(waiting_for_result);
  const Figure issue = counters.get(waiting_to_issue);
  const Figure running = counters.get(executing);
  // The three states make up a wave's life. Their sum keeps the shares consistent when passes differ.
  const Figure total = results && issue && running ? *results + *issue + *running : counters.get(wave_quad_cycles);
  if (const Figure share = over(results, total)) split_result_waits(*share, kernel.work, kernel.observed.stalls);
  if (const Figure share = over(issue, total)) {
    split_issue_waits(*share, over(counters.get(waiting_to_issue_lds), total), kernel.observed);
  }
  // Of the four cycles that an instruction holds its wave, one issues it.
  set_share(kernel.observed.stalls.dependency, times(over(running, total), 1 - 1 / cycles_per_quad));
}

// As rocprof-compute defines them.
void apply_hit_rates(const Counters& counters, Observation& observed) {
  const Figure hits = counters.get(l2_hits);
  const Figure misses = counters.get(l2_misses);
  set_share(observed.l2_hit_rate, hits && misses ? over(hits, *hits + *misses) : counters.get(l2_hit_share));
  const Figure reads = counters.get(l1_read_requests);
  const Figure writes = counters.get(l1_write_requests);
  const Figure missed = reads && writes ? over(*reads + *writes, counters.get(l1_accesses)) : std::nullopt;
  if (missed) set_share(observed.l1_hit_rate, 1 - *missed);
}

}  // namespace

void apply_activity(const Counters& counters, const Chip& chip, Kernel& kernel) {
  Observation& observed = kernel.observed;
  if (!observed.core_mhz) set_figure(observed.core_mhz, times(clock_hz(counters, chip, kernel), 1e-6));
  apply_hit_rates(counters, observed);
  set_share(observed.occupancy, counters.get(occupancy_share));
  // RDNA counts cycles in other units, per pair of compute units.
  if (chip.generation == Generation::rdna) return;

  const Figure timed_cycles = times(times(observed.core_mhz.optional(), 1e6), observed.duration_s.optional());
  const Figure unit_cycles = times(either(timed_cycles, over(counters.get(gpu_cycles), chip.dies)), chip.compute_units);
  apply_utilisation(counters, unit_cycles, observed.utilisation);
  apply_residency(counters, chip, unit_cycles, kernel);
  apply_stalls(counters, kernel);
}

}  // namespace portent::amd
