#include "cli/profile/ncu_metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>
#include <string_view>

#include "base/text.hpp"
#include "traces/import/counters/counters.hpp"

namespace portent {
namespace {

constexpr auto plain_metrics = std::to_array<std::string_view>({
    "gpu__time_duration.sum",
    "gpc__cycles_elapsed.avg.per_second",
    "dram__cycles_elapsed.avg.per_second",
    "smsp__cycles_active.avg.pct_of_peak_sustained_elapsed",
    "sm__warps_active.avg.pct_of_peak_sustained_active",
    "sm__inst_executed.avg.per_cycle_active",
    "smsp__warps_eligible.avg.per_cycle_active",
    "smsp__average_warp_latency_per_inst_issued.ratio",
    "smsp__thread_inst_executed_pred_on_per_inst_executed.ratio",
    "smsp__sass_average_data_bytes_per_sector_mem_global_op_ld.ratio",
    "smsp__sass_average_data_bytes_per_sector_mem_global_op_st.ratio",
    "l1tex__t_sector_hit_rate.pct",
    "lts__t_sector_hit_rate.pct",
});

constexpr auto summed_metrics = std::to_array<std::string_view>({
    "smsp__inst_executed",
    "sm__inst_executed_pipe_tensor",
    "smsp__inst_executed_op_shared_ld",
    "smsp__inst_executed_op_shared_st",
    "smsp__inst_executed_op_shared_atom",
    "smsp__inst_executed_op_ldsm",
    "l1tex__t_requests_pipe_lsu_mem_global_op_ld",
    "l1tex__t_requests_pipe_lsu_mem_global_op_st",
    "l1tex__t_requests_pipe_lsu_mem_global_op_atom",
    "l1tex__t_requests_pipe_lsu_mem_global_op_red",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_ld",
    "l1tex__t_sectors_pipe_lsu_mem_global_op_st",
    "l1tex__t_sectors_pipe_lsu_mem_local_op_ld",
    "l1tex__t_sectors_pipe_lsu_mem_local_op_st",
    "l1tex__data_pipe_lsu_wavefronts_mem_shared",
    "l1tex__data_bank_conflicts_pipe_lsu_mem_shared",
    "l1tex__t_bytes",
    "lts__t_sectors",
    "lts__t_sectors_srcunit_tex_op_read",
    "lts__t_sectors_srcunit_tex_op_write",
    "lts__t_sectors_op_atom",
    "lts__t_sectors_op_red",
    "dram__bytes_read",
    "dram__bytes_write",
    "dram__bytes_op_read",
    "dram__bytes_op_write",
});

// A GPU that shares the host's memory has no DRAM counters, and tells its traffic at L2.
constexpr auto system_memory_metrics = std::to_array<std::string_view>({
    "lts__d_sectors_fill_sysmem",
    "lts__t_sectors_aperture_sysmem_lookup_miss",
});

constexpr auto operation_classes = std::to_array<std::string_view>({
    "hadd",
    "hmul",
    "hfma",
    "fadd",
    "fmul",
    "ffma",
    "fadd2",
    "fmul2",
    "ffma2",
    "dadd",
    "dmul",
    "dfma",
    "integer",
    "conversion",
    "control",
    "memory",
    "inter_thread_communication",
});

constexpr auto busy_units = std::to_array<std::string_view>({
    "sm__throughput",
    "gpu__compute_memory_throughput",
    "sm__issue_active",
    "sm__inst_executed_pipe_fp16",
    "sm__inst_executed_pipe_fma_type_fp16",
    "sm__pipe_fma_cycles_active",
    "sm__pipe_fp64_cycles_active",
    "sm__pipe_alu_cycles_active",
    "sm__inst_executed_pipe_xu",
    "sm__pipe_tensor_cycles_active",
    "sm__pipe_tensor_cycles_active_v2",
    "sm__inst_executed_pipe_lsu",
    "sm__inst_executed_pipe_tex",
    "l1tex__throughput",
    "lts__throughput",
    "gpu__dram_throughput",
});

constexpr auto stall_reasons = std::to_array<std::string_view>({
    "long_scoreboard",
    "short_scoreboard",
    "wait",
    "barrier",
    "membar",
    "lg_throttle",
    "tex_throttle",
    "mio_throttle",
    "math_pipe_throttle",
    "not_selected",
    "imc_miss",
    "no_instruction",
});

std::vector<std::string> wanted_metrics(bool has_dram) {
  std::vector<std::string> metrics(plain_metrics.begin(), plain_metrics.end());
  const auto add = [&](std::string_view prefix, const auto& names, std::string_view suffix) {
    for (const std::string_view name : names) metrics.push_back(fmt::format("{}{}{}", prefix, name, suffix));
  };
  add("", summed_metrics, ".sum");
  if (!has_dram) add("", system_memory_metrics, ".sum");
  add("smsp__sass_thread_inst_executed_op_", operation_classes, "_pred_on.sum");
  add("", busy_units, ".avg.pct_of_peak_sustained_elapsed");
  add("smsp__average_warps_issue_stalled_", stall_reasons, "_per_issue_active.ratio");
  return metrics;
}

// Their names differ from chip to chip. Those with a word on sparsity are parts of the others.
bool counts_matrix_operations(std::string_view base) {
  return base.starts_with("sm__ops_path_tensor_") && base.find("_sparsity_") == std::string_view::npos &&
         find_counter(fmt::format("{}.sum", base));
}

}  // namespace

std::vector<std::string> ncu_metrics_among(const std::string& listing) {
  std::set<std::string_view> bases;
  for (const std::string_view line : split(listing, '\n')) bases.insert(line.substr(0, line.find_first_of(" \t\r.")));
  std::vector<std::string> metrics =
      wanted_metrics(std::ranges::any_of(bases, [](std::string_view base) { return base.starts_with("dram__bytes"); }));
  std::erase_if(metrics, [&](std::string_view metric) { return !bases.contains(metric.substr(0, metric.find('.'))); });
  for (const std::string_view base : bases) {
    if (counts_matrix_operations(base)) metrics.push_back(fmt::format("{}.sum", base));
  }
  return metrics;
}

}  // namespace portent
