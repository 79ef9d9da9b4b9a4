#include "sim/replay/replayer.hpp"

#include "sim/baseline.hpp"
#include "sim/ceilings.hpp"
#include "sim/floor.hpp"
#include "sim/launch.hpp"

namespace portent {

Replayer::Replayer(const Kernel& kernel, const Device* reference, const Constants& constants, const Kernel* changed)
    : kernel_(&kernel), reference_(reference), constants_(&constants), changed_(changed) {
  if (!lack_of(kernel, reference).empty()) return;
  anchor_ = anchor_of(kernel, reference, constants, changed);
  if (!anchor_->is_measured) return;
  reference_run_.emplace(run_on(changed != nullptr ? anchor_of(kernel, reference, constants) : *anchor_, *reference,
                                settings_of_run(kernel, *reference), constants));
}

Estimate Replayer::on(const Device& target, Explanation* explanation) const {
  const Question question{*kernel_, reference_, target, *constants_, changed_};
  Estimate failed;
  failed.failure = launch_failure(kernel_on_target(question), target);
  failed.cannot_launch = !failed.failure.empty();
  if (failed.cannot_launch) return failed;
  if (!anchor_) return no_estimate(lack_of(*kernel_, reference_));

  const ReplayRun* reference_run = reference_run_ ? &*reference_run_ : nullptr;
  ReplayRun run = run_on(*anchor_, target, target.settings, *constants_);
  add_spreads(*anchor_, reference_run, run, *constants_);
  if (explanation != nullptr) explain_replay(*kernel_, *anchor_, reference_run, run, *explanation);
  hold_to_floor(question, run.estimate);
  return run.estimate;
}

}  // namespace portent
