#include "traces/complete.hpp"

#include "traces/quantity_math.hpp"

namespace portent {
namespace {

/// Bytes per second at the pins, at the memory clock that ran.
Quantity dram_peak_of_run(const Observation& observed, const Device& reference) {
  const Settings& settings = reference.settings;
  const Quantity clock_ratio = observed.mem_mhz / Quantity::derived(settings.mem_mhz);
  return if_positive(Quantity::derived(settings.bandwidth_gbs * 1e9 * clock_ratio.value_or(1)));
}

/// Little's law: resident warps = instructions per cycle x cycles that a warp spends on each.
void complete_warps(Observation& observed, const Device& reference) {
  const Quantity max_warps = Quantity::derived(reference.limits.max_warps);
  const Quantity resident = observed.ipc * observed.warp_cycles_per_instruction;
  fill_in(observed.occupancy, {as_share(if_positive(resident / max_warps))});
  fill_in(observed.warp_cycles_per_instruction, {if_positive(observed.occupancy * max_warps / observed.ipc)});
}

/// Warp instructions = instructions per active cycle x active cycles x SMs.
void complete_instructions(Kernel& kernel, const Device& reference) {
  const Observation& observed = kernel.observed;
  Work& work = kernel.work;
  const Quantity sm_cycles = (observed.duration_s * observed.core_mhz).scaled(1e6 * reference.settings.sms);
  const double lanes = work.lane_width.value_or(reference.limits.warp_size);
  fill_in(work.issued_lanes, {if_positive(observed.ipc * observed.active_share * sm_cycles).scaled(lanes)});
  if (work.issued_lanes) fill_in(work.lane_width, {Quantity::derived(lanes)});
}

}  // namespace

void complete_kernel(Kernel& kernel, const Device& reference) {
  Observation& observed = kernel.observed;
  const Quantity from_share = observed.utilisation.dram * dram_peak_of_run(observed, reference) * observed.duration_s;
  fill_in(kernel.work.dram_bytes, {from_share});
  complete_warps(observed, reference);
  complete_instructions(kernel, reference);
}

}  // namespace portent
