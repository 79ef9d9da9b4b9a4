#include <algorithm>

#include "traces/fields.hpp"
#include "traces/import/nvidia/figures.hpp"

namespace portent::nv {
namespace {

Quantity active_share(const Launch& launch) {
  const Quantity cycles = first_known({launch[sm_cycles], launch[gpc_cycles], launch.cycles});
  return as_share(if_positive(first_known({launch[sm_active_share], launch[sm_active_cycles] / cycles,
                                           launch[scheduler_active_share], launch[ipc_elapsed] / launch[ipc_active]})));
}

/// nvprof rounds a share up to the next tenth, so level n stands for the middle of that tenth.
Quantity share_of_level(Quantity level) { return level ? Quantity::derived(std::max(0.0, *level - 0.5) / 10) : level; }

Quantity pipe_share(const Launch& launch, Pipe unit, Quantity active) {
  const Quantity counted = larger(launch[pipe(unit, Basis::elapsed)], launch[pipe(unit, Basis::active)] * active);
  const Quantity level = share_of_level(launch[pipe(unit, Basis::level)]);
  const bool is_in_sm = unit < Pipe::l1;
  return as_share(first_known({counted, is_in_sm ? level * active : level}));
}

/// A share of the peak FLOP rate understates the pipe's load, since an unfused instruction takes a whole slot.
Quantity fp_share(const Launch& launch, Width width, Pipe unit, Quantity active) {
  const auto figure = [&](Fp what) { return launch[fp(width, what)]; };
  const Quantity per_cycle =
      sum_of_known({figure(Fp::add_per_cycle), figure(Fp::mul_per_cycle), figure(Fp::fma_per_cycle)});
  const Quantity fused = figure(Fp::fused_warps);
  const Quantity slots_per_flop = (fused + figure(Fp::unfused_warps)) / (fused.scaled(2) + figure(Fp::unfused_warps));
  const Quantity from_flops = as_derived(figure(Fp::share_of_peak_flops).scaled(2 * slots_per_flop.value_or(0.5)));
  return as_share(
      first_known({pipe_share(launch, unit, active), per_cycle / figure(Fp::peak_fma_per_cycle), from_flops}));
}

/// This share is the load/store pipe's only if nothing else explains it: a slow FP64 unit shows in it too.
Quantity memory_pipes_as_bottleneck(const Launch& launch) {
  const Quantity share = launch[memory_pipes_share];
  return (share / launch[compute_share]).value_or(0) > 0.99 ? as_derived(share) : Quantity();
}

void fill_utilisation(const Launch& launch, Quantity active, Utilisation& use) {
  const auto share = [&](Pipe unit) { return pipe_share(launch, unit, active); };
  use.compute = as_share(launch[compute_share]);
  use.memory = as_share(launch[memory_share]);
  use.issue = as_share(larger(share(Pipe::issue), as_derived(launch[ipc_elapsed].scaled(1 / schedulers_per_sm))));
  use.fp16 = fp_share(launch, Width::fp16, Pipe::fp16, active);
  use.fp32 = fp_share(launch, Width::fp32, Pipe::fma, active);
  use.fp64 = fp_share(launch, Width::fp64, Pipe::fp64, active);
  use.integer = share(Pipe::alu);
  use.special = share(Pipe::xu);
  use.matrix = share(Pipe::tensor);
  use.load_store = first_known({share(Pipe::lsu), as_share(memory_pipes_as_bottleneck(launch))});
  use.texture = share(Pipe::tex);
  use.l1 = at_most(share(Pipe::l1), use.memory);
  use.l2 = share(Pipe::l2);
  use.dram = first_known(
      {share(Pipe::dram), as_share(launch[dram_rate] / (launch[dram_bytes_per_cycle] * launch[dram_clock]))});
  for (Quantity* unit : {&use.issue, &use.fp16, &use.fp32, &use.fp64, &use.integer, &use.special, &use.matrix}) {
    *unit = at_most(*unit, use.compute);
  }
}

void fill_stalls(const Launch& launch, Observation& observed) {
  static_assert(stall_fields.size() == count_of<Stall>);
  for (std::size_t i = 0; i < stall_fields.size(); ++i) {
    const auto reason = static_cast<Stall>(i);
    observed.stalls.*stall_fields[i].member = as_share(
        first_known({launch[stall_share(reason)], launch[stall_cycles(reason)] / observed.warp_cycles_per_instruction,
                     launch[stall_samples(reason)] / launch[warp_samples]}));
  }
}

}  // namespace

void fill_observation(const Launch& launch, Observation& observed) {
  observed.occupancy = as_share(if_positive(first_known({launch[occupancy_percent], launch[occupancy_fraction]})));
  observed.active_share = active_share(launch);
  observed.ipc = first_known({launch[ipc_active], launch[ipc_elapsed] / observed.active_share});
  observed.warp_cycles_per_instruction =
      if_positive(first_known({launch[cycles_per_issue], launch[cycles_per_instruction]}));
  observed.eligible_warps =
      first_known({launch[eligible_per_sm], launch[eligible_per_scheduler].scaled(schedulers_per_sm)});
  // Maxwell and Pascal look each word up twice, so that a pure stream reads as 50%.
  const bool counts_own_hits = launch.capability >= 50 && launch.capability < 70;
  if (!counts_own_hits) observed.l1_hit_rate = as_share(first_known({launch[l1_hit_rate], launch[global_hit_rate]}));
  observed.l2_hit_rate = as_share(launch[l2_hit_rate]);
  fill_utilisation(launch, first_known({observed.active_share, Quantity::derived(1)}), observed.utilisation);
  fill_stalls(launch, observed);
}

}  // namespace portent::nv
