#include "sim/replay/kernel/load.hpp"

#include <algorithm>
#include <cmath>

#include "sim/ceilings.hpp"

namespace portent {
namespace {

constexpr double word_bytes = 4;
constexpr double sector_bytes = 32;
constexpr double bank_row_bytes = 128;

double instructions_of(const Quantity& instructions, const Quantity& flops, const Quantity& fmas, double per_flop) {
  if (instructions) return *instructions;
  return fmas && flops ? std::max(*flops - *fmas, *fmas) : flops.value_or(0) * per_flop;
}

double lane_utilisation_of(const Work& work) {
  double share = work.lane_utilisation.value_or(1);
  if (!work.lane_utilisation && work.thread_instructions && work.issued_lanes.value_or(0) > 0) {
    share = *work.thread_instructions / *work.issued_lanes;
  }
  return std::clamp(share, 1.0 / 64, 1.0);
}

void count_instructions(const Work& work, const Constants& constants, Load& load) {
  const double lanes = 1 / load.lane_utilisation;
  load.fp16 =
      lanes * work.fp16_flops.value_or(2 * work.fp16_instructions.value_or(0)) * constants.instructions_per_flop;
  load.fp32 =
      lanes * instructions_of(work.fp32_instructions, work.fp32_flops, work.fp32_fmas, constants.instructions_per_flop);
  load.fp64 = lanes * instructions_of(work.fp64_instructions, work.fp64_flops, work.fp64_fmas,
                                      constants.fp64_instructions_per_flop);
  load.integer = lanes * work.integer_ops.value_or(0);
  load.special = lanes * work.special_ops.value_or(0);
  load.conversion = lanes * work.conversion_ops.value_or(0);
  for (const Precision p : all_precisions) load.matrix[p] = work.matrix_ops[p].value_or(0);
  const double counted = load.fp16 / 2 + load.fp32 + load.fp64 + load.integer + load.special + load.conversion;
  load.issue = work.issued_lanes.value_or(work.thread_instructions ? lanes * *work.thread_instructions
                                                                   : counted * constants.instructions_per_counted);
  load.counts_instructions = work.issued_lanes || work.thread_instructions;
  // Lanes are not idle alike in every class, so the classes can overshoot the total.
  if (counted > load.issue && load.issue > 0) {
    for (double* part : {&load.fp16, &load.fp32, &load.fp64, &load.integer, &load.special, &load.conversion}) {
      *part *= load.issue / counted;
    }
  }
}

double typical_global_lanes(double bytes, const Load& load, const Constants& constants) {
  return std::min(bytes / constants.typical_bytes_per_lane, load.issue * constants.most_access_share);
}

void count_bytes(const Kernel& kernel, double ecc_traffic, const Constants& constants, Load& load) {
  const Work& work = kernel.work;
  const double passes = work.shared_transactions.value_or(work.shared_requests.value_or(0));
  load.shared_bytes = passes * bank_row_bytes;
  load.shared_lanes = work.shared_requests ? *work.shared_requests * load.lane_width
                                           : std::max(passes - work.shared_conflicts.value_or(0), 0.0) * 32;
  // An atomic takes a pass to read and one to write.
  load.shared_atomic_share =
      std::min(2 * work.shared_atomic_requests.value_or(0) * load.lane_width / std::max(load.shared_lanes, 1.0), 1.0);
  const double dram = work.dram_bytes.value_or(work.dram_read_bytes.value_or(0) + work.dram_write_bytes.value_or(0));
  load.dram_bytes = dram / (1 + ecc_traffic);
  load.dram_write_bytes =
      std::min(work.dram_write_bytes.value_or(dram * constants.typical_write_share), dram) / (1 + ecc_traffic);
  const double l2_misses = 1 - std::min(kernel.observed.l2_hit_rate.value_or(0), constants.most_l2_hit_rate);
  load.l2_bytes = work.l2_bytes.value_or(load.dram_bytes / l2_misses);
  const double l1_misses = 1 - std::min(kernel.observed.l1_hit_rate.value_or(0), constants.most_l1_hit_rate);
  const double sectors = work.global_load_sectors.value_or(0) + work.global_store_sectors.value_or(0);
  load.l1_bytes = work.l1_bytes.value_or(
      sectors > 0 ? sectors * sector_bytes : load.l2_bytes * (1 + constants.l1_saving_hit_share * (1 / l1_misses - 1)));
  load.counts_l1 = work.l1_bytes || sectors > 0;
  const double requests = work.global_load_requests.value_or(0) + work.global_store_requests.value_or(0);
  const double useful_bytes = load.l1_bytes * std::max(work.load_efficiency.value_or(1), word_bytes / sector_bytes);
  load.global_lanes = requests > 0 ? requests * load.lane_width : typical_global_lanes(useful_bytes, load, constants);
  const double wasted =
      1 -
      std::min(work.load_efficiency.value_or(0) > 0 ? *work.load_efficiency : work.store_efficiency.value_or(1), 1.0);
  load.scattered_sectors = wasted * load.l1_bytes / sector_bytes;
  load.atomics = work.atomic_ops.value_or(0);
  load.atomic_chain = work.atomic_chain.optional();
}

bool has_matrix_ops(const Load& load) {
  return std::ranges::any_of(load.matrix.values, [](double ops) { return ops > 0; });
}

/// Turns shares of the reference's peaks back into work, for the units that have no count.
void add_utilised_work(const Kernel& kernel, const Device& reference, const Constants& constants, double sm_cycles,
                       Load& load) {
  const Work& work = kernel.work;
  const Utilisation& busy = kernel.observed.utilisation;
  const Rates& rates = reference.rates;
  const auto fill = [&](double& amount, bool counted, const Quantity& share, double rate) {
    if (!counted && share) amount = *share * sm_cycles * rate;
  };
  fill(load.issue, work.issued_lanes || work.thread_instructions, busy.issue, rates.issue);
  fill(load.fp16, work.fp16_flops || work.fp16_instructions, busy.fp16, rates.fp16);
  fill(load.fp32, work.fp32_flops || work.fp32_instructions, busy.fp32, rates.fp32);
  fill(load.fp64, static_cast<bool>(work.fp64_instructions), busy.fp64, rates.fp64);
  fill(load.integer, static_cast<bool>(work.integer_ops), busy.integer, rates.int_add);
  fill(load.special, static_cast<bool>(work.special_ops), busy.special, rates.special);
  fill(load.shared_bytes, work.shared_transactions || work.shared_requests || work.l1_bytes, busy.l1,
       rates.shared_bytes);
  const Precision named = kernel.operation ? kernel.operation->precision.value_or(Precision::fp16) : Precision::fp16;
  if (const Pipe pipe = pipe_for(reference, named);
      pipe.is_matrix && busy.matrix.value_or(0) > constants.least_matrix_utilisation) {
    fill(load.matrix[pipe.precision], has_matrix_ops(load), busy.matrix, pipe.ops_per_clock);
  }
}

/// The share of its capacity that a slow FP64 unit was busy. It sits behind the texture queue and answers through the
/// short scoreboard, so the warps that wait there measure its work better than FLOPs do.
double fp64_busy_by_stalls(const Observation& seen, double counted_share, const Constants& constants) {
  const double warps = seen.warp_cycles_per_instruction.value_or(0) * seen.ipc.value_or(0);
  // A server with n customers is busy n / (n + 1) of the time.
  const auto busy_if_waiting = [&](double share) { return share * warps / (share * warps + 1); };
  const double queued = *seen.stalls.texture_queue;
  const double answering = seen.stalls.short_wait.value_or(0);
  // Shared memory and special functions use the short scoreboard too, so alone it only confirms what FLOPs suggest.
  return std::max(std::min(busy_if_waiting(queued + answering), constants.most_fp64_by_scoreboard * counted_share),
                  busy_if_waiting(queued + answering * std::min(queued / constants.full_fp64_queue_share, 1.0)));
}

/// The FP64 pipe also runs conversions and comparisons, which few profiles count. Where it is slow, they show.
void add_uncounted_fp64(const Kernel& kernel, const Device& reference, const Constants& constants, double sm_cycles,
                        Load& load) {
  const Observation& seen = kernel.observed;
  if (reference.rates.fp64 * constants.slow_fp64_ratio > reference.rates.fp32) return;
  const double capacity = constants.pipe_efficiency * sm_cycles * seen.active_share.value_or(1) * reference.rates.fp64;
  if (seen.utilisation.fp64) load.fp64_conversions = 0;
  if (seen.utilisation.fp64 || kernel.work.conversion_ops || capacity <= 0) return;
  load.fp64 = std::min(load.fp64, capacity);
  const double counted = load.fp64 / capacity;
  // Without stall counters, the busier the pipe is by its counts, the likelier it explains the rest of the time too.
  const double busy = seen.stalls.texture_queue
                          ? fp64_busy_by_stalls(seen, counted, constants)
                          : std::min(std::pow(counted, 1 - std::min(counted / constants.telling_fp64_share, 1.0)),
                                     constants.most_fp64_by_counts * counted);
  const double uncounted = std::max(busy - counted, 0.0) * capacity;
  load.fp64_conversions = uncounted * constants.converting_share;
  load.fp64 += uncounted * (1 - constants.converting_share);
}

void add_typical_work(const Kernel& kernel, const Device& reference, const Constants& constants, const Settings& run,
                      double sm_cycles, Load& load) {
  const Work& work = kernel.work;
  const Utilisation& busy = kernel.observed.utilisation;
  const double blocks = kernel.shape.grid ? volume(*kernel.shape.grid) : run.sms;
  const double filled = std::min(1.0, blocks / run.sms);
  const double dram_capacity = *kernel.observed.duration_s * run.bandwidth_gbs * 1e9;
  const bool knows_bytes = work.dram_bytes || work.dram_read_bytes || work.dram_write_bytes;
  const double share = work.footprint_bytes ? constants.shaped_issue_share * filled : filled;
  if (load.issue == 0 && !work.issued_lanes && !busy.issue) {
    load.issue = busy.compute.value_or(constants.typical_issue_utilisation * share) * sm_cycles * reference.rates.issue;
  }
  if (!load.counts_instructions && !busy.issue && !busy.compute && (work.fp32_flops || work.fp64_flops))
    load.issue += constants.uncounted_issue_utilisation * share * sm_cycles * reference.rates.issue;
  if (!knows_bytes && !work.footprint_bytes) {
    load.dram_bytes =
        busy.dram.value_or(busy.memory.value_or(constants.typical_dram_utilisation * share)) * dram_capacity;
    if (work.l2_bytes) load.dram_bytes = std::min(load.dram_bytes, *work.l2_bytes);
    load.dram_write_bytes = load.dram_bytes * constants.typical_write_share;
  }
  if (!work.l2_bytes) {
    const double l2_capacity =
        *kernel.observed.duration_s * reference.ceilings.l2_bytes * run.core_mhz / reference.stock.core_mhz;
    load.l2_bytes = std::max({load.l2_bytes, load.dram_bytes, busy.l2.value_or(0) * l2_capacity});
  }
  load.l1_bytes = std::max(load.l1_bytes, load.l2_bytes);
  if (load.global_lanes == 0) load.global_lanes = typical_global_lanes(load.l1_bytes, load, constants);
}

Detail detail_of(const Kernel& kernel) {
  const Work& work = kernel.work;
  const bool instructions = work.issued_lanes || work.thread_instructions || work.fp32_flops || work.fp64_flops;
  const bool bytes = work.dram_bytes || work.dram_read_bytes || !work.l2_reuse.empty();
  if (instructions && bytes) return Detail::counts;
  const Utilisation& busy = kernel.observed.utilisation;
  return instructions || bytes || busy.compute || busy.dram || busy.issue || busy.matrix ? Detail::utilisation
                                                                                         : Detail::duration;
}

}  // namespace

Load load_of(const Kernel& kernel, const Device* reference, const Constants& constants) {
  Load load;
  load.detail = detail_of(kernel);
  load.lane_width =
      std::max(kernel.work.lane_width.value_or(reference != nullptr ? reference->limits.warp_size : 32), 1.0);
  load.lane_utilisation = lane_utilisation_of(kernel.work);
  count_instructions(kernel.work, constants, load);
  load.fp64_conversions =
      std::min(kernel.work.conversion_ops ? load.conversion : constants.fp64_conversions * 2 * load.fp32,
               load.fp64 * (kernel.work.conversion_ops ? 1 : constants.fp64_conversions));
  const bool is_emulated =
      !kernel.work.l2_reuse.empty() && kernel.work.dram_bytes.is_derived() && !kernel.observed.duration_s;
  count_bytes(kernel, reference != nullptr && !is_emulated ? reference->ecc_traffic : 0, constants, load);
  if (reference != nullptr && kernel.observed.duration_s) {
    const Settings run = settings_of_run(kernel, *reference);
    const double sm_cycles = *kernel.observed.duration_s * run.core_mhz * 1e6 * run.sms;
    add_utilised_work(kernel, *reference, constants, sm_cycles, load);
    add_uncounted_fp64(kernel, *reference, constants, sm_cycles, load);
    add_typical_work(kernel, *reference, constants, run, sm_cycles, load);
  }
  load.branches = std::min(kernel.work.control_ops.value_or(constants.typical_branch_share * load.issue),
                           constants.most_access_share * load.issue);
  return load;
}

}  // namespace portent
