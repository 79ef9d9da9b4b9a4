#pragma once

#include "traces/import/counters/vocabulary.hpp"

namespace portent::nv {

/// A unit whose load the profilers give as a share of its peak.
enum class Pipe : CounterId { issue, fp16, fma, fp64, alu, xu, tensor, lsu, tex, l1, l2, dram, count };
/// What that share is of: the whole launch, the cycles in which the SM was active, or nvprof's scale of 0 to 10.
enum class Basis : CounterId { elapsed, active, level, count };

/// In the order of `stall_fields`.
enum class Stall : CounterId {
  long_scoreboard,
  short_scoreboard,
  wait,
  barrier,
  membar,
  lg_throttle,
  tex_throttle,
  mio_throttle,
  math_pipe_throttle,
  not_selected,
  imc_miss,
  no_instruction,
  count
};

/// A floating-point width, and the counters that each width has.
enum class Width : CounterId { fp16, fp32, fp64, count };
enum class Fp : CounterId {
  flops,
  instructions,  ///< Of threads, comparisons included.
  add,
  mul,
  fma,
  add_per_cycle,
  mul_per_cycle,
  fma_per_cycle,
  fma_flops_per_cycle,
  peak_fma_per_cycle,
  fused_warps,
  unfused_warps,  ///< Warp instructions, from a rule's text.
  share_of_peak_flops,
  count
};

template <class Enum>
inline constexpr int count_of = static_cast<int>(Enum::count);

// clang-format off
enum Id : CounterId {
  // Time
  gpu_time = counter::first_nvidia, gpc_clock, sm_clock, dram_clock, gpc_cycles, sm_cycles, sm_active_cycles,
  sm_active_share, scheduler_active_share,
  // The launch
  grid_x, grid_y, grid_z, block_x, block_y, block_z, static_shared, dynamic_shared, driver_shared, all_shared,
  // The GPU
  sm_count, device_sm_count, cc_major, cc_minor, max_core_clock, max_memory_clock, bus_bits, l2_size, memory_size,
  dram_bytes_per_cycle, instructions_per_scheduler, waves, possible_warps,
  // Instructions
  warp_instructions, thread_instructions, active_thread_instructions, threads_per_warp, active_threads_per_warp,
  working_lane_share, active_lane_share, integer_ops, special_ops, conversion_ops, control_ops, memory_ops, shuffle_ops,
  barrier_ops, atomic_ops, misc_ops, warp_branches, fadd2, fmul2, ffma2, fadd2_per_cycle, fmul2_per_cycle,
  ffma2_per_cycle, tensor_instructions, tensor_thread_instructions, tensor_ops_of_any_float,
  // Global and local memory
  load_requests, store_requests, load_sectors, store_sectors, load_transactions, store_transactions,
  load_transactions_per_request, store_transactions_per_request, texture_transactions, load_bytes_per_sector,
  store_bytes_per_sector, load_efficiency, store_efficiency, global_sectors, excess_global_sectors, atomic_requests,
  reduction_requests, atomic_sectors, reduction_sectors, local_load_requests, local_store_requests, local_load_sectors,
  local_store_sectors, spill_requests,
  // Shared memory
  shared_loads, shared_stores, shared_atomics, shared_matrix_loads, shared_passes, shared_load_passes,
  shared_store_passes, shared_load_passes_per_request, shared_store_passes_per_request, shared_conflicts,
  shared_load_conflicts, shared_store_conflicts, excess_shared_passes,
  // Caches and DRAM
  l1_bytes, l1_sectors, l1_hit_rate, global_hit_rate, l1_from_l2_bytes, l1_to_l2_bytes, l2_sectors_of_l1,
  l2_read_sectors_of_l1, l2_write_sectors_of_l1, l2_read_sectors, l2_write_sectors, l2_bytes, l2_sectors, l2_hit_rate,
  dram_bytes, dram_read_bytes, dram_write_bytes, dram_sectors, dram_read_sectors, dram_write_sectors, dram_rate,
  dram_read_rate, dram_write_rate, system_read_sectors, system_miss_sectors,
  // Warps
  occupancy_percent, occupancy_fraction, ipc_active, ipc_elapsed, cycles_per_issue, cycles_per_instruction,
  eligible_per_scheduler, eligible_per_sm, compute_share, memory_share, memory_pipes_share, warp_samples,
  // Families, which the functions below index
  first_tensor_ops,
  first_pipe = first_tensor_ops + all_precisions.size(),
  first_stall_cycles = first_pipe + count_of<Pipe> * count_of<Basis>,
  first_stall_share = first_stall_cycles + count_of<Stall>,
  first_stall_samples = first_stall_share + count_of<Stall>,
  first_fp = first_stall_samples + count_of<Stall>,
  end = first_fp + count_of<Width> * count_of<Fp>,
};
// clang-format on
static_assert(static_cast<CounterId>(end) <= static_cast<CounterId>(counter::first_amd));

template <class Row, class Column>
constexpr CounterId grid_id(Id first, Row row, Column column) {
  return static_cast<CounterId>(first + static_cast<int>(row) * count_of<Column> + static_cast<int>(column));
}
template <class Index>
constexpr CounterId list_id(Id first, Index index) {
  return static_cast<CounterId>(first + static_cast<int>(index));
}

constexpr CounterId pipe(Pipe unit, Basis basis) { return grid_id(first_pipe, unit, basis); }
constexpr CounterId fp(Width width, Fp what) { return grid_id(first_fp, width, what); }
constexpr CounterId tensor_ops(Precision precision) { return list_id(first_tensor_ops, precision); }
/// Cycles that a warp waits per instruction that it issues.
constexpr CounterId stall_cycles(Stall reason) { return list_id(first_stall_cycles, reason); }
constexpr CounterId stall_share(Stall reason) { return list_id(first_stall_share, reason); }
constexpr CounterId stall_samples(Stall reason) { return list_id(first_stall_samples, reason); }

}  // namespace portent::nv
