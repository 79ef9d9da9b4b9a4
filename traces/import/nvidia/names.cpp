// The names that Nsight Compute (raw names and the labels of its pages) and nvprof give to the counters that we use.
#include <fmt/format.h>

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"
#include "traces/import/nvidia/counter_ids.hpp"

namespace portent {
namespace nv {
namespace {

constexpr double percent = 0.01;

/// `names` are separated by '|'. In each, "{a,b}" stands for either part and "SM__" for "sm__" or "smsp__".
struct Entry {
  CounterId id;
  std::string_view names;
  double unitless_factor = 1;
};

constexpr auto launch_entries = std::to_array<Entry>({
    {gpu_time, "gpu__time_duration.{sum,avg}", 1e-9},
    {gpc_clock, "gpc__cycles_elapsed.{avg,max}.per_second|SM Frequency"},
    {sm_clock, "SM__cycles_elapsed.avg.per_second"},
    {dram_clock, "dram__cycles_elapsed.avg.per_second|{DRAM,Memory} Frequency"},
    {gpc_cycles, "gpc__cycles_elapsed.{avg,max}|sm__cycles_elapsed.max|Elapsed Cycles"},
    {sm_cycles, "SM__cycles_elapsed.avg"},
    {sm_active_cycles, "sm__cycles_active.avg|{,Average }SM Active Cycles"},
    {sm_active_share, "sm__cycles_active.avg.pct_of_peak_sustained_elapsed|sm_efficiency", percent},
    {scheduler_active_share, "smsp__cycles_active.avg.pct_of_peak_sustained_elapsed", percent},
    {grid_x, "launch__grid_dim_x|Grid X"},
    {grid_y, "launch__grid_dim_y|Grid Y"},
    {grid_z, "launch__grid_dim_z|Grid Z"},
    {block_x, "launch__block_dim_x|Block X"},
    {block_y, "launch__block_dim_y|Block Y"},
    {block_z, "launch__block_dim_z|Block Z"},
    {static_shared, "launch__shared_mem_per_block_static|Static Shared Memory Per Block|Static SMem"},
    {dynamic_shared, "launch__shared_mem_per_block_dynamic|Dynamic Shared Memory Per Block|Dynamic SMem"},
    {driver_shared, "launch__shared_mem_per_block_driver|Driver Shared Memory Per Block"},
    {all_shared, "launch__shared_mem_per_block"},
    {sm_count, "launch__sm_count|# SMs"},
    {device_sm_count, "device__attribute_multiprocessor_count"},
    {cc_major, "device__attribute_compute_capability_major"},
    {cc_minor, "device__attribute_compute_capability_minor"},
    {max_core_clock, "device__attribute_{clock_rate,max_gpu_frequency_khz}", 1e3},
    {max_memory_clock, "device__attribute_{memory_clock_rate,max_mem_frequency_khz}", 1e3},
    {bus_bits, "device__attribute_{global_memory,fb}_bus_width"},
    {l2_size, "device__attribute_l2_cache_size"},
    {memory_size, "device__attribute_total_memory"},
    {instructions_per_scheduler, "smsp__inst_executed.avg|Avg. Executed Instructions Per Scheduler"},
    {waves, "launch__waves_per_multiprocessor|Waves Per SM"},
    {possible_warps, "sm__maximum_warps_avg_per_active_cycle|Theoretical Active Warps per SM"},
    {dram_bytes_per_cycle, "dram__bytes.sum.peak_sustained|Theoretical DRAM Bytes Accessible"},
});

constexpr auto instruction_entries = std::to_array<Entry>({
    {warp_instructions, "SM__{,sass_}inst_executed.sum|inst_executed|Executed Instructions"},
    {thread_instructions,
     "thread_inst_executed_true|SM__{,sass_}thread_inst_executed_pred_on.sum|"
     "not_predicated_off_thread_inst_executed"},
    {active_thread_instructions, "thread_inst_executed|SM__{,sass_}thread_inst_executed.sum"},
    {threads_per_warp,
     "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio|Avg. Not Predicated Off Threads Per Warp"},
    {active_threads_per_warp, "smsp__thread_inst_executed_per_inst_executed.ratio|Avg. Active Threads Per Warp"},
    {working_lane_share, "smsp__thread_inst_executed_pred_on_per_inst_executed.pct|warp_nonpred_execution_efficiency",
     percent},
    {active_lane_share, "smsp__thread_inst_executed_per_inst_executed.pct|warp_execution_efficiency", percent},
    {integer_ops, "SM__sass_thread_inst_executed_op_integer_pred_on.sum|inst_integer"},
    {special_ops, "flop_count_sp_special|flops_sp_special"},
    {conversion_ops, "SM__sass_thread_inst_executed_op_conversion_pred_on.sum|inst_bit_convert"},
    {control_ops, "SM__sass_thread_inst_executed_op_control_pred_on.sum|inst_control"},
    {memory_ops, "SM__sass_thread_inst_executed_op_memory_pred_on.sum|inst_compute_ld_st"},
    {shuffle_ops,
     "SM__sass_thread_inst_executed_op_inter_thread_communication_pred_on.sum|inst_inter_thread_communication"},
    {misc_ops, "SM__sass_thread_inst_executed_op_misc_pred_on.sum|inst_misc"},
    {warp_branches, "SM__inst_executed_op_branch.sum|Branch Instructions|cf_executed"},
    {fadd2, "SM__sass_thread_inst_executed_op_fadd2_pred_on.sum"},
    {fmul2, "SM__sass_thread_inst_executed_op_fmul2_pred_on.sum"},
    {ffma2, "SM__sass_thread_inst_executed_op_ffma2_pred_on.sum"},
    {fadd2_per_cycle, "SM__sass_thread_inst_executed_op_fadd2_pred_on.sum.per_cycle_elapsed"},
    {fmul2_per_cycle, "SM__sass_thread_inst_executed_op_fmul2_pred_on.sum.per_cycle_elapsed"},
    {ffma2_per_cycle, "SM__sass_thread_inst_executed_op_ffma2_pred_on.sum.per_cycle_elapsed"},
    {tensor_instructions, "SM__inst_executed_pipe_tensor{,_op_hmma,_subpipe_hmma}{,_v2}.sum"},
    {tensor_ops_of_any_float, "sm__ops_path_tensor_src_fp16_bf16_tf32_dst_fp32{,_sparsity_off,_sparsity_on}.sum"},
});

constexpr auto access_entries = std::to_array<Entry>({
    {load_requests,
     "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum|SM__{,sass_}inst_executed_op_global_ld.sum|"
     "{sass__,}inst_executed_global_loads|gld_request"},
    {store_requests,
     "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum|SM__{,sass_}inst_executed_op_global_st.sum|"
     "{sass__,}inst_executed_global_stores|gst_request"},
    {load_sectors, "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"},
    {store_sectors, "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum"},
    {load_transactions, "gld_transactions"},
    {store_transactions, "gst_transactions"},
    {load_transactions_per_request, "gld_transactions_per_request"},
    {store_transactions_per_request, "gst_transactions_per_request"},
    {texture_transactions, "tex_cache_transactions"},
    {load_bytes_per_sector, "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.ratio"},
    {store_bytes_per_sector, "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.ratio"},
    {load_efficiency, "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.pct|gld_efficiency", percent},
    {store_efficiency, "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.pct|gst_efficiency", percent},
    {global_sectors, "memory_l2_{theoretical_,}sectors_global"},
    {excess_global_sectors, "derived__memory_l2_{theoretical_,}sectors_global_excessive"},
    {atomic_requests,
     "l1tex__t_requests_pipe_lsu_mem_global_op_atom.sum|SM__{,sass_}inst_executed_op_global_atom.sum|"
     "inst_executed_global_atomics"},
    {reduction_requests,
     "l1tex__t_requests_pipe_lsu_mem_global_op_red.sum|SM__{,sass_}inst_executed_op_global_red.sum|"
     "inst_executed_global_reductions"},
    {atomic_sectors, "lts__t_sectors_op_atom.sum|l1tex__t_sectors_pipe_lsu_mem_global_op_atom.sum|atomic_transactions"},
    {reduction_sectors, "lts__t_sectors_op_red.sum|l1tex__t_sectors_pipe_lsu_mem_global_op_red.sum"},
    {local_load_requests,
     "l1tex__t_requests_pipe_lsu_mem_local_op_ld.sum|SM__{,sass_}inst_executed_op_local_ld.sum|"
     "{sass__,}inst_executed_local_loads"},
    {local_store_requests,
     "l1tex__t_requests_pipe_lsu_mem_local_op_st.sum|SM__{,sass_}inst_executed_op_local_st.sum|"
     "{sass__,}inst_executed_local_stores"},
    {local_load_sectors, "l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum|local_load_transactions"},
    {local_store_sectors, "l1tex__t_sectors_pipe_lsu_mem_local_op_st.sum|local_store_transactions"},
    {spill_requests, "derived__local_spilling_requests|Local Memory Spilling Requests"},
    {shared_loads, "SM__{,sass_}inst_executed_op_shared_ld.sum|{sass__,}inst_executed_shared_loads"},
    {shared_stores, "SM__{,sass_}inst_executed_op_shared_st.sum|{sass__,}inst_executed_shared_stores"},
    {shared_atomics, "SM__{,sass_}inst_executed_op_shared_atom.sum|inst_executed_shared_atomics"},
    {shared_matrix_loads, "SM__inst_executed_op_ldsm.sum"},
    {shared_passes, "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum|memory_l1_wavefronts_shared"},
    {shared_load_passes, "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum|shared_load_transactions"},
    {shared_store_passes, "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum|shared_store_transactions"},
    {shared_load_passes_per_request, "shared_load_transactions_per_request"},
    {shared_store_passes_per_request, "shared_store_transactions_per_request"},
    {shared_conflicts, "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"},
    {shared_load_conflicts, "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_ld.sum|shared_ld_bank_conflict"},
    {shared_store_conflicts, "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_st.sum|shared_st_bank_conflict"},
    {excess_shared_passes, "derived__memory_l1_wavefronts_shared_excessive"},
});

constexpr auto traffic_entries = std::to_array<Entry>({
    {l1_bytes, "l1tex__t_bytes.sum"},
    {l1_sectors, "l1tex__t_sectors.sum"},
    {l1_hit_rate, "l1tex__t_sector_hit_rate.pct|{L1/TEX,L1} Hit Rate|tex_cache_hit_rate", percent},
    {global_hit_rate, "global_hit_rate|l1_cache_global_hit_rate", percent},
    {l1_from_l2_bytes, "l1tex__m_xbar2l1tex_read_bytes.sum"},
    {l1_to_l2_bytes, "l1tex__m_l1tex2xbar_write_bytes.sum"},
    {l2_sectors_of_l1, "lts__t_sectors_srcunit_tex.sum"},
    {l2_read_sectors_of_l1, "lts__t_sectors_srcunit_tex_op_read.sum|l2_tex_read_transactions"},
    {l2_write_sectors_of_l1, "lts__t_sectors_srcunit_tex_op_write.sum|l2_tex_write_transactions"},
    {l2_read_sectors, "lts__t_sectors_op_read.sum|l2_read_transactions"},
    {l2_write_sectors, "lts__t_sectors_op_write.sum|l2_write_transactions"},
    {l2_bytes, "lts__t_bytes.sum"},
    {l2_sectors, "lts__t_sectors.sum|L2 Cache Sectors"},
    {l2_hit_rate, "lts__t_sector_hit_rate.pct|L2 Hit Rate|l2_tex_hit_rate", percent},
    {dram_bytes, "dram__bytes.sum"},
    {dram_read_bytes, "dram__bytes_{,op_}read.sum|dram_read_bytes"},
    {dram_write_bytes, "dram__bytes_{,op_}write.sum|dram_write_bytes"},
    {dram_sectors, "dram__sectors.sum"},
    {dram_read_sectors, "dram__sectors_{,op_}read.sum|dram_read_transactions"},
    {dram_write_sectors, "dram__sectors_{,op_}write.sum|dram_write_transactions"},
    {dram_rate, "dram__bytes.sum.per_second|DRAM Bandwidth"},
    {dram_read_rate, "dram__bytes_{,op_}read.sum.per_second|dram_read_throughput"},
    {dram_write_rate, "dram__bytes_{,op_}write.sum.per_second|dram_write_throughput"},
    {system_read_sectors, "lts__d_sectors_fill_sysmem.sum"},
    {system_miss_sectors, "lts__t_sectors_aperture_sysmem_lookup_miss.sum"},
    {occupancy_percent, "SM__warps_active.avg.pct_of_peak_sustained_active|Achieved Occupancy", percent},
    {occupancy_fraction, "achieved_occupancy"},
    {ipc_active, "sm__inst_executed.avg.per_cycle_active|Executed Ipc Active|ipc"},
    {ipc_elapsed, "sm__inst_executed.avg.per_cycle_elapsed|Executed Ipc Elapsed"},
    {cycles_per_issue,
     "smsp__average_warp_latency_per_inst_issued.ratio|Warp Cycles Per {Issued Instruction,Issue Active}"},
    {cycles_per_instruction, "smsp__average_warps_active_per_inst_executed.ratio|Warp Cycles Per Executed Instruction"},
    {eligible_per_scheduler, "smsp__warps_eligible.avg.per_cycle_active|Eligible Warps Per Scheduler"},
    {warp_samples, "smsp__pcsamp_sample_count"},
    {eligible_per_sm, "eligible_warps_per_cycle"},
    {compute_share,
     "sm__throughput.avg.pct_of_peak_sustained_elapsed|Compute {(SM) ,}Throughput|{Compute (SM),SM} [%]|SOL SM",
     percent},
    {memory_share, "gpu__compute_memory_throughput.avg.pct_of_peak_sustained_elapsed|Memory Throughput|Memory [%]",
     percent},
    {memory_pipes_share, "sm__memory_throughput.avg.pct_of_peak_sustained_elapsed|Mem Pipes Busy", percent},
});

struct PipeEntry {
  Pipe unit;
  std::string_view metrics;  ///< Each takes the suffixes for a share of the elapsed and of the active cycles.
  std::string_view elapsed_labels;
  std::string_view active_labels;
  std::string_view levels;
};

constexpr auto pipe_entries = std::to_array<PipeEntry>({
    {Pipe::issue, "SM__{issue_active,inst_issued,inst_executed}", "SM: Issue Active",
     "Issue Slots Busy|issue_slot_utilization", ""},
    {Pipe::fp16, "SM__inst_executed_pipe_{fp16,fma_type_fp16}|SM__pipe_fp16_cycles_active",
     "SM: Inst Executed Pipe Fp16", "", "half_precision_fu_utilization"},
    {Pipe::fma, "SM__pipe_fma_cycles_active|SM__inst_executed_pipe_fma", "SM: Pipe Fma Cycles Active", "",
     "single_precision_fu_utilization"},
    {Pipe::fp64, "SM__pipe_fp64_cycles_active|SM__inst_executed_pipe_fp64{,_op_fp64}", "SM: Pipe Fp64 Cycles Active",
     "", "double_precision_fu_utilization"},
    {Pipe::alu, "SM__pipe_alu_cycles_active|SM__inst_executed_pipe_alu", "SM: Pipe Alu Cycles Active", "", ""},
    {Pipe::xu, "SM__inst_executed_pipe_xu", "SM: Inst Executed Pipe Xu", "", "special_fu_utilization"},
    {Pipe::tensor,
     "SM__pipe_tensor{,_op_hmma,_op_imma,_op_dmma}_cycles_active{,_v2,_realtime}|sm__pipe_tc_cycles_active|"
     "sm__pipe_tensor_subpipe_{h,i,d}mma_cycles_active",
     "SM: Pipe {Tensor,Tc} Cycles Active{, V2}", "", "tensor_{precision,int}_fu_utilization"},
    {Pipe::lsu, "SM__inst_executed_pipe_lsu", "SM: Inst Executed Pipe Lsu", "", "ldst_fu_utilization"},
    {Pipe::tex, "SM__inst_executed_pipe_tex", "SM: Inst Executed Pipe Tex", "", "tex_fu_utilization"},
    {Pipe::l1,
     "l1tex__{throughput,data_pipe_lsu_wavefronts,data_pipe_lsu_wavefronts_mem_shared}|"
     "l1tex__t_requests_pipe_lsu_mem_global_op_ld",
     "", "L1/TEX Cache Throughput|SOL {L1/TEX Cache,TEX}", "{shared,tex,l1_shared}_utilization"},
    {Pipe::l2, "lts__{throughput,t_sectors}", "L2 Cache Throughput|SOL L2{, Cache}", "", "l2_utilization"},
    {Pipe::dram, "gpu__dram_throughput|dram__{throughput,cycles_active}", "DRAM Throughput|SOL {DRAM,FB}", "",
     "dram_utilization"},
});

struct StallEntry {
  std::string_view reason;
  std::string_view label;
  std::string_view nvprof;
};

/// In the order of Stall.
constexpr std::array<StallEntry, count_of<Stall>> stall_entries{{
    {"long_scoreboard", "Long Scoreboard", "stall_{memory_dependency,data_request}"},
    {"short_scoreboard", "Short Scoreboard", ""},
    {"wait", "Wait", "stall_exec_dependency"},
    {"barrier", "Barrier", "stall_sync"},
    {"membar", "Membar", ""},
    {"lg_throttle", "LG Throttle", "stall_memory_throttle"},
    {"tex_throttle", "Tex Throttle", "stall_texture"},
    {"mio_throttle", "MIO Throttle", ""},
    {"math_pipe_throttle", "Math Pipe Throttle", "stall_pipe_busy"},
    {"not_selected", "Not Selected", "stall_not_selected"},
    {"imc_miss", "IMC Miss", "stall_constant_memory_dependency"},
    {"no_instruction", "No Instruction", "stall_inst_fetch"},
}};

/// The types of operand that the tensor counters name, in the order of Precision. FP6, and FP4 that is counted with
/// it, run on the units of FP8 and at their rate.
constexpr std::array<std::string_view, all_precisions.size()> tensor_operands{
    "fp64", "fp32", "tf32", "fp16", "bf16", "{fp8,fp4_fp6_fp8,fp4_fp6}", "int8", "fp4"};

void expand_name(const std::string& pattern, const Entry& entry, std::vector<CounterName>& names) {
  if (pattern.starts_with("SM__")) return expand_name(fmt::format("{{sm,smsp}}{}", pattern.substr(2)), entry, names);
  const std::size_t open = pattern.find('{');
  if (open == std::string::npos) return names.push_back({pattern, entry.id, entry.unitless_factor});
  const std::string_view text = pattern;
  const std::size_t close = text.find('}', open);
  for (const std::string_view choice : split(text.substr(open + 1, close - open - 1), ',')) {
    expand_name(fmt::format("{}{}{}", text.substr(0, open), choice, text.substr(close + 1)), entry, names);
  }
}

void add_names(std::vector<CounterName>& names, const Entry& entry, std::string_view suffix = "") {
  for (const std::string_view pattern : split(entry.names, '|')) {
    if (!pattern.empty()) expand_name(fmt::format("{}{}", pattern, suffix), entry, names);
  }
}

void add_pipe_names(std::vector<CounterName>& names, const PipeEntry& entry) {
  const CounterId elapsed = pipe(entry.unit, Basis::elapsed);
  const CounterId active = pipe(entry.unit, Basis::active);
  add_names(names, {elapsed, entry.metrics, percent}, ".{avg,sum}.pct_of_peak_sustained_elapsed");
  add_names(names, {active, entry.metrics, percent}, ".{avg,sum}.pct_of_peak_sustained_active");
  add_names(names, {elapsed, entry.elapsed_labels, percent});
  add_names(names, {active, entry.active_labels, percent});
  add_names(names, {pipe(entry.unit, Basis::level), entry.levels});
}

void add_stall_names(std::vector<CounterName>& names, Stall reason) {
  const StallEntry& entry = stall_entries[static_cast<std::size_t>(reason)];
  add_names(names,
            {stall_cycles(reason), fmt::format("smsp__average_warps_issue_stalled_{}_per_issue_active.ratio|Stall {}",
                                               entry.reason, entry.label)});
  add_names(names,
            {stall_share(reason),
             fmt::format("smsp__warp_issue_stalled_{}_per_warp_active.pct|{}", entry.reason, entry.nvprof), percent});
  add_names(names, {stall_samples(reason), fmt::format("smsp__pcsamp_warps_issue_stalled_{}{{,s}}", entry.reason)});
}

/// `letter` starts the width's opcodes; `nvprof` is that tool's word for it.
void add_fp_names(std::vector<CounterName>& names, Width width, char letter, std::string_view nvprof, int bits) {
  const auto add = [&](Fp what, const std::string& patterns) { add_names(names, {fp(width, what), patterns}); };
  const auto add_operation = [&](Fp total, Fp per_cycle, std::string_view op) {
    const std::string metric = fmt::format("SM__sass_thread_inst_executed_op_{}{}_pred_on.sum", letter, op);
    add(total, fmt::format("{}|{{flop_count,flops}}_{}_{}", metric, nvprof, op));
    add(per_cycle, fmt::format("{}.per_cycle_elapsed|Predicated-On {}{} Thread Instructions Executed Per Cycle", metric,
                               letter, op));
  };
  add_operation(Fp::add, Fp::add_per_cycle, "add");
  add_operation(Fp::mul, Fp::mul_per_cycle, "mul");
  add_operation(Fp::fma, Fp::fma_per_cycle, "fma");
  add(Fp::flops, fmt::format("{{flop_count,flops}}_{}", nvprof));
  add(Fp::instructions, fmt::format("SM__sass_thread_inst_executed_op_fp{0}_pred_on.sum|inst_fp_{0}", bits));
  add(Fp::fma_flops_per_cycle, fmt::format("Predicated-On {}FMA Operations Per Cycle", letter));
  add(Fp::peak_fma_per_cycle, fmt::format("SM__sass_thread_inst_executed_op_{0}fma_pred_on.sum.peak_sustained|"
                                          "Theoretical Predicated-On {0}FMA Thread Instructions Executed",
                                          letter));
  add_names(names, {fp(width, Fp::share_of_peak_flops), fmt::format("flop_{}_efficiency", nvprof), percent});
}

/// Totals and their parts are all listed, so they must not be added up. They share an id, which keeps the largest.
void add_tensor_names(std::vector<CounterName>& names, Precision precision) {
  const std::string_view units = precision == Precision::int8   ? "op_imma_,op_igmma_,op_utcimma_"
                                 : precision == Precision::fp64 ? "op_dmma_"
                                 : bytes_of(precision) >= 2     ? "op_hmma_,op_hgmma_,op_utchmma_"
                                                                : "op_qmma_,op_qgmma_,op_utcqmma_,op_omma_,op_utcomma_";
  add_names(names,
            {tensor_ops(precision), fmt::format("sm__ops_path_tensor_{{,{}}}src_{}", units,
                                                tensor_operands[static_cast<std::size_t>(precision)])},
            "{,_dst_fp16,_dst_fp32}{,_sparsity_off,_sparsity_on}.sum");
}

}  // namespace
}  // namespace nv

std::vector<CounterName> nvidia_counter_names() {
  std::vector<CounterName> names;
  for (const auto& entry : nv::launch_entries) nv::add_names(names, entry);
  for (const auto& entry : nv::instruction_entries) nv::add_names(names, entry);
  for (const auto& entry : nv::access_entries) nv::add_names(names, entry);
  for (const auto& entry : nv::traffic_entries) nv::add_names(names, entry);
  for (const auto& entry : nv::pipe_entries) nv::add_pipe_names(names, entry);
  for (int reason = 0; reason < nv::count_of<nv::Stall>; ++reason)
    nv::add_stall_names(names, static_cast<nv::Stall>(reason));
  nv::add_fp_names(names, nv::Width::fp16, 'h', "hp", 16);
  nv::add_fp_names(names, nv::Width::fp32, 'f', "sp", 32);
  nv::add_fp_names(names, nv::Width::fp64, 'd', "dp", 64);
  for (const Precision precision : all_precisions) nv::add_tensor_names(names, precision);
  return names;
}

}  // namespace portent
