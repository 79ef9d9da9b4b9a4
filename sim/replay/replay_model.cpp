#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "sim/ceilings.hpp"
#include "sim/launch.hpp"
#include "sim/replay/floor.hpp"
#include "sim/replay/joint_replayer.hpp"
#include "sim/replay/spread.hpp"

namespace portent {

ReplayRun run_of_plan(Plan plan, const Device& device, const Settings& settings) {
  ReplayRun run{device, settings, std::move(plan)};
  Estimate& estimate = run.estimate;
  const auto fill = [&](const auto& kind) {
    const auto outcome = replay(kind, knobs_of(settings));
    estimate.time_s = outcome.time_s;
    estimate.power_w = outcome.energy_j / outcome.time_s;
    estimate.core_mhz = settings.core_mhz * outcome.clock_share;
    run.dram_bytes = outcome.dram_bytes;
    split_time(kind, outcome, estimate);
  };
  std::visit(fill, run.plan);
  estimate.bound = largest_of(estimate.share_s);
  return run;
}

Replayer::Replayer(const Subject& subject) : subject_(subject) {
  const auto& [kernel, reference, constants, changed, also] = subject;
  if (!lack_of(kernel, reference).empty()) return;
  anchor_ = anchor_of(subject);
  if (!anchor_->is_measured()) return;
  const std::shared_ptr<const Anchor> as_run = changed != nullptr ? anchor_of({kernel, reference, constants}) : anchor_;
  reference_run_.emplace(run_of_plan(as_run->plan_on(*reference), *reference, settings_of_run(kernel, *reference)));
}

Estimate Replayer::operator()(const Device& target, Explanation* explanation) const {
  std::string obstacle = launch_failure(subject_.changed != nullptr ? *subject_.changed : subject_.kernel, target);
  if (!obstacle.empty()) return {.failure = std::move(obstacle), .cannot_launch = true};
  if (!anchor_) return {.failure = lack_of(subject_.kernel, subject_.reference)};
  ReplayRun run = run_on(target, target.settings);
  if (explanation != nullptr) explain(run, *explanation);
  // A call's plan has its own floor.
  if (subject_.changed != nullptr && std::holds_alternative<KernelPlan>(run.plan)) hold_to_floor(target, run.estimate);
  return run.estimate;
}

ReplayRun Replayer::run_on(const Device& target, const Settings& settings) const {
  ReplayRun run = run_of_plan(anchor_->plan_on(target), target, settings);
  add_spreads(run);
  return run;
}

void Replayer::add_spreads(ReplayRun& target) const {
  const Constants& constants = subject_.constants;
  double variance = squared(constants.spread_of_repeats) + anchor_->variance(reference_run(), target);
  if (subject_.kernel.work.depends_on_made_up_data) variance += squared(constants.spread_made_up_data);
  // A measured time is true of all blocks, whichever were sampled.
  if (!anchor_->is_measured())
    variance +=
        squared(constants.spread_per_sampling_error * std::log1p(subject_.kernel.work.sampling_error.value_or(0)));
  const double power_spread = !anchor_->knows_power()                 ? constants.spread_unanchored_power
                              : is_other_gpu(*reference_run_, target) ? constants.spread_carried_power
                                                                      : constants.spread_anchored_power;
  const bool is_as_run = reference_run_ && subject_.changed == nullptr && !is_other_gpu(*reference_run_, target) &&
                         std::abs(target.estimate.time_s / measured_s() - 1) < constants.spread_of_repeats;
  target.estimate.checked_error = is_as_run ? 0 : anchor_->checked_error(target);
  target.estimate.spread = std::exp(std::sqrt(variance));
  target.estimate.energy_spread = std::exp(std::sqrt(variance + squared(power_spread)));
}

void Replayer::explain(const ReplayRun& target, Explanation& explanation) const {
  if (reference_run_) explanation.reference = reference_run_->estimate;
  if (std::holds_alternative<CommunicationPlan>(target.plan))
    return anchor_->explain(reference_run(), target, explanation);
  explanation.terms.push_back(
      term_of("DRAM traffic", Dimension::bytes, reference_run(), target, &ReplayRun::dram_bytes));
  anchor_->explain(reference_run(), target, explanation);
  std::vector<std::string>& assumed = explanation.assumptions;
  const Observation& observed = subject_.kernel.observed;
  if (reference_run_ && !observed.core_mhz)
    assumed.emplace_back("the reference is taken to have run at its typical clock");
  if (observed.cold_caches) assumed.emplace_back("caches start empty, as they did under the profiler");
  if (const double lost = 1 - target.estimate.core_mhz / target.settings.core_mhz; lost > 0.005) {
    assumed.push_back(
        fmt::format("the limit of {:.0f} W lowers the clock by {:.0f}%", target.settings.power_limit_w, 100 * lost));
  }
  if (const std::optional<double> error = target.estimate.checked_error; !error) {
    assumed.push_back(
        fmt::format("such work has not been checked against measurements on {}", target.device.architecture));
  } else if (*error > 0) {
    assumed.push_back(fmt::format("such work has been checked on {}, with a mean error of {:.0f}%",
                                  target.device.architecture, 100 * *error));
  }
  if (!anchor_->knows_power()) assumed.emplace_back("no measured power: energy comes from the counts alone");
}

/// A changed kernel may not beat its floor by more than the unchanged one does. The factors learnt from a kernel that
/// had several units near their peak would otherwise carry it past the last of them.
void Replayer::hold_to_floor(const Device& target, Estimate& estimate) const {
  const auto& [kernel, reference, constants, changed, also] = subject_;
  const double launch_s = estimate.share_s[Resource::launch];
  const Floor floor = floor_of(*changed, reference, target, constants);
  double least_s = floor.time_s + launch_s;
  if (estimate.time_s >= least_s) return;
  if (const Estimate unchanged = Replayer({kernel, reference, constants})(target); unchanged.failure.empty()) {
    least_s *= std::min(1.0, unchanged.time_s / (floor_of(kernel, reference, target, constants).time_s + launch_s));
  }
  if (estimate.time_s >= least_s) return;
  estimate.share_s[floor.resource] += least_s - estimate.time_s;
  estimate.time_s = least_s;
}

Model replay_model() {
  return {"replay", "Explains the measured time on the reference, then carries each part over",
          [](const Question& q, Explanation* explanation) {
            return JointReplayer({q.kernel, q.reference, q.constants, q.changed, q.also})(q.target, explanation);
          },
          [](const Subject& subject) { return Estimator(JointReplayer(subject)); }, true};
}

}  // namespace portent
