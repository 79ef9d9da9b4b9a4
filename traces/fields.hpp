#pragma once

#include <array>
#include <string_view>

#include "traces/kernel.hpp"

namespace portent {

/// A figure of a kernel by name, for code that treats all figures alike. The names are those of the trace file.
template <class Owner>
struct Field {
  std::string_view name;
  Quantity Owner::* member;
};

inline constexpr auto shape_fields = std::to_array<Field<LaunchShape>>({
    {"registers", &LaunchShape::registers},
    {"shared_bytes", &LaunchShape::shared_bytes},
});

/// Without `matrix_ops`, which has a figure for each precision.
inline constexpr auto work_fields = std::to_array<Field<Work>>({
    {"lane_width", &Work::lane_width},
    {"issued_lanes", &Work::issued_lanes},
    {"thread_instructions", &Work::thread_instructions},
    {"lane_utilisation", &Work::lane_utilisation},
    {"fp16_flops", &Work::fp16_flops},
    {"fp32_flops", &Work::fp32_flops},
    {"fp64_flops", &Work::fp64_flops},
    {"fp16_instructions", &Work::fp16_instructions},
    {"fp32_instructions", &Work::fp32_instructions},
    {"fp64_instructions", &Work::fp64_instructions},
    {"fp16_fmas", &Work::fp16_fmas},
    {"fp32_fmas", &Work::fp32_fmas},
    {"fp64_fmas", &Work::fp64_fmas},
    {"integer_ops", &Work::integer_ops},
    {"special_ops", &Work::special_ops},
    {"conversion_ops", &Work::conversion_ops},
    {"control_ops", &Work::control_ops},
    {"load_store_ops", &Work::load_store_ops},
    {"shuffle_ops", &Work::shuffle_ops},
    {"barrier_ops", &Work::barrier_ops},
    {"atomic_ops", &Work::atomic_ops},
    {"global_load_requests", &Work::global_load_requests},
    {"global_store_requests", &Work::global_store_requests},
    {"global_load_sectors", &Work::global_load_sectors},
    {"global_store_sectors", &Work::global_store_sectors},
    {"load_efficiency", &Work::load_efficiency},
    {"store_efficiency", &Work::store_efficiency},
    {"local_bytes", &Work::local_bytes},
    {"shared_requests", &Work::shared_requests},
    {"shared_transactions", &Work::shared_transactions},
    {"shared_conflicts", &Work::shared_conflicts},
    {"shared_atomic_requests", &Work::shared_atomic_requests},
    {"l1_bytes", &Work::l1_bytes},
    {"l2_bytes", &Work::l2_bytes},
    {"l2_write_bytes", &Work::l2_write_bytes},
    {"dram_bytes", &Work::dram_bytes},
    {"dram_read_bytes", &Work::dram_read_bytes},
    {"dram_write_bytes", &Work::dram_write_bytes},
    {"footprint_bytes", &Work::footprint_bytes},
    {"revisit_bytes", &Work::revisit_bytes},
    {"atomic_chain", &Work::atomic_chain},
    {"sampling_error", &Work::sampling_error},
    {"ilp", &Work::ilp},
    {"loads_in_flight", &Work::loads_in_flight},
});

inline constexpr auto observation_fields = std::to_array<Field<Observation>>({
    {"duration_s", &Observation::duration_s},
    {"core_mhz", &Observation::core_mhz},
    {"mem_mhz", &Observation::mem_mhz},
    {"power_w", &Observation::power_w},
    {"power_limit_w", &Observation::power_limit_w},
    {"occupancy", &Observation::occupancy},
    {"active_share", &Observation::active_share},
    {"ipc", &Observation::ipc},
    {"warp_cycles_per_instruction", &Observation::warp_cycles_per_instruction},
    {"eligible_warps", &Observation::eligible_warps},
    {"l1_hit_rate", &Observation::l1_hit_rate},
    {"l2_hit_rate", &Observation::l2_hit_rate},
});

inline constexpr auto utilisation_fields = std::to_array<Field<Utilisation>>({
    {"compute", &Utilisation::compute},
    {"memory", &Utilisation::memory},
    {"issue", &Utilisation::issue},
    {"fp16", &Utilisation::fp16},
    {"fp32", &Utilisation::fp32},
    {"fp64", &Utilisation::fp64},
    {"integer", &Utilisation::integer},
    {"special", &Utilisation::special},
    {"matrix", &Utilisation::matrix},
    {"load_store", &Utilisation::load_store},
    {"texture", &Utilisation::texture},
    {"l1", &Utilisation::l1},
    {"l2", &Utilisation::l2},
    {"dram", &Utilisation::dram},
});

inline constexpr auto stall_fields = std::to_array<Field<Stalls>>({
    {"memory", &Stalls::memory},
    {"short_wait", &Stalls::short_wait},
    {"dependency", &Stalls::dependency},
    {"barrier", &Stalls::barrier},
    {"fence", &Stalls::fence},
    {"memory_queue", &Stalls::memory_queue},
    {"texture_queue", &Stalls::texture_queue},
    {"shared_queue", &Stalls::shared_queue},
    {"math_pipe", &Stalls::math_pipe},
    {"not_selected", &Stalls::not_selected},
    {"constant", &Stalls::constant},
    {"fetch", &Stalls::fetch},
});

inline constexpr auto operation_fields = std::to_array<Field<Operation>>({
    {"m", &Operation::m},
    {"n", &Operation::n},
    {"k", &Operation::k},
    {"batch", &Operation::batch},
    {"flops", &Operation::flops},
    {"bytes", &Operation::bytes},
    {"heads", &Operation::heads},
    {"kv_heads", &Operation::kv_heads},
    {"value_size", &Operation::value_size},
    {"causal", &Operation::causal},
    {"experts", &Operation::experts},
    {"top_k", &Operation::top_k},
    {"most_rows", &Operation::most_rows},
    {"gpus", &Operation::gpus},
});

/// Calls `visit(figure_of_a, figure_of_b)` for every figure of the two kernels' work. Either may be const.
template <class A, class B, class Visit>
void for_each_work_figure(A& a, B& b, Visit visit) {
  for (const auto& field : work_fields) visit(a.work.*field.member, b.work.*field.member);
  for (const Precision precision : all_precisions) visit(a.work.matrix_ops[precision], b.work.matrix_ops[precision]);
}

/// The same for their observations, with utilisations and stalls.
template <class A, class B, class Visit>
void for_each_observed_figure(A& a, B& b, Visit visit) {
  for (const auto& field : observation_fields) visit(a.observed.*field.member, b.observed.*field.member);
  for (const auto& field : utilisation_fields) {
    visit(a.observed.utilisation.*field.member, b.observed.utilisation.*field.member);
  }
  for (const auto& field : stall_fields) visit(a.observed.stalls.*field.member, b.observed.stalls.*field.member);
}

}  // namespace portent
