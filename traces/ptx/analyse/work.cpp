#include "traces/ptx/analyse/work.hpp"

#include <algorithm>
#include <cmath>

#include "traces/ptx/analyse/dependence.hpp"
#include "traces/ptx/analyse/transactions.hpp"
#include "traces/ptx/instructions/matrix/matrix.hpp"

namespace portent::ptx {
namespace {

/// Machine instructions of the whole launch.
struct Totals {
  Mix threads;
  double warps = 0;
  double reaching_lanes = 0;  ///< Active, whatever their guard.
  double static_instructions = 0;
  double fp16_flops = 0;  ///< Apart, because a packed instruction does the work of two.
  ByPrecision<double> matrix_ops;
};

void add_instruction(const Instruction& instruction, const Mix& mix, const Runs& runs, Totals& totals) {
  // A branch does its work in the lanes that do not take it, too.
  const double lanes = mix[Unit::control] > 0 && instruction.flow != Flow::next ? runs.lanes : runs.guarded_lanes;
  for (std::size_t i = 0; i < mix.counts.size(); ++i) totals.threads.counts[i] += mix.counts[i] * lanes;
  totals.warps += mix.total() * runs.warps;
  totals.reaching_lanes += mix.total() * runs.lanes;
  totals.static_instructions += mix.total();
  totals.fp16_flops += (2 * mix[Unit::fp16_fma] + mix[Unit::fp16_arithmetic]) * instruction.type.packed * lanes;
  if (const std::optional<MatrixWork> matrix = matrix_work(instruction)) {
    totals.matrix_ops[matrix->precision] += matrix->operations * lanes / warp_lanes;
  }
}

/// PTX does not show where the spills are, so they are taken to run as often as the average instruction.
double add_spills(double static_bytes, Totals& totals) {
  constexpr double bytes_per_spill = 4;
  const double share = static_bytes / bytes_per_spill / std::max(totals.static_instructions, 1.0);
  const double lanes = share * totals.reaching_lanes;
  totals.threads[Unit::load_store] += lanes;
  totals.warps += share * totals.warps;
  totals.reaching_lanes += lanes;
  return lanes * bytes_per_spill;
}

Quantity tally(double count) { return Quantity::derived(std::round(count)); }

void describe_instructions(const Totals& totals, Work& work) {
  using enum Unit;
  const Mix& mix = totals.threads;
  work.lane_width = tally(warp_lanes);
  work.issued_lanes = tally(totals.warps * warp_lanes);
  work.thread_instructions = tally(mix.total());
  if (totals.warps > 0)
    work.lane_utilisation = Quantity::derived(std::min(totals.reaching_lanes / (totals.warps * warp_lanes), 1.0));
  work.fp16_flops = tally(totals.fp16_flops);
  work.fp32_flops = tally(2 * mix[fp32_fma] + mix[fp32_arithmetic]);
  work.fp64_flops = tally(2 * mix[fp64_fma] + mix[fp64_arithmetic]);
  work.fp16_instructions = tally(mix[fp16_fma] + mix[fp16_arithmetic] + mix[fp16_other]);
  work.fp32_instructions = tally(mix[fp32_fma] + mix[fp32_arithmetic] + mix[fp32_other]);
  work.fp64_instructions = tally(mix[fp64_fma] + mix[fp64_arithmetic] + mix[fp64_other]);
  work.fp16_fmas = tally(mix[fp16_fma]);
  work.fp32_fmas = tally(mix[fp32_fma]);
  work.fp64_fmas = tally(mix[fp64_fma]);
  work.integer_ops = tally(mix[integer]);
  work.special_ops = tally(mix[special]);
  work.conversion_ops = tally(mix[conversion]);
  work.control_ops = tally(mix[control]);
  work.load_store_ops = tally(mix[load_store]);
  work.shuffle_ops = tally(mix[shuffle]);
  work.barrier_ops = tally(mix[barrier]);
  for (const Precision precision : all_precisions) work.matrix_ops[precision] = tally(totals.matrix_ops[precision]);
}

Quantity efficiency_of(const Traffic& traffic) {
  if (traffic.sectors == 0) return {};
  return Quantity::derived(std::min(traffic.used_bytes / (traffic.sectors * sector_bytes), 1.0));
}

void describe_requests(const Counts& counts, double spilled_bytes, Work& work) {
  work.atomic_ops = tally(counts.atomic_lanes);
  work.global_load_requests = tally(counts.loads.requests);
  work.global_store_requests = tally(counts.stores.requests);
  work.global_load_sectors = tally(counts.loads.sectors);
  work.global_store_sectors = tally(counts.stores.sectors);
  work.load_efficiency = efficiency_of(counts.loads);
  work.store_efficiency = efficiency_of(counts.stores);
  work.local_bytes = tally((counts.local_load_sectors + counts.local_store_sectors) * sector_bytes + spilled_bytes);
  work.shared_requests = tally(counts.shared_requests);
  work.shared_atomic_requests = tally(counts.shared_atomic_requests);
  work.shared_transactions = tally(counts.shared_passes);
  work.shared_conflicts = tally(counts.shared_conflicts);
  work.l1_bytes = tally(counts.sectors() * sector_bytes + counts.unaddressed_bytes + *work.local_bytes);
}

}  // namespace

Work work_of(const Program& program, const std::vector<Mix>& mixes, const Counts& counts, double spill_bytes) {
  Totals totals{.matrix_ops = counts.described_matrix_ops};
  for (const Routine& routine : program.routines) {
    for (const Instruction& one : routine.code) {
      const Runs& runs = counts.runs[one.id];
      add_instruction(one, mixes[one.id], runs, totals);
      if (runs.rare_warps > 0)
        add_instruction(one, division_subroutine(one.type), {runs.rare_warps, runs.rare_lanes, runs.rare_lanes},
                        totals);
    }
  }
  Work work;
  describe_requests(counts, add_spills(spill_bytes, totals), work);
  describe_instructions(totals, work);
  const Parallelism parallelism = parallelism_of(program, mixes, counts);
  work.ilp = Quantity::derived(parallelism.instructions);
  work.loads_in_flight = Quantity::derived(parallelism.loads);
  work.depends_on_made_up_data = counts.is_steered_by_made_up_data();
  return work;
}

}  // namespace portent::ptx
