#include "sim/replay/library_plan.hpp"

#include <algorithm>

#include "sim/energy.hpp"
#include "sim/library.hpp"
#include "sim/replay/core.hpp"
#include "sim/replay/demands.hpp"

namespace portent {
namespace {

/// The library picks its tiles for the GPU at hand, so the work divides evenly among any number of SMs.
constexpr double evenly_divided_blocks = 1e6;

Load load_of_call(const LibraryTime& call, double sm_cycles, const Device& device) {
  Load load;
  const double useful_cycles =
      std::min(sm_cycles, call.share_of_peak * call.time_s * device.stock.core_mhz * 1e6 * device.stock.sms);
  if (call.pipe == Resource::matrix) {
    load.matrix[call.precision] = useful_cycles * device.rates.matrix[call.precision];
  } else if (call.pipe == Resource::fp64) {
    load.issue = load.fp64 = useful_cycles * device.rates.fp64;
  } else {
    load.issue = useful_cycles * device.rates.fp32;
  }
  load.shared_bytes = useful_cycles * device.rates.shared_bytes / 2;
  load.l2_bytes = load.dram_bytes = call.dram_s * device.ceilings.dram_bytes;
  return load;
}

}  // namespace

LibraryConstants library_constants(const Constants& constants) {
  return {.operand_cost = constants.library_operand_cost,
          .vector_energy_pj = constants.library_vector_pj,
          .small_tile_cost = constants.library_small_tile_cost,
          .long_row_penalty = constants.library_long_row_penalty};
}

bool runs_as_operation(const Kernel& kernel) {
  if (!kernel.operation || kernel.operation->kind == OperationKind::communication) return false;
  if (kernel.operation->m || kernel.operation->flops) return true;
  const Utilisation& busy = kernel.observed.utilisation;
  return kernel.observed.duration_s && busy.dram.value_or(0) <= busy.compute.value_or(1) &&
         !(kernel.operation->uses_matrix_units.value_or(true) && busy.matrix.value_or(1) == 0);
}

Plan library_plan_of(const Operation& operation, const Device& device, const Constants& constants) {
  Settings unlimited = device.stock;
  unlimited.clock_is_fixed = true;
  const LibraryTime call = *library_time(operation, device, unlimited, library_constants(constants));
  // A call that is mostly launch and latency does not draw enough to meet the limit.
  const double limited_s = call.compute_s < call.time_s / 2
                               ? call.time_s
                               : library_time(operation, device, device.stock, library_constants(constants))->time_s;
  const double hertz = device.stock.core_mhz * 1e6;
  const double sm_cycles = call.compute_s * hertz * device.stock.sms;
  const Load load = load_of_call(call, sm_cycles, device);

  Plan plan;
  plan.blocks = evenly_divided_blocks;
  plan.pipe_cycles[call.pipe] = sm_cycles / plan.blocks;
  combine_pipes(plan);
  plan.traffic.fixed_bytes = plan.traffic.most_bytes = load.dram_bytes;
  plan.traffic.footprint_bytes = 1e18;
  plan.dram_s_per_byte_at_1_gbs = device.stock.bandwidth_gbs / device.ceilings.dram_bytes;
  plan.overlap = constants.overlap;
  plan.memory_overlap = constants.memory_overlap;
  plan.power = power_plan_of(load, load.l2_bytes, sm_cycles, device, constants);
  const double body_s = replay(plan, knobs_of(unlimited)).time_s;
  plan.launch_cycles = std::max(call.time_s - body_s, 0.0) * hertz;
  plan.scale = std::min(1.0, call.time_s / body_s);

  // The library's model knows the power of its own kernels better, so the limit is set to bite as it says.
  const double modelled_s = replay(plan, knobs_of(device.stock)).limited_s;
  plan.limit_scale = limited_s > call.time_s ? limited_s / modelled_s : std::min(1.0, call.time_s / modelled_s);
  return plan;
}

}  // namespace portent
