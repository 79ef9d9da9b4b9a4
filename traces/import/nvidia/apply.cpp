#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/units.hpp"
#include "devices/figures.hpp"
#include "traces/import/counters/shape.hpp"
#include "traces/import/nvidia/figures.hpp"

namespace portent {
namespace nv {
namespace {

void keep_largest(std::optional<double>& clue, Quantity figure) {
  if (if_positive(figure)) clue = std::max(clue.value_or(0), *figure);
}

void fill_attributes(const Counters& counters, DeviceClues& gpu) {
  gpu.vendor = "nvidia";
  const Quantity major = if_positive(counters.figure(cc_major));
  if (major && gpu.architecture.empty()) {
    gpu.architecture = fmt::format("sm_{:.0f}{:.0f}", *major, counters.figure(cc_minor).value_or(0));
  }
  keep_largest(gpu.sms, first_known({counters.figure(device_sm_count), counters.figure(sm_count)}));
  keep_largest(gpu.max_core_mhz, counters.figure(max_core_clock).scaled(1e-6));
  keep_largest(gpu.max_mem_mhz, counters.figure(max_memory_clock).scaled(1e-6));
  // Each pin carries two bits per cycle of the clock that the profiler reports.
  keep_largest(gpu.bus_bits, first_known({counters.figure(bus_bits), counters.figure(dram_bytes_per_cycle).scaled(4)}));
  keep_largest(gpu.l2_mib, counters.figure(l2_size).scaled(1 / mebi));
  keep_largest(gpu.memory_gib, counters.figure(memory_size).scaled(1 / gibi));
}

/// Older pages do not list the SMs, but two ratios imply them. Each has two decimals, and counts only if those settle
/// it.
Quantity implied_sms(const Launch& launch, const LaunchShape& shape) {
  const auto whole_ratio = [](Quantity total, Quantity each) {
    const Quantity ratio = total / each;
    const bool is_settled = ratio && *ratio * 0.005 / *each < 0.4;
    return is_settled ? Quantity::derived(std::round(*ratio)) : Quantity();
  };
  const Quantity by_instructions =
      whole_ratio(launch[warp_instructions].scaled(1 / schedulers_per_sm), launch[instructions_per_scheduler]);
  if (by_instructions || !shape.grid || !shape.block) return by_instructions;
  const Quantity warps = Quantity::derived(volume(*shape.grid) * std::ceil(volume(*shape.block) / warp_lanes));
  return whole_ratio(warps / launch[possible_warps], launch[waves]);
}

/// Short launches read low on all three, since counting starts a little after the timer. Hence the largest.
void fill_run_clues(const Launch& launch, const Observation& observed, DeviceClues& gpu) {
  // A share has two decimals of a percent, so a small one is too coarse to divide by.
  constexpr double least_dram_share = 0.02;
  keep_largest(gpu.seen_core_mhz, observed.core_mhz);
  keep_largest(gpu.seen_mem_mhz, observed.mem_mhz);
  const Quantity share = launch[pipe(Pipe::dram, Basis::elapsed)];
  if (share.value_or(0) >= least_dram_share) keep_largest(gpu.bandwidth_gbs, (launch[dram_rate] / share).scaled(1e-9));
}

void fill_time(Launch& launch, Observation& observed) {
  const Quantity gpc_hz = if_positive(launch[gpc_clock]);
  const Quantity sm_hz = first_known({if_positive(launch[sm_clock]), gpc_hz, observed.core_mhz.scaled(1e6)});
  const Quantity counted = first_known({if_positive(launch[sm_cycles]), if_positive(launch[gpc_cycles])});
  fill_in(observed.duration_s, {if_positive(launch[gpu_time]), counted / sm_hz});
  fill_in(observed.core_mhz, {first_known({gpc_hz, sm_hz, counted / observed.duration_s}).scaled(1e-6)});
  fill_in(observed.mem_mhz, {if_positive(launch[dram_clock]).scaled(1e-6)});
  // Rates per cycle come from other passes than the count of elapsed cycles, and agree better with clock x time.
  launch.cycles = first_known({sm_hz * observed.duration_s, counted});
}

/// From compute capability 8.0 the driver takes 1 KiB of each block's shared memory, and the total includes it.
Quantity own_shared_bytes(const Launch& launch) {
  const Quantity declared = launch[static_shared] + launch[dynamic_shared];
  const Quantity total = launch[all_shared];
  if (declared || !total) return first_known({declared, sum_of_known({launch[static_shared], launch[dynamic_shared]})});
  const double reserved = launch[driver_shared].value_or(launch.capability >= 80 ? kibi : 0);
  return *total >= reserved ? Quantity::measured(*total - reserved) : total;
}

void fill_shape(const Launch& launch, LaunchShape& shape) {
  const auto dims = [&](Id x, Id y, Id z) {
    return shape_of(launch[x].value_or(0), launch[y].value_or(1), launch[z].value_or(1));
  };
  if (const auto grid = dims(grid_x, grid_y, grid_z)) shape.grid = grid;
  if (const auto block = dims(block_x, block_y, block_z)) shape.block = block;
  fill_in(shape.shared_bytes, {own_shared_bytes(launch)});
}

}  // namespace
}  // namespace nv

void apply_nvidia_counters(const Counters& counters, Kernel& kernel, DeviceClues& gpu) {
  nv::fill_attributes(counters, gpu);
  nv::Launch launch{counters, compute_capability(gpu.architecture).value_or(0)};
  nv::fill_time(launch, kernel.observed);
  nv::fill_shape(launch, kernel.shape);
  nv::fill_memory_work(launch, kernel);
  nv::fill_instructions(launch, kernel);
  nv::fill_observation(launch, kernel.observed);
  nv::fill_run_clues(launch, kernel.observed, gpu);
  if (!gpu.sms) gpu.sms = if_positive(nv::implied_sms(launch, kernel.shape)).optional();
}

}  // namespace portent
