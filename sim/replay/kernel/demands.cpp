#include "sim/replay/kernel/demands.hpp"

#include <algorithm>
#include <cmath>

#include "sim/ceilings.hpp"
#include "sim/launch.hpp"
#include "sim/replay/kernel/caches.hpp"

namespace portent {
namespace {

/// Where registers are unknown, a low achieved occupancy on a full GPU says how many there were.
int guessed_registers(const Kernel& kernel, const Job& job, const Device& reference, const Constants& constants) {
  const Limits& limits = reference.limits;
  const double warps = kernel.observed.occupancy.value_or(1) * limits.max_warps;
  const double launched = job.blocks * job.block.threads / limits.warp_size / reference.settings.sms;
  if (warps > constants.full_occupancy * limits.max_warps || launched < limits.max_warps) return 0;
  const double threads =
      std::max(constants.allowed_over_achieved_warps * warps * limits.warp_size, 1.0 * job.block.threads);
  return static_cast<int>(std::min(limits.registers / threads, constants.most_guessed_registers));
}

/// Lanes issued on warps of this width, over those issued on the profiled ones. Blocks are padded to whole warps, and
/// a wider warp takes in more of the paths that diverged.
double lane_growth(const Job& job, double width, const Constants& constants) {
  const Load& load = job.load;
  if (width == load.lane_width) return 1;
  const auto padded = [&](double lanes) { return std::ceil(job.block.threads / lanes) * lanes; };
  const double converged = std::min(1.0, load.lane_utilisation * padded(load.lane_width) / job.block.threads);
  const double divergence = std::pow(2 - converged, constants.divergence_exponent * std::log2(width / load.lane_width));
  return padded(width) / padded(load.lane_width) * divergence;
}

/// AMD's code spends further instructions on waiting for memory and on masking lanes.
double instruction_growth(const Job& job, const Device& device, const Constants& constants) {
  if (job.compiled_for.value_or(device.vendor) == device.vendor) return 1;
  return device.vendor == Vendor::amd ? constants.amd_instructions : 1 / constants.amd_instructions;
}

double contention_cost(const Device& device, const Constants& constants) {
  return device.vendor == Vendor::amd ? constants.amd_contention : 1;
}

/// Operations a clock with mma.sync or WMMA. FP64 has no faster instruction, and nor has a narrow precision that is
/// slower than FP16. Where there are faster ones, ptxas makes FP16 products of an mma.sync in FP8.
double mma_sync_rate(const Device& device, Precision wanted) {
  const Rates& rates = device.rates;
  const Pipe pipe = pipe_for(device, wanted);
  const double fp16_rate = rates.matrix[Precision::fp16];
  const bool is_cut = bytes_of(pipe.precision) < bytes_of(Precision::fp16) && pipe.ops_per_clock < fp16_rate;
  if (rates.mma_sync_share == 0 || !pipe.is_matrix || wanted == Precision::fp64 || is_cut) return pipe.ops_per_clock;
  const bool is_widened = pipe.precision == Precision::fp8 || pipe.precision == Precision::fp4;
  return rates.mma_sync_share * (is_widened ? fp16_rate : pipe.ops_per_clock);
}

double matrix_cycles(const Job& job, const Device& device) {
  const bool uses_mma_sync = job.has_own_matrix_code && job.native_matrix_family != device.family;
  double cycles = 0;
  for (const Precision p : all_precisions) {
    if (job.load.matrix[p] <= 0) continue;
    cycles += job.load.matrix[p] / (uses_mma_sync ? mma_sync_rate(device, p) : pipe_for(device, p).ops_per_clock);
  }
  return cycles;
}

/// Whether the kernel took less time than its matrix work needs with mma.sync.
bool outran_mma_sync(const Kernel& kernel, const Job& job, const Device& reference) {
  if (reference.rates.mma_sync_share == 0 || !kernel.observed.duration_s) return false;
  const Settings run = settings_of_run(kernel, reference);
  return matrix_cycles(job, reference) > *kernel.observed.duration_s * run.core_mhz * 1e6 * run.sms;
}

/// Cycles that one SM would need on each of its units for the whole load.
ByResource<double> sm_cycles_of(const Job& job, double l2_bytes, const Device& device, const Constants& constants) {
  const Load& load = job.load;
  const Rates& rates = device.rates;
  const double lanes = lane_growth(job, device.limits.warp_size, constants);
  const double multiplies = constants.integer_multiply_share;
  ByResource<double> cycles;
  cycles[Resource::issue] = lanes * load.issue * instruction_growth(job, device, constants) / rates.issue;
  // Without fast half precision, compilers compute in FP32.
  cycles[Resource::fp16] = lanes * load.fp16 / std::max(rates.fp16, rates.fp32);
  cycles[Resource::fp32] = lanes * load.fp32 * std::lerp(1 / rates.fp32, 1 / rates.fp32_packed, constants.packed_share);
  cycles[Resource::fp64] =
      lanes * (load.fp64 / rates.fp64 + load.fp64_conversions / std::min(rates.fp64, rates.conversion));
  cycles[Resource::integer] =
      lanes * load.integer * std::max((1 - multiplies) / rates.int_add, multiplies / rates.int_mad);
  cycles[Resource::special] = lanes * std::max(load.special / rates.special, load.conversion / rates.conversion);
  cycles[Resource::matrix] = matrix_cycles(job, device);
  cycles[Resource::shared] =
      std::max(load.shared_bytes / rates.shared_bytes, lanes * load.shared_lanes / rates.load_store) *
      std::lerp(1.0, contention_cost(device, constants), load.shared_atomic_share);
  const double missed = std::min(l2_bytes / std::max(load.l1_bytes, 1.0), 1.0);
  const double l1_width = constants.l1_efficiency * rates.l1_bytes / (1 - constants.l1_streaming_gain * missed);
  cycles[Resource::l1] = std::max({(load.l1_bytes - 32 * load.scattered_sectors) / l1_width +
                                       load.scattered_sectors * constants.l1_cycles_per_scattered_sector,
                                   lanes * load.global_lanes / rates.load_store, l2_bytes / constants.l2_port_bytes});
  return cycles;
}

/// Published latencies and bandwidths of a partitioned L2 are those of an SM's own partition.
double partition_penalty(const Device& device, const Constants& constants) {
  return 1 + constants.far_partition_cost * (has_far_partition(device) ? 0.5 : 0);
}

/// The chain of latencies that one warp lives through, and so one wave.
void plan_waits(const Job& job, double l2_bytes, const Device& device, const Constants& constants, KernelPlan& plan) {
  const Load& load = job.load;
  const Latencies& latency = device.latencies;
  const double lanes = job.blocks * std::ceil(job.block.threads / load.lane_width) * load.lane_width;
  const double asked = std::max({load.l1_bytes, l2_bytes, 1.0});
  const double past_l2 = std::min(job.traffic.fixed_bytes + job.traffic.capacity_bytes, l2_bytes);
  const double to_l2 = l2_bytes / asked;
  const double to_dram = past_l2 / asked;
  // Every thread waits once for its arguments and once for its first data, however little it loads.
  const double once = job.knows_grid ? 1 : 0;
  const double trips = std::max(load.global_lanes / lanes / job.loads_in_flight, once);
  const double l2_latency = latency.l2 * partition_penalty(device, constants);
  const double beyond_l2 = trips * to_dram * std::max(latency.dram - l2_latency, 0.0);
  // One warp alone cannot issue more often than its scheduler does, however independent its instructions are.
  const double issue_cycles = device.limits.warp_size * device.limits.sub_partitions / device.rates.issue;
  const double slow_issue = constants.slow_issue_cost * std::max(issue_cycles - 1, 0.0);
  const double instructions = load.issue * instruction_growth(job, device, constants) +
                              constants.branch_cost * load.branches + once * constants.block_start_cost * lanes;
  plan.wait_cycles.arithmetic =
      std::max(instructions / lanes, 1e-3) * (std::max(latency.arithmetic / job.ilp, 1.0) + slow_issue);
  plan.wait_cycles.on_chip =
      (load.shared_lanes * latency.shared + load.special * latency.special + load.fp64 * latency.fp64) / lanes /
          (constants.on_chip_loads_in_flight * job.ilp) +
      once * latency.shared;
  plan.wait_cycles.memory =
      trips * std::lerp(latency.l1, l2_latency, to_l2) + beyond_l2 * constants.dram_latency_on_chip;
  plan.off_chip_wait_s = beyond_l2 * (1 - constants.dram_latency_on_chip) / (device.stock.core_mhz * 1e6);
  plan.wait_cycles.global_queue = load.atomics > 0 ? contention_cost(device, constants) : 1;
}

void plan_l2(const Job& job, double l2_bytes, const Device& device, const Constants& constants, KernelPlan& plan) {
  const Load& load = job.load;
  plan.l2_mhz = device.l2_mhz;
  // Streaming reaches the benchmark's width, or DRAM's ceiling could not be; reuse meets hot lines and far partitions.
  const double streaming_width =
      std::max(device.ceilings.l2_bytes, constants.least_l2_over_dram * device.ceilings.dram_bytes) /
      ((device.l2_mhz > 0 ? device.l2_mhz : device.stock.core_mhz) * 1e6);
  const double reuse_width = streaming_width * constants.cache_efficiency / partition_penalty(device, constants);
  // Only an emulator sees that traffic which stays in L2 is a stream too.
  const double streamed =
      std::max(std::min(load.dram_bytes, l2_bytes), job.l1_reuse.empty() ? 0 : l2_bytes * (1 - scattered_share(load)));
  plan.pipe_cycles[Resource::l2] = streamed / streaming_width + (l2_bytes - streamed) / reuse_width;
  if (has_far_partition(device))
    plan.pipe_cycles[Resource::l2] *= 1 + constants.scattered_l2_cost * scattered_share(load);
  plan.pipe_cycles[Resource::atomics] = std::max(load.atomics * constants.l2_bytes_per_atomic / streaming_width,
                                                 load.atomic_chain.value_or(0) * constants.chained_atomic_cycles);
}

/// The ceiling is a triad's, which writes a third of its bytes and uses all of them.
double dram_s_per_byte_at_1_gbs(const Load& load, const Device& device, const Constants& constants) {
  const double triad = device.stock.bandwidth_gbs / device.ceilings.dram_bytes;
  const double writes = load.dram_write_bytes / std::max(load.dram_bytes, 1.0);
  const double turns = writes * (1 - writes) / (2.0 / 9);
  const double mixed = has_hbm(device) ? triad : triad * (1 + constants.gddr_turn_cost * (turns - 1));
  const double pins = 1e-9 * (1 + device.ecc_traffic) / constants.most_pin_share;
  // HBM moves two sectors at a time, and AMD's caches whole lines.
  const double coarse = (has_hbm(device) ? 1 : 0) + (device.vendor == Vendor::amd ? 1 : 0);
  return std::max(mixed, std::min(triad, pins)) * (1 + coarse * constants.coarse_access_cost * scattered_share(load));
}

}  // namespace

Job job_of(const Kernel& kernel, const Device* reference, const Constants& constants) {
  Job job;
  job.load = load_of(kernel, reference, constants);
  job.blocks = std::max(kernel.shape.grid ? volume(*kernel.shape.grid) : constants.unknown_grid_blocks, 1.0);
  job.block = block_needs(kernel.shape);
  job.block.threads =
      std::max(kernel.shape.block ? job.block.threads : static_cast<int>(constants.unknown_block_threads), 1);
  if (!kernel.shape.registers && reference != nullptr)
    job.block.registers_per_thread = guessed_registers(kernel, job, *reference, constants);
  job.ilp = std::max(kernel.work.ilp.value_or(constants.typical_ilp), 1.0);
  job.loads_in_flight = std::max(kernel.work.loads_in_flight.value_or(constants.typical_loads_in_flight), 1.0);
  job.traffic = traffic_of(kernel, job.load, reference, constants);
  if (!kernel.work.has_profiled_traffic) job.l1_reuse = kernel.work.l1_reuse;
  job.knows_grid = kernel.shape.grid.has_value();
  job.has_own_matrix_code =
      !kernel.operation &&
      std::ranges::any_of(kernel.work.matrix_ops.values, [](const Quantity& ops) { return ops.value_or(0) > 0; });
  if (reference != nullptr) {
    if (job.l1_reuse.empty()) job.compiled_for = reference->vendor;
    if (outran_mma_sync(kernel, job, *reference)) job.native_matrix_family = reference->family;
    job.reference_l1_bytes =
        l1_cache_bytes(reference->limits, job.block, occupancy(reference->limits, job.block).blocks_per_sm, constants);
  }
  return job;
}

double trip_cycles(const Job& job, const Device& device) {
  const Latencies& latency = chip_of(device).latencies;
  const double asked = std::max({job.load.l1_bytes, job.load.l2_bytes, 1.0});
  return std::lerp(latency.l1, latency.l2, job.load.l2_bytes / asked) +
         std::min(job.load.dram_bytes / asked, 1.0) * std::max(latency.dram - latency.l2, 0.0);
}

void combine_pipes(KernelPlan& plan) {
  double sum = 0;
  for (const Resource unit : sm_units) {
    const double square = plan.pipe_cycles[unit] * plan.pipe_cycles[unit];
    sum += square * square;
  }
  plan.block_cycles = std::sqrt(std::sqrt(sum));
  plan.l2_cycles = plan.pipe_cycles[Resource::l2] + plan.pipe_cycles[Resource::atomics];
}

KernelPlan plan_of(const Job& job, const Device& target, const Constants& constants) {
  const Device& device = chip_of(target);
  KernelPlan plan{&constants};
  plan.blocks = job.blocks;
  plan.blocks_per_sm = std::max(occupancy(device.limits, job.block).blocks_per_sm, 1);
  const double warps_per_block = std::ceil(1.0 * job.block.threads / device.limits.warp_size);
  plan.fewest_blocks_to_fill_sm = device.limits.sub_partitions / warps_per_block;

  const double l1_size = l1_cache_bytes(device.limits, job.block, plan.blocks_per_sm, constants);
  const double l2_bytes = !job.l1_reuse.empty() ? misses_at(job.l1_reuse, l1_size)
                          : job.reference_l1_bytes > 0
                              ? traffic_past_l1(job.load, l1_size / job.reference_l1_bytes, constants)
                              : job.load.l2_bytes;
  plan.pipe_cycles = sm_cycles_of(job, l2_bytes, device, constants);
  for (double& cycles : plan.pipe_cycles.values) cycles /= job.blocks * constants.pipe_efficiency;
  plan_l2(job, l2_bytes, device, constants, plan);
  combine_pipes(plan);
  plan.dispatch_cycles = job.knows_grid ? job.blocks * constants.dispatch_cycles_per_block : 0;
  plan.launch_cycles = constants.launch_cycles + constants.launch_cycles_per_sm * device.stock.sms;

  plan.traffic = job.traffic;
  plan.traffic.l2_share = distinct_l2_share(device, constants);
  plan.l2_bytes = l2_bytes;
  const double pins = peak_bandwidth(device.stock);
  const double l3_bytes = device.stock.l3_mib > 0 ? device.ceilings.l3_bytes : constants.added_l3_over_dram * pins;
  const double l3_efficiency = device.l2_partitions > 1 ? constants.l3_efficiency : 1;
  plan.l3_s_per_byte =
      1 / std::max(l3_efficiency * l3_bytes, constants.least_l3_over_dram * device.ceilings.dram_bytes);
  plan.dram_s_per_byte_at_1_gbs = dram_s_per_byte_at_1_gbs(job.load, device, constants);
  plan.stock_mem_mhz = device.stock.mem_mhz;
  plan_waits(job, l2_bytes, device, constants, plan);

  const Load& load = job.load;
  plan.power =
      power_plan_of({load.issue, load.fp64, load.matrix, load.shared_bytes + load.l1_bytes}, device, constants);
  if (load.detail == Detail::duration) plan.uneven_power = constants.uneven_power;
  return plan;
}

}  // namespace portent
