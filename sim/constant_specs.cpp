#include <array>

#include "sim/constants.hpp"

namespace portent {
namespace {

constexpr auto all_constant_specs = std::to_array<ConstantSpec>({
    {"launch_round_trips", &Constants::launch_round_trips, ModelPart::time, 11, 3, 25, "L2 latencies",
     "Time from the start of a kernel to its first useful instruction"},
    {"dispatch_cycles", &Constants::dispatch_cycles, ModelPart::time, 1, 0.05, 6, "cycles",
     "Time that the GPU's one dispatcher spends on a block"},
    {"fp64_instructions_per_flop", &Constants::fp64_instructions_per_flop, ModelPart::time, 0.75, 0.5, 1.5,
     "instructions", "Work for the FP64 pipe per counted FLOP, where its instructions are not counted"},
    {"fp64_queue_warps", &Constants::fp64_queue_warps, ModelPart::time, 1, 0.05, 20, "warps",
     "Warps of an SM waiting for a slow FP64 pipe when it is half busy"},
    {"integer_multiply_share", &Constants::integer_multiply_share, ModelPart::time, 0.15, 0.01, 0.6, "share",
     "Multiplies among integer instructions"},
    {"l1_efficiency", &Constants::l1_efficiency, ModelPart::time, 0.6, 0.15, 1, "share",
     "Part of L1's width that a typical access pattern uses"},
    {"l2_efficiency", &Constants::l2_efficiency, ModelPart::time, 0.8, 0.3, 1.5, "share",
     "L2 bandwidth that kernels reach, over that of a read benchmark"},
    {"l1_capacity_share", &Constants::l1_capacity_share, ModelPart::time, 0.3, 0.01, 1, "share",
     "Part of the traffic to L2 that depends on L1's size, in a kernel with reuse"},
    {"l2_capacity_share", &Constants::l2_capacity_share, ModelPart::time, 0.5, 0.01, 1, "share",
     "Part of the traffic to DRAM that depends on L2's size, in a kernel with reuse"},
    {"l2_retention", &Constants::l2_retention, ModelPart::time, 0.5, 0.1, 1, "share",
     "Part of L2 that holds written or reused data from one launch to the next"},
    {"overlap_exponent", &Constants::overlap_exponent, ModelPart::time, 3, 1.2, 8, "1",
     "Exponent of the smooth maximum of throughput and latency"},
    {"inefficiency_onset", &Constants::inefficiency_onset, ModelPart::time, 4, 1, 20, "1",
     "Unexplained time is charged to the busy units by their utilisation to this power"},
    {"whole_wave_share", &Constants::whole_wave_share, ModelPart::time, 0.5, 0.01, 1, "share",
     "Part of the cost of a full wave that the empty places of a last, partial wave have"},
    {"occupancy_benefit", &Constants::occupancy_benefit, ModelPart::time, 0.8, 0.05, 1, "1",
     "Exponent with which more resident warps hide latency"},
    {"latency_transfer", &Constants::latency_transfer, ModelPart::time, 0.7, 0.05, 1.2, "1",
     "Exponent with which a kernel's memory latency follows a pointer chase's from GPU to GPU"},
    {"dram_latency_on_chip", &Constants::dram_latency_on_chip, ModelPart::time, 0.6, 0.05, 1, "share",
     "Part of DRAM latency that runs at the core clock"},
    {"queue_weight", &Constants::queue_weight, ModelPart::time, 1, 0.05, 20, "1",
     "Weight of a stall at a full queue against a stall for a result, as a cause of unexplained time"},
    {"global_queue_share", &Constants::global_queue_share, ModelPart::time, 0.3, 0.01, 1, "share",
     "Part of the stalls at the memory queue that come from L2 and atomics, not from the SM"},
    {"straggler_share", &Constants::straggler_share, ModelPart::time, 0.8, 0.05, 1.5, "share",
     "Part of the SMs' idle time that is due to a few long blocks"},
    {"library_efficiency_transfer", &Constants::library_efficiency_transfer, ModelPart::time, 0.5, 0.01, 1, "1",
     "Exponent with which a library call's surprise on one architecture carries to another"},
    {"typical_sm_waste", &Constants::typical_sm_waste, ModelPart::time, 0.5, 0.01, 5, "share",
     "Time that an SM loses to conflicts and replays that no counter shows, over its counted work"},
    {"typical_ilp", &Constants::typical_ilp, ModelPart::time, 1.5, 1, 6, "instructions",
     "Independent instructions per thread, where the trace does not say"},
    {"typical_loads_in_flight", &Constants::typical_loads_in_flight, ModelPart::time, 2, 1, 12, "loads",
     "Independent loads per thread, where the trace does not say"},
    {"instruction_pj", &Constants::instruction_pj, ModelPart::power, 15, 2, 60, "pJ",
     "Energy to issue and run one lane of an instruction, at 12 nm and the boost clock"},
    {"fp64_pj", &Constants::fp64_pj, ModelPart::power, 20, 1, 120, "pJ", "Further energy of an FP64 instruction"},
    {"on_chip_byte_pj", &Constants::on_chip_byte_pj, ModelPart::power, 2, 0.2, 10, "pJ",
     "Energy of a byte from shared memory or L1"},
    {"l2_byte_pj", &Constants::l2_byte_pj, ModelPart::power, 20, 2, 100, "pJ", "Energy of a byte between L1 and L2"},
    {"hbm_byte_pj", &Constants::hbm_byte_pj, ModelPart::power, 60, 15, 150, "pJ", "Energy of a byte from HBM"},
    {"gddr_byte_pj", &Constants::gddr_byte_pj, ModelPart::power, 130, 30, 300, "pJ", "Energy of a byte from GDDR"},
    {"active_lane_pj", &Constants::active_lane_pj, ModelPart::power, 4, 0.2, 20, "pJ",
     "Energy per cycle of each lane of an SM that holds a block, busy or not"},
    {"memory_clock_pj", &Constants::memory_clock_pj, ModelPart::power, 30, 1, 150, "pJ",
     "Energy of the memory interface per byte that it could move, busy or not"},
    {"voltage_exponent", &Constants::voltage_exponent, ModelPart::power, 2, 0.5, 6, "1",
     "Exponent with which the part of voltage squared above its floor follows the clock"},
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
    {"spread_without_stalls", &Constants::spread_without_stalls, ModelPart::interval, 0.2, 0.01, 1, "1",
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
