#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "traces/import/amd/counters/counter_ids.hpp"

namespace portent {
namespace amd {
namespace {

struct Spelling {
  std::string_view name;
  Counter id;
  double unitless_factor = 1;
};

constexpr double percent = 0.01;

constexpr auto whole_gpu_spellings = std::to_array<Spelling>({
    {"SQ_WAVES", waves},
    {"SQ_WAVES_sum", waves},
    {"Wavefronts", waves},
    {"GRBM_GUI_ACTIVE", gpu_cycles},
    {"SQ_INSTS_VALU", vector_instructions},
    {"SQ_INSTS_SALU", scalar_instructions},
    {"SQ_INSTS_SMEM", scalar_loads},
    {"SQ_INSTS_VMEM", memory_instructions},
    {"SQ_INSTS_VMEM_RD", memory_loads},
    {"SQ_INSTS_VMEM_WR", memory_stores},
    {"SQ_INSTS_TEX_LOAD", memory_loads},
    {"SQ_INSTS_TEX_STORE", memory_stores},
    {"SQ_INSTS_LDS", lds_instructions},
    {"SQ_INSTS_BRANCH", branches},
    {"SQ_INSTS_VALU_ADD_F16", add_f16},
    {"SQ_INSTS_VALU_MUL_F16", multiply_f16},
    {"SQ_INSTS_VALU_FMA_F16", fma_f16},
    {"SQ_INSTS_VALU_TRANS_F16", transcendental_f16},
    {"SQ_INSTS_VALU_ADD_F32", add_f32},
    {"SQ_INSTS_VALU_MUL_F32", multiply_f32},
    {"SQ_INSTS_VALU_FMA_F32", fma_f32},
    {"SQ_INSTS_VALU_TRANS_F32", transcendental_f32},
    {"SQ_INSTS_VALU_ADD_F64", add_f64},
    {"SQ_INSTS_VALU_MUL_F64", multiply_f64},
    {"SQ_INSTS_VALU_FMA_F64", fma_f64},
    {"SQ_INSTS_VALU_TRANS_F64", transcendental_f64},
    {"SQ_INSTS_VALU_FLOPS_FP16", flops_f16},
    {"SQ_INSTS_VALU_FLOPS_FP32", flops_f32},
    {"SQ_INSTS_VALU_INT32", integer_32},
    {"SQ_INSTS_VALU_INT64", integer_64},
    {"SQ_INSTS_VALU_CVT", conversions},
    {"SQ_INSTS_VALU_MFMA_MOPS_F64", matrix_f64},
    {"SQ_INSTS_VALU_MFMA_MOPS_F32", matrix_f32},
    {"SQ_INSTS_VALU_MFMA_MOPS_XF32", matrix_xf32},
    {"SQ_INSTS_VALU_MFMA_MOPS_F16", matrix_f16},
    {"SQ_INSTS_VALU_MFMA_MOPS_BF16", matrix_bf16},
    {"SQ_INSTS_VALU_MFMA_MOPS_F8", matrix_f8},
    {"SQ_INSTS_VALU_MFMA_MOPS_I8", matrix_i8},
    {"SQ_INSTS_VALU_MFMA_MOPS_F6F4", matrix_f6_f4},
    {"VALUInsts", vector_instructions_per_wave},
    {"SALUInsts", scalar_instructions_per_wave},
    {"SFetchInsts", scalar_loads_per_wave},
    {"VFetchInsts", buffer_loads_per_wave},
    {"VWriteInsts", buffer_stores_per_wave},
    {"FlatVMemInsts", flat_accesses_per_wave},
    {"LDSInsts", lds_instructions_per_wave},
    {"SQ_LDS_IDX_ACTIVE", lds_cycles},
    {"SQ_LDS_BANK_CONFLICT", lds_conflict_cycles},
    {"SQ_WAVE_CYCLES", wave_quad_cycles},
    {"SQ_WAIT_ANY", waiting_for_result},
    {"SQ_WAIT_INST_ANY", waiting_to_issue},
    {"SQ_WAIT_INST_LDS", waiting_to_issue_lds},
    {"SQ_ACTIVE_INST_ANY", executing},
    {"SQ_ACTIVE_INST_VALU", executing_vector},
    {"SQ_THREAD_CYCLES_VALU", executing_vector_lanes},
    {"SQ_LEVEL_WAVES", wave_level},
    {"SQ_ACCUM_PREV_HIRES", level_accumulator},
    {"SQ_BUSY_CYCLES", busy_engine_cycles},
    {"SQ_BUSY_CU_CYCLES", busy_unit_cycles},
    {"SQ_VALU_MFMA_BUSY_CYCLES", busy_matrix_cycles},
    {"VALUUtilization", active_lane_share, percent},
    {"VALUBusy", vector_busy_share, percent},
    {"MfmaUtil", matrix_busy_share, percent},
    {"OccupancyPercent", occupancy_share, percent},
    {"L2CacheHit", l2_hit_share, percent},
    {"FETCH_SIZE", fetched_bytes, kibi},
    {"FetchSize", fetched_bytes, kibi},
    {"WRITE_SIZE", written_bytes, kibi},
    {"WriteSize", written_bytes, kibi},
});

// Each cache or channel has its own. rocprof names their total NAME_sum; rocprofv3 also gives it under NAME.
constexpr auto per_channel_spellings = std::to_array<Spelling>({
    {"TCP_TOTAL_CACHE_ACCESSES", l1_accesses},
    {"TA_TA_BUSY", l1_busy_cycles},
    {"TCP_TCC_READ_REQ", l1_read_requests},
    {"TCP_TCC_WRITE_REQ", l1_write_requests},
    {"TCP_TOTAL_ATOMIC_WITH_RET", atomics_with_result},
    {"TCP_TOTAL_ATOMIC_WITHOUT_RET", atomics_without_result},
    {"TCC_REQ", l2_requests},
    {"TCC_HIT", l2_hits},
    {"GL2C_HIT", l2_hits},
    {"TCC_MISS", l2_misses},
    {"GL2C_MISS", l2_misses},
    {"TCC_EA_RDREQ", fabric_reads},
    {"TCC_EA0_RDREQ", fabric_reads},
    {"TCC_EA_RDREQ_32B", fabric_reads_32},
    {"TCC_EA0_RDREQ_32B", fabric_reads_32},
    {"TCC_EA0_RDREQ_128B", fabric_reads_128},
    {"TCC_BUBBLE", fabric_bubbles},
    {"TCC_EA_WRREQ", fabric_writes},
    {"TCC_EA0_WRREQ", fabric_writes},
    {"GL2C_MC_WRREQ", fabric_writes},
    {"GL2C_EA_WRREQ", fabric_writes},
    {"TCC_EA_WRREQ_64B", fabric_writes_64},
    {"TCC_EA0_WRREQ_64B", fabric_writes_64},
    {"GL2C_EA_WRREQ_64B", fabric_writes_64},
});

struct Block {
  CounterId first;
  CounterId end;
  std::array<Counter, 4> never_zero;
};

constexpr auto blocks = std::to_array<Block>({
    {waves, gpu_cycles, {waves, waves, waves, waves}},
    {gpu_cycles, vector_instructions, {gpu_cycles, gpu_cycles, gpu_cycles, gpu_cycles}},
    {vector_instructions, wave_quad_cycles, {waves, waves, vector_instructions, vector_instructions_per_wave}},
    {wave_quad_cycles, l1_accesses, {wave_quad_cycles, wave_quad_cycles, busy_engine_cycles, active_lane_share}},
    {l2_requests, counter_end, {l2_misses, fabric_reads, fetched_bytes, doubtful_fetched_bytes}},
});

bool is_dead(const Counters& counters, const Block& block) {
  bool suspect = false;
  for (const Counter id : block.never_zero) suspect = suspect || counters.get(id) == 0.0;
  for (CounterId id = block.first; suspect && id < block.end; ++id) suspect = counters.get(id).value_or(0) == 0;
  return suspect;
}

}  // namespace

std::optional<Counters> without_dead_counters(const Counters& counters) {
  std::vector<Block> dead;
  for (const Block& block : blocks) {
    if (is_dead(counters, block)) dead.push_back(block);
  }
  if (dead.empty()) return std::nullopt;
  Counters alive;
  for (CounterId id = 0; id < counter_end; ++id) {
    bool keep = counters.get(id).has_value();
    for (const Block& block : dead) keep = keep && (id < block.first || id >= block.end);
    if (keep) alive.set(id, *counters.get(id));
  }
  return alive;
}

}  // namespace amd

std::vector<CounterName> amd_counter_names() {
  std::vector<CounterName> names;
  names.reserve(amd::whole_gpu_spellings.size() + 2 * amd::per_channel_spellings.size());
  for (const auto& [name, id, factor] : amd::whole_gpu_spellings) names.push_back({std::string(name), id, factor});
  for (const auto& [name, id, factor] : amd::per_channel_spellings) {
    names.push_back({std::string(name), id, factor});
    names.push_back({std::string(name).append("_sum"), id, factor});
  }
  return names;
}

}  // namespace portent
