#include <array>

#include "sim/constants.hpp"

namespace portent {
namespace {

constexpr auto all_constant_specs = std::to_array<ConstantSpec>({
    {"launch_cycles", &Constants::launch_cycles, ModelPart::time, 2500, 500, 6000, "cycles",
     "Time from the start of a kernel to its first useful instruction"},
    {"launch_cycles_per_sm", &Constants::launch_cycles_per_sm, ModelPart::time, 5, 0.1, 30, "cycles",
     "Further launch time for each SM"},
    {"pipe_efficiency", &Constants::pipe_efficiency, ModelPart::time, 0.85, 0.5, 1, "share",
     "Part of its peak that a saturated unit of the SM sustains"},
    {"fp64_conversions", &Constants::fp64_conversions, ModelPart::time, 0.3, 0.01, 2, "instructions",
     "Conversions for each FP64 instruction of a kernel that mixes it with FP32, where they are not counted"},
    {"l1_efficiency", &Constants::l1_efficiency, ModelPart::time, 0.6, 0.15, 1, "share",
     "Part of L1's width that a typical access pattern uses"},
    {"cache_efficiency", &Constants::cache_efficiency, ModelPart::time, 0.8, 0.3, 1.5, "share",
     "Bandwidth of L2 and of a last-level cache that kernels reach, over that of a read benchmark"},
    {"far_partition_cost", &Constants::far_partition_cost, ModelPart::time, 0.6, 0, 2, "share",
     "Extra latency and bandwidth that an access to another partition of L2 costs"},
    {"l2_capacity_share", &Constants::l2_capacity_share, ModelPart::time, 0.5, 0.01, 1, "share",
     "Part of the traffic to DRAM that depends on L2's size, in a kernel with reuse"},
    {"l2_retention", &Constants::l2_retention, ModelPart::time, 0.5, 0.1, 1, "share",
     "Part of L2 that holds written or reused data from one launch to the next"},
    {"overlap", &Constants::overlap, ModelPart::time, 0.6, 0, 1, "share",
     "How well an SM's work and its waiting overlap: 0 combines them as a 2-norm, 1 as an 8-norm"},
    {"memory_overlap", &Constants::memory_overlap, ModelPart::time, 0.7, 0, 1, "share",
     "The same for the SMs' time and that of the memory system"},
    {"occupancy_benefit", &Constants::occupancy_benefit, ModelPart::time, 0.8, 0.05, 1, "1",
     "Exponent with which more resident warps hide latency"},
    {"latency_transfer", &Constants::latency_transfer, ModelPart::time, 0.7, 0.05, 1.2, "1",
     "Exponent with which a kernel's memory latency follows a pointer chase's from GPU to GPU"},
    {"dram_latency_on_chip", &Constants::dram_latency_on_chip, ModelPart::time, 0.6, 0.05, 1, "share",
     "Part of DRAM's latency beyond L2's that runs at the core clock"},
    {"queue_share", &Constants::queue_share, ModelPart::time, 0.3, 0.02, 2, "share",
     "Time typically lost in a unit's queue, to conflicts and replays, over the unit's counted work"},
    {"surprise_decay", &Constants::surprise_decay, ModelPart::time, 0.2, 0.001, 2, "1",
     "How fast a kernel's departure from first principles fades with the difference between two SM designs"},
    {"hidden_queue_share", &Constants::hidden_queue_share, ModelPart::time, 0.03, 0.001, 0.5, "share",
     "Part of a kernel's time that is put down in advance to a unit that all SMs share, such as one atomic address"},
    {"library_efficiency_transfer", &Constants::library_efficiency_transfer, ModelPart::time, 0.5, 0.01, 1, "1",
     "Exponent with which a library call's surprise on one architecture carries to another"},
    {"library_vector_pj", &Constants::library_vector_pj, ModelPart::time, 8, 3, 40, "pJ",
     "Board energy of a GEMM's FP32 operation at 7 nm and 1.5 GHz, which sets its clock under a power limit"},
    {"library_long_row_penalty", &Constants::library_long_row_penalty, ModelPart::time, 1, 0, 2, "share",
     "Extra time of a GEMM with very long rows where L1 is a small cache of its own"},
    {"library_small_tile_cost", &Constants::library_small_tile_cost, ModelPart::time, 0.2, 0, 1, "share",
     "Time that a GEMM loses to the extra operand traffic of small tiles"},
    {"library_operand_cost", &Constants::library_operand_cost, ModelPart::time, 0.1, 0, 0.3, "share",
     "Time that a GEMM loses for each FMA lane beyond two that a load lane must feed"},
    {"typical_loads_in_flight", &Constants::typical_loads_in_flight, ModelPart::time, 2, 1, 12, "loads",
     "Independent loads per thread, where the trace does not say"},
    {"instruction_pj", &Constants::instruction_pj, ModelPart::power, 15, 2, 60, "pJ",
     "Energy to issue and run one lane of an instruction, at 12 nm and the boost clock"},
    {"on_chip_byte_pj", &Constants::on_chip_byte_pj, ModelPart::power, 2, 0.2, 10, "pJ",
     "Energy of a byte from shared memory or L1"},
    {"l2_byte_pj", &Constants::l2_byte_pj, ModelPart::power, 20, 2, 100, "pJ", "Energy of a byte between L1 and L2"},
    {"hbm_byte_pj", &Constants::hbm_byte_pj, ModelPart::power, 60, 15, 150, "pJ", "Energy of a byte from HBM"},
    {"gddr_byte_pj", &Constants::gddr_byte_pj, ModelPart::power, 130, 30, 300, "pJ", "Energy of a byte from GDDR"},
    {"active_lane_pj", &Constants::active_lane_pj, ModelPart::power, 4, 0.2, 20, "pJ",
     "Energy per cycle of each lane of an SM that holds a block, busy or not"},
    {"memory_clock_pj", &Constants::memory_clock_pj, ModelPart::power, 30, 1, 150, "pJ",
     "Energy of the memory interface per byte that it could move, busy or not"},
    {"voltage_floor", &Constants::voltage_floor, ModelPart::power, 0.55, 0.2, 0.95, "share",
     "Voltage squared at a low clock, over that at the boost clock"},
    {"power_transfer", &Constants::power_transfer, ModelPart::power, 0.5, 0.01, 1, "1",
     "Exponent with which a measured power's surprise on one architecture carries to another"},
    {"spread_per_change", &Constants::spread_per_change, ModelPart::interval, 0.05, 0.001, 0.5, "1",
     "Log spread per unit of log change in time"},
    {"spread_per_disagreement", &Constants::spread_per_disagreement, ModelPart::interval, 0.3, 0.01, 2, "1",
     "Log spread per unit of disagreement between the causes that could explain the time"},
    {"spread_new_architecture", &Constants::spread_new_architecture, ModelPart::interval, 0.1, 0.005, 0.6, "1",
     "Log spread of on-chip time when the kernel is compiled for another architecture"},
    {"spread_per_generation", &Constants::spread_per_generation, ModelPart::interval, 0.05, 0.002, 0.6, "1",
     "Log spread of on-chip time per unit of log change in the SM's proportions"},
    {"spread_new_vendor", &Constants::spread_new_vendor, ModelPart::interval, 0.15, 0.01, 0.8, "1",
     "Log spread when the vendor changes"},
    {"spread_without_stalls", &Constants::spread_without_stalls, ModelPart::interval, 0.5, 0.01, 2, "1",
     "Log spread of unexplained time that no stall counter describes"},
    {"spread_of_library", &Constants::spread_of_library, ModelPart::interval, 0.1, 0.01, 0.6, "1",
     "Log spread of a library call's efficiency on another GPU"},
});

}  // namespace

std::span<const ConstantSpec> constant_specs() { return all_constant_specs; }

Constants prior_constants() {
  Constants constants;
  for (const ConstantSpec& spec : constant_specs()) constants.*spec.member = spec.prior;
  return constants;
}

}  // namespace portent
