#include "sim/replay/spread.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace portent {
namespace {

double log_ratio(double a, double b) { return a > 0 && b > 0 ? std::log(a / b) : 0; }

/// How differently the resources that could explain the time change from reference to target: the root mean square of
/// their log ratios about the predicted one. A resource counts by how busy it is on either GPU.
double disagreement(const Estimate& reference, const Estimate& target) {
  const double change = log_ratio(target.time_s, reference.time_s);
  double sum = 0;
  double weights = 1e-12;
  for (const Resource r : all_resources) {
    if (reference.demand_s[r] <= 0 || target.demand_s[r] <= 0) continue;
    const double weight = std::max(reference.demand_s[r] / reference.time_s, target.demand_s[r] / target.time_s);
    sum += weight * squared(log_ratio(target.demand_s[r], reference.demand_s[r]) - change);
    weights += weight;
  }
  return std::sqrt(sum / weights);
}

/// How far two GPUs differ in the proportions of compute, bandwidth, cache and clock; 0 for the same one.
double balance_distance(const ReplayRun& a, const ReplayRun& b, const Constants& constants) {
  const auto compute = [](const ReplayRun& run) {
    return run.settings.sms * run.settings.core_mhz * run.device.rates.issue;
  };
  const double bandwidth = log_ratio(a.settings.bandwidth_gbs, b.settings.bandwidth_gbs);
  const double clock = log_ratio(a.settings.core_mhz, b.settings.core_mhz);
  const double throughput = log_ratio(compute(a), compute(b));
  return std::sqrt(squared(throughput - bandwidth) + squared(throughput - clock) +
                   squared(log_ratio(a.settings.l2_mib + a.settings.l3_mib, b.settings.l2_mib + b.settings.l3_mib) *
                           constants.cache_size_distance));
}

double descriptor_variance(const ReplayRun& run, const Constants& constants) {
  const Device& chip = chip_of(run.device);
  static const std::string dram_ceiling = "ceilings.dram_bytes";
  const auto found = chip.provenance.find(dram_ceiling);
  const bool is_measured = found != chip.provenance.end() && found->second.origin == Origin::measured;
  const double dram_share = run.estimate.share_s[Resource::dram] / run.estimate.time_s;
  return squared(is_measured ? 0 : constants.spread_estimated_dram * dram_share) +
         squared(run.device.is_approximation ? constants.spread_approximated_gpu : 0);
}

double limit_variance(const ReplayRun& reference, const ReplayRun& target, const Constants& constants) {
  const double before_w = reference.settings.power_limit_w;
  const double after_w = target.settings.power_limit_w;
  const double nearness = std::min(*reference.estimate.power_w / std::min(before_w, after_w), 1.0);
  return target.settings.clock_is_fixed
             ? 0
             : squared(constants.spread_per_power_limit * nearness * log_ratio(after_w, before_w));
}

/// The resource's share of the time on the GPU where that is larger.
double share_of(Resource resource, const ReplayRun& a, const ReplayRun& b) {
  return std::max(a.estimate.share_s[resource] / a.estimate.time_s, b.estimate.share_s[resource] / b.estimate.time_s);
}

double on_chip_share(const ReplayRun& run) {
  return 1 - (run.estimate.share_s[Resource::dram] + run.estimate.share_s[Resource::l3]) / run.estimate.time_s;
}

double other_gpu_variance(const ReplayRun& reference, const ReplayRun& target, const KernelDoubts& doubts,
                          const Constants& constants) {
  const double traffic = std::min(std::abs(std::log((target.dram_bytes + 1) / (reference.dram_bytes + 1))), 1.0);
  const double unknown_clocks = (reference.settings.clock_is_fixed ? 0 : 1) + (target.settings.clock_is_fixed ? 0 : 1);
  return squared(constants.spread_other_gpu) +
         squared(constants.spread_of_clock) * unknown_clocks * on_chip_share(target) +
         squared(constants.spread_per_traffic * traffic) * share_of(Resource::dram, reference, target) +
         squared(doubts.is_emulated ? constants.spread_emulated : 0);
}

double other_design_variance(const ReplayRun& reference, const ReplayRun& target, const KernelDoubts& doubts,
                             const Constants& constants) {
  const auto share = [&](auto... resources) { return (share_of(resources, reference, target) + ...); };
  const double on_chip = (on_chip_share(reference) + on_chip_share(target)) / 2;
  const double design = design_distance(reference.device, target.device, constants);
  const double variance =
      on_chip * (squared(constants.spread_new_architecture) + squared(constants.spread_per_generation * design)) +
      squared(constants.spread_of_l1) * share(Resource::l1, Resource::shared) +
      squared(constants.spread_of_l2) * share(Resource::l2, Resource::l3, Resource::atomics) +
      squared(constants.spread_of_latency) * share(Resource::latency) +
      squared(constants.spread_scattered) * doubts.scattered_share * share(Resource::dram, Resource::l2) +
      squared(constants.spread_per_kernel_surprise * std::log(doubts.surprise)) +
      squared(doubts.counts_instructions ? 0 : constants.spread_uncounted) +
      squared(doubts.is_checked ? 0 : constants.spread_unchecked);
  if (reference.device.vendor == target.device.vendor) return variance;
  return variance + on_chip * squared(constants.spread_new_vendor) +
         squared(constants.spread_foreign_atomics) * (doubts.contended_share + share(Resource::atomics)) +
         squared(doubts.counts_instructions ? 0 : constants.spread_foreign_uncounted);
}

}  // namespace

double design_distance(const Device& a, const Device& b, const Constants& constants) {
  const auto apart = [](double x, double y) { return std::abs(log_ratio(x, y)); };
  if (a.architecture == b.architecture) return 0;
  return apart(a.latencies.arithmetic, b.latencies.arithmetic) + apart(a.latencies.l1, b.latencies.l1) +
         apart(a.rates.issue, b.rates.issue) + apart(a.limits.l1_bytes, b.limits.l1_bytes) * constants.l1_size_distance;
}

double change_variance(const ReplayRun* reference, const ReplayRun& target, const Constants& constants) {
  if (reference == nullptr) return descriptor_variance(target, constants);
  const double change =
      squared(constants.spread_per_change * log_ratio(target.estimate.time_s, reference->estimate.time_s));
  if (!is_other_gpu(*reference, target)) return change + limit_variance(*reference, target, constants);
  return change + descriptor_variance(*reference, constants) + descriptor_variance(target, constants);
}

double instruction_variance(const ReplayRun& reference, const ReplayRun& target, const KernelDoubts& doubts,
                            const Constants& constants) {
  const double distance = balance_distance(reference, target, constants);
  double variance = squared(constants.spread_per_disagreement * disagreement(reference.estimate, target.estimate)) +
                    squared(constants.spread_without_stalls * doubts.guessed_share * distance / (1 + distance));
  if (!is_other_gpu(reference, target)) return variance;
  variance += other_gpu_variance(reference, target, doubts, constants);
  if (reference.device.architecture == target.device.architecture) return variance;
  return variance + other_design_variance(reference, target, doubts, constants);
}

}  // namespace portent
