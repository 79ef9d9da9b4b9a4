#include "sim/kernel_tally.hpp"

#include <algorithm>

namespace portent {
namespace {

/// Waiting and launching are not work that a unit could do faster at its ceiling.
double busiest_unit_s(const Estimate& launch) {
  double busiest_s = 0;
  for (const Resource resource : all_resources) {
    if (resource == Resource::latency || resource == Resource::launch) continue;
    busiest_s = std::max(busiest_s, launch.demand_s[resource]);
  }
  return std::min(busiest_s, launch.time_s);
}

}  // namespace

void KernelTally::add(std::size_t index, const KernelPrediction& kernel, double launches) {
  if (kernel.is_unmeasured) return;
  const Estimate& launch = kernel.launch;
  add_weighted(time_s_, kernel.time_s);
  add_weighted(energy_j_, kernel.energy_j);
  most_power_w_ = std::max(most_power_w_, launch.power_w.value_or(0));
  if (!kernel.time_s) {
    if (!missing_) missing_ = {.first = index, .reason = launch.failure, .first_cannot_launch = launch.cannot_launch};
    ++missing_->count;
    missing_->any_cannot_launch |= launch.cannot_launch;
    return;
  }
  bound_s_[launch.bound] += kernel.time_s->value;
  at_ceiling_s_ += busiest_unit_s(launch) * launches;
  if (!launch.checked_error) return;
  checked_s_ += kernel.time_s->value;
  error_s_ += kernel.time_s->value * *launch.checked_error;
}

void KernelTally::write_totals(DevicePrediction& result) const {
  result.time_s = time_s_;
  result.energy_j = energy_j_;
  result.missing = missing_;
  if (!time_s_) return;
  result.bound = largest_of(bound_s_);
  if (at_ceiling_s_ > 0) result.efficiency = std::min(at_ceiling_s_ / time_s_->value, 1.0);
  if (!time_s_->low || time_s_->value <= 0) return;
  result.checked_share = std::min(checked_s_ / time_s_->value, 1.0);
  if (checked_s_ > 0) result.checked_error = error_s_ / checked_s_;
}

}  // namespace portent
