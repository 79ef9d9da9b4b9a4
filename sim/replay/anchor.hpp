#pragma once

#include <optional>
#include <string>

#include "sim/replay/demands.hpp"

namespace portent {

/// A kernel, and what its measured time taught about it. Worked out once, and laid on any number of GPUs.
struct Anchor {
  Job job;                             ///< What runs on the target.
  std::optional<Operation> operation;  ///< Where the library's model applies in place of the job's instructions.
  const Device* reference = nullptr;
  bool is_measured = false;
  bool is_communication = false;
  bool knows_stalls = false;

  /// Factors on the first-principles plan, which make it give the measured time on the reference.
  ByResource<double> demand_factor;
  ByWait<double> wait_factor{};
  double launch_factor = 1;
  double scale = 1;
  double surprise = 1;  ///< Measured time over that from first principles, within bounds.
  double limit_scale = 1;
  double fixed_s = 0;
  std::optional<double> power_surprise;  ///< Measured over modelled power.

  double reference_blocks_per_sm = 1;
  double straggler_share = 0;
  double reference_rounds = 1;
};

/// `reference` may be null, and must outlive the anchor. `changed` is as in Question.
Anchor anchor_of(const Kernel& kernel, const Device* reference, const Constants& constants,
                 const Kernel* changed = nullptr);

/// The kernel on this GPU: replay(plan, knobs_of(target.settings)) is the prediction. It does not read those settings.
Plan plan_of(const Anchor& anchor, const Device& target, const Constants& constants);

/// How far two SMs differ in their proportions, as a sum of log ratios; 0 within an architecture.
double design_distance(const Device& a, const Device& b);

/// Why `replay` has no time for the kernel on any GPU; empty if it has one. See also launch_failure().
std::string lack_of(const Kernel& kernel, const Device* reference);

}  // namespace portent
