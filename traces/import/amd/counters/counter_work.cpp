#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <utility>

#include "base/error.hpp"
#include "devices/catalog.hpp"
#include "traces/import/amd/counters/activity.hpp"
#include "traces/import/amd/counters/chip.hpp"
#include "traces/import/amd/counters/counter_ids.hpp"

namespace portent {
namespace amd {
namespace {

// The sum of those that were collected; nothing if none was.
std::optional<double> sum_of(const Counters& counters, std::initializer_list<Counter> ids) {
  std::optional<double> sum;
  for (const Counter id : ids) {
    if (const auto value = counters.get(id)) sum = sum.value_or(0) + *value;
  }
  return sum;
}

void set_count(Quantity& quantity, std::optional<double> count, double factor = 1) {
  if (count) quantity = Quantity::measured(*count * factor);
}

void set_estimate(Quantity& quantity, std::optional<double> count, double factor = 1) {
  if (count) quantity = Quantity::derived(*count * factor);
}

std::optional<double> waves_of_shape(const LaunchShape& shape, double lanes) {
  if (!shape.grid || !shape.block) return std::nullopt;
  return volume(*shape.grid) * std::ceil(volume(*shape.block) / lanes);
}

// RDNA runs waves of 32 lanes unless the kernel was compiled for 64; the number of waves tells.
double lane_width_of(const Counters& counters, const Chip& chip, const LaunchShape& shape) {
  const auto counted = counters.get(waves);
  const auto narrow = waves_of_shape(shape, 32);
  const auto wide = waves_of_shape(shape, 64);
  const bool may_be_narrow = chip.generation == Generation::rdna || chip.generation == Generation::unknown;
  if (may_be_narrow && counted && narrow != wide && (counted == narrow || counted == wide)) {
    return counted == narrow ? 32 : 64;
  }
  return chip.generation == Generation::rdna ? 32 : 64;
}

void apply_lanes(const Counters& counters, const Chip& chip, Kernel& kernel) {
  Work& work = kernel.work;
  if (!work.lane_width) work.lane_width = Quantity::derived(lane_width_of(counters, chip, kernel.shape));
  const auto active = counters.get(executing_vector_lanes);
  const double offered = counters.get(executing_vector).value_or(0) * *work.lane_width;
  const auto share = active && offered > 0 ? *active / offered : counters.get(active_lane_share);
  if (share > 0.0) work.lane_utilisation = Quantity::measured(std::min(1.0, *share));
}

// Scalar instructions are counted as if each lane ran them, which is what a GPU without a scalar unit does. Waits and
// no-ops, which SQ_INSTS includes, are not: other GPUs have none.
void apply_instructions(const Counters& counters, double active_lanes, Kernel& kernel) {
  Work& work = kernel.work;
  const auto wave_count = counters.get(waves) ? counters.get(waves) : waves_of_shape(kernel.shape, *work.lane_width);
  const auto total = [&](std::optional<double> counted, std::optional<double> per_wave) {
    return !counted && per_wave && wave_count ? std::optional(*per_wave * *wave_count) : counted;
  };
  const auto vector = total(counters.get(vector_instructions), counters.get(vector_instructions_per_wave));
  const auto scalar = total(sum_of(counters, {scalar_instructions, scalar_loads, branches}),
                            sum_of(counters, {scalar_instructions_per_wave, scalar_loads_per_wave}));
  const auto lds = total(counters.get(lds_instructions), counters.get(lds_instructions_per_wave));
  const auto memory = total(counters.get(memory_instructions) ? counters.get(memory_instructions)
                                                              : sum_of(counters, {memory_loads, memory_stores}),
                            sum_of(counters, {buffer_loads_per_wave, buffer_stores_per_wave, flat_accesses_per_wave}));
  set_count(work.global_load_requests, counters.get(memory_loads));
  set_count(work.global_store_requests, counters.get(memory_stores));
  set_count(work.shared_requests, lds);
  if (memory) set_estimate(work.load_store_ops, *memory + lds.value_or(0), active_lanes);
  if (!vector) return;
  const double instructions = *vector + scalar.value_or(0) + memory.value_or(0) + lds.value_or(0);
  set_estimate(work.issued_lanes, instructions, *work.lane_width);
  set_estimate(work.thread_instructions, instructions, active_lanes);
}

struct FloatCounters {
  Counter add, multiply, fma, transcendental;
  Quantity Work::* flops;
  Quantity Work::* instructions;
  Quantity Work::* fmas;
};

constexpr auto float_counters = std::to_array<FloatCounters>({
    {add_f16, multiply_f16, fma_f16, transcendental_f16, &Work::fp16_flops, &Work::fp16_instructions, &Work::fp16_fmas},
    {add_f32, multiply_f32, fma_f32, transcendental_f32, &Work::fp32_flops, &Work::fp32_instructions, &Work::fp32_fmas},
    {add_f64, multiply_f64, fma_f64, transcendental_f64, &Work::fp64_flops, &Work::fp64_instructions, &Work::fp64_fmas},
});

constexpr auto matrix_counters = std::to_array<std::pair<Counter, Precision>>({
    {matrix_f64, Precision::fp64},
    {matrix_f32, Precision::fp32},
    {matrix_xf32, Precision::tf32},
    {matrix_f16, Precision::fp16},
    {matrix_bf16, Precision::bf16},
    {matrix_f8, Precision::fp8},
    {matrix_i8, Precision::int8},
    {matrix_f6_f4, Precision::fp4},
});

// Ours, from AMD's words "FLOPS per instruction": counted once per wave, like their neighbours, and without the
// transcendentals. Packing at most doubles the FLOPs of the instructions, so a count outside those bounds is left
// alone.
void take_counted_flops(std::optional<double> counted, double transcendental, double active_lanes, Quantity& flops) {
  constexpr double between_passes = 1.1;
  if (!counted) return;
  const double found = (*counted + transcendental) * active_lanes;
  if (!flops || (found * between_passes >= *flops && found <= 2 * between_passes * *flops))
    flops = Quantity::derived(found);
}

// AMD's formulas, with the active lanes in place of all 64. A packed FP16 or FP32 instruction counts as one, and before
// gfx950 no counter tells how many were packed. Matrix operations are those executed, padding included, not the useful
// ones.
void apply_arithmetic(const Counters& counters, double active_lanes, Work& work) {
  constexpr double matrix_ops_per_count = 512;
  for (const FloatCounters& type : float_counters) {
    const auto instructions = sum_of(counters, {type.add, type.multiply, type.fma, type.transcendental});
    if (!instructions) continue;
    set_estimate(work.*type.instructions, instructions, active_lanes);
    set_estimate(work.*type.fmas, counters.get(type.fma), active_lanes);
    set_estimate(work.*type.flops, *instructions + counters.get(type.fma).value_or(0), active_lanes);
  }
  take_counted_flops(counters.get(flops_f16), counters.get(transcendental_f16).value_or(0), active_lanes,
                     work.fp16_flops);
  take_counted_flops(counters.get(flops_f32), counters.get(transcendental_f32).value_or(0), active_lanes,
                     work.fp32_flops);
  const auto special = sum_of(counters, {transcendental_f16, transcendental_f32, transcendental_f64});
  set_estimate(work.special_ops, special, active_lanes);
  set_estimate(work.integer_ops, sum_of(counters, {integer_32, integer_64}), active_lanes);
  set_estimate(work.conversion_ops, counters.get(conversions), active_lanes);
  set_estimate(work.control_ops, counters.get(branches), active_lanes);
  for (const auto& [id, precision] : matrix_counters) {
    set_count(work.matrix_ops[precision], counters.get(id), matrix_ops_per_count);
  }
}

void apply_cache_traffic(const Counters& counters, const Chip& chip, Work& work) {
  set_count(work.shared_transactions, counters.get(lds_cycles));
  set_count(work.shared_conflicts, counters.get(lds_conflict_cycles));
  set_count(work.atomic_ops, sum_of(counters, {atomics_with_result, atomics_without_result}));
  set_count(work.l2_write_bytes, counters.get(l1_write_requests), 64);
  if (work.l2_bytes) return;
  const double read_size = chip.has_wide_reads() ? 128 : 64;
  if (const auto reads = counters.get(l1_read_requests); reads && work.l2_write_bytes) {
    set_count(work.l2_bytes, *reads * read_size + *work.l2_write_bytes);
  } else if (chip.generation != Generation::unknown) {
    // From gfx90a on a request at L2 is for 64 or 128 bytes, so this can be up to twice the truth.
    const bool has_short_lines = chip.generation == Generation::vega || chip.generation == Generation::cdna1;
    set_estimate(work.l2_bytes, counters.get(l2_requests), has_short_lines ? 64 : 128);
  }
}

// An access serves four lanes, whatever their width; AMD's own formula takes 64 bytes, two to four times too many for
// single values. So each lane is taken to ask for one value, and L1 to see at least what it passed on.
void apply_l1_traffic(const Counters& counters, Kernel& kernel) {
  constexpr double lanes_per_access = 4;
  Work& work = kernel.work;
  const auto accesses = counters.get(l1_accesses);
  if (!accesses) return;
  const double value_bytes = work.fp64_instructions.value_or(0) > work.fp32_instructions.value_or(0) ? 8 : 4;
  work.l1_bytes = Quantity::derived(std::max(*accesses * lanes_per_access * value_bytes, work.l2_bytes.value_or(0)));
  if (work.l2_bytes && *work.l1_bytes > 0)
    kernel.observed.l1_hit_rate = Quantity::derived(1 - *work.l2_bytes / *work.l1_bytes);
}

// Until January 2026 ROCm defined FETCH_SIZE on gfx950 so that a read of 128 bytes, as nearly all are, counts as 64.
// Ours: it is doubled, unless L2 would then have fetched more lines than it missed or was asked for.
Quantity whole_fetch_size(double bytes, const Counters& counters) {
  constexpr double between_passes = 1.2;
  const auto lines = counters.get(l2_misses) ? counters.get(l2_misses) : counters.get(l1_read_requests);
  return Quantity::derived(lines && 2 * bytes > between_passes * 128 * *lines ? bytes : 2 * bytes);
}

Quantity fabric_read_bytes(const Counters& counters, const Chip& chip) {
  const auto all = counters.get(fabric_reads);
  const double narrow = counters.get(fabric_reads_32).value_or(0);
  auto wide = counters.get(fabric_reads_128);
  if (!wide && chip.generation == Generation::cdna3) wide = counters.get(fabric_bubbles);
  if (all && wide) return Quantity::measured(128 * *wide + 64 * std::max(0.0, *all - *wide - narrow) + 32 * narrow);
  if (const auto bytes = counters.get(fetched_bytes)) return Quantity::measured(*bytes);
  if (const auto bytes = counters.get(doubtful_fetched_bytes); bytes && !all) return whole_fetch_size(*bytes, counters);
  if (!all) return {};
  // Without their own counter, reads on an MI300 are taken as whole lines, which nearly all are.
  if (chip.has_wide_reads()) return Quantity::derived(128 * std::max(0.0, *all - narrow) + 32 * narrow);
  return Quantity::measured(64 * std::max(0.0, *all - narrow) + 32 * narrow);
}

Quantity fabric_write_bytes(const Counters& counters) {
  if (const auto bytes = counters.get(written_bytes)) return Quantity::measured(*bytes);
  const auto all = counters.get(fabric_writes);
  const auto wide = counters.get(fabric_writes_64);
  if (all && wide) return Quantity::measured(64 * *wide + 32 * std::max(0.0, *all - *wide));
  return all ? Quantity::derived(64 * *all) : Quantity();
}

// A metric table gives the GPU's name alone. Where the GPU is unknown, counters that only one generation has tell it.
Chip chip_for(const Counters& counters, const DeviceClues& gpu) {
  Chip chip = chip_of(gpu);
  if (chip.generation == Generation::unknown && !gpu.name.empty()) {
    try {
      DeviceClues named = gpu;
      add_device_clues(named, find_device(builtin_catalog(), gpu.name));
      chip = chip_of(named);
    } catch (const Error&) {
      chip = {};  // Whoever identifies the GPU reports the unknown name.
    }
  }
  if (chip.generation != Generation::unknown) return chip;
  if (counters.get(fabric_bubbles)) chip.generation = Generation::cdna3;
  if (counters.get(fabric_reads_128)) chip.generation = Generation::cdna4;
  return chip;
}

void apply_live_counters(const Counters& counters, const Chip& chip, Kernel& kernel) {
  Work& work = kernel.work;
  apply_lanes(counters, chip, kernel);
  const double active_lanes = *work.lane_width * work.lane_utilisation.value_or(1);
  apply_instructions(counters, active_lanes, kernel);
  apply_arithmetic(counters, active_lanes, work);
  apply_cache_traffic(counters, chip, work);
  apply_l1_traffic(counters, kernel);
  work.dram_read_bytes = fabric_read_bytes(counters, chip);
  work.dram_write_bytes = fabric_write_bytes(counters);
  apply_activity(counters, chip, kernel);
}

}  // namespace
}  // namespace amd

void apply_amd_counters(const Counters& counters, Kernel& kernel, DeviceClues& gpu) {
  gpu.vendor = "amd";
  const std::optional<Counters> alive = amd::without_dead_counters(counters);
  amd::apply_live_counters(alive ? *alive : counters, amd::chip_for(counters, gpu), kernel);
}

}  // namespace portent
