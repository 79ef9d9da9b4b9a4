// The 80% interval of `replay`. Its causes are taken as independent, so their logarithmic spreads add in squares.

#include <cmath>

#include "sim/replay/estimate.hpp"

namespace portent {
namespace {

// Spreads that no measured suite can fit, as natural logarithms.
constexpr double repeat_spread = 0.01;          ///< Between two runs on one GPU.
constexpr double unmeasured_spread = 0.65;      ///< Without a measured time.
constexpr double made_up_data_spread = 0.35;    ///< Where the emulator's buffers steered the kernel.
constexpr double estimated_dram_spread = 0.05;  ///< Of a DRAM ceiling taken from relatives.
constexpr double approximated_gpu_spread = 0.1;
constexpr double anchored_power_spread = 0.05;
constexpr double carried_power_spread = 0.2;
constexpr double unanchored_power_spread = 0.3;

double squared(double x) { return x * x; }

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
double balance_distance(const ReplayRun& a, const ReplayRun& b) {
  const auto compute = [](const ReplayRun& run) {
    return run.settings.sms * run.settings.core_mhz * run.device.rates.issue;
  };
  const double bandwidth = log_ratio(a.settings.bandwidth_gbs, b.settings.bandwidth_gbs);
  const double clock = log_ratio(a.settings.core_mhz, b.settings.core_mhz);
  const double throughput = log_ratio(compute(a), compute(b));
  return std::sqrt(
      squared(throughput - bandwidth) + squared(throughput - clock) +
      squared(log_ratio(a.settings.l2_mib + a.settings.l3_mib, b.settings.l2_mib + b.settings.l3_mib) / 4));
}

double descriptor_variance(const ReplayRun& run) {
  const auto found = run.device.provenance.find("ceilings.dram_bytes");
  const bool is_measured = found != run.device.provenance.end() && found->second.origin == Origin::measured;
  const double dram_share = run.estimate.share_s[Resource::dram] / run.estimate.time_s;
  return squared(is_measured ? 0 : estimated_dram_spread * dram_share) +
         squared(run.device.is_approximation ? approximated_gpu_spread : 0);
}

double change_variance(const Anchor& anchor, const ReplayRun& reference, const ReplayRun& target,
                       const Constants& constants) {
  const Estimate& before = reference.estimate;
  const Estimate& after = target.estimate;
  const bool is_new_gpu = reference.device.id != target.device.id;
  const bool is_new_architecture = reference.device.architecture != target.device.architecture;
  const double design = design_distance(reference.device, target.device);
  double variance = squared(constants.spread_per_change * log_ratio(after.time_s, before.time_s));
  if (is_new_gpu) variance += descriptor_variance(reference) + descriptor_variance(target);
  if (anchor.operation) return variance + squared(is_new_gpu ? constants.spread_of_library : 0);

  const double on_chip =
      1 - (before.share_s[Resource::dram] / before.time_s + after.share_s[Resource::dram] / after.time_s) / 2;
  const double unexplained = before.share_s[Resource::latency] / before.time_s;
  // The share of the time whose cause is a guess.
  const double running = 1 - before.share_s[Resource::launch] / before.time_s;
  const double doubt = anchor.job.load.detail == Detail::duration      ? 0.7 * running
                       : anchor.job.load.detail == Detail::utilisation ? std::max(unexplained, 0.3 * running)
                       : anchor.knows_stalls                           ? 0
                                                                       : unexplained;
  const double distance = balance_distance(reference, target);
  variance += squared(constants.spread_per_disagreement * disagreement(before, after));
  variance += squared(constants.spread_without_stalls * doubt * distance / (1 + distance));
  if (is_new_architecture)
    variance +=
        on_chip * (squared(constants.spread_new_architecture) + squared(constants.spread_per_generation * design));
  if (reference.device.vendor != target.device.vendor) variance += on_chip * squared(constants.spread_new_vendor);
  return variance;
}

}  // namespace

void add_spreads(const Anchor& anchor, const ReplayRun* reference, ReplayRun& target, const Constants& constants) {
  double variance = squared(repeat_spread);
  if (reference == nullptr) {
    variance +=
        squared(anchor.operation ? 2 * constants.spread_of_library : unmeasured_spread) + descriptor_variance(target);
  } else if (!anchor.is_communication) {
    variance += change_variance(anchor, *reference, target, constants);
  }
  if (anchor.job.depends_on_made_up_data) variance += squared(made_up_data_spread);
  const double power_spread = !anchor.power_surprise || reference == nullptr ? unanchored_power_spread
                              : reference->device.id == target.device.id     ? anchored_power_spread
                                                                             : carried_power_spread;
  target.estimate.spread = std::exp(std::sqrt(variance));
  target.estimate.energy_spread = std::exp(std::sqrt(variance + squared(power_spread)));
}

}  // namespace portent
