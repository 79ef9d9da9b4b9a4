#pragma once

#include <optional>

#include "traces/import/counters/vocabulary.hpp"

namespace portent::amd {

/// AMD's counters, summed over the GPU. Instructions count once per wave.
enum Counter : CounterId {
  waves = counter::first_amd,
  gpu_cycles,  ///< Summed over the dies of an MI300.

  vector_instructions,  ///< Matrix instructions included.
  scalar_instructions,
  scalar_loads,
  memory_instructions,
  memory_loads,
  memory_stores,
  lds_instructions,
  branches,
  add_f16,
  multiply_f16,
  fma_f16,
  transcendental_f16,
  add_f32,
  multiply_f32,
  fma_f32,
  transcendental_f32,
  add_f64,
  multiply_f64,
  fma_f64,
  transcendental_f64,
  flops_f16,  ///< From gfx950 on. Unlike the above, these tell packed instructions.
  flops_f32,
  integer_32,
  integer_64,
  conversions,
  matrix_f64,  ///< These count operations in units of 512.
  matrix_f32,
  matrix_xf32,
  matrix_f16,
  matrix_bf16,
  matrix_f8,
  matrix_i8,
  matrix_f6_f4,
  vector_instructions_per_wave,
  scalar_instructions_per_wave,
  scalar_loads_per_wave,
  buffer_loads_per_wave,
  buffer_stores_per_wave,
  flat_accesses_per_wave,
  lds_instructions_per_wave,
  lds_cycles,
  lds_conflict_cycles,

  wave_quad_cycles,  ///< Of all resident waves. This and the next six count once every four cycles.
  waiting_for_result,
  waiting_to_issue,
  waiting_to_issue_lds,
  executing,
  executing_vector,
  executing_vector_lanes,
  wave_level,  ///< Reads 0; its presence says that the accumulator holds the waves' cycles.
  level_accumulator,
  busy_engine_cycles,
  busy_unit_cycles,
  busy_matrix_cycles,
  active_lane_share,
  vector_busy_share,
  matrix_busy_share,
  occupancy_share,

  l1_accesses,
  l1_busy_cycles,
  l1_read_requests,  ///< To L2.
  l1_write_requests,
  atomics_with_result,
  atomics_without_result,

  l2_requests,
  l2_hits,
  l2_misses,
  l2_hit_share,
  fabric_reads,
  fabric_reads_32,
  fabric_reads_128,
  fabric_bubbles,  ///< The reads of 128 bytes on gfx942, and something else later.
  fabric_writes,
  fabric_writes_64,
  fetched_bytes,
  doubtful_fetched_bytes,  ///< FETCH_SIZE of a gfx950, which may be half the truth.
  written_bytes,

  counter_end,
};

/// The counters without those of each hardware block that reads zero throughout, even for something that every launch
/// does, as a block does that the driver did not let count. Nothing if there is no such block.
std::optional<Counters> without_dead_counters(const Counters& counters);

}  // namespace portent::amd
