#include "sim/baseline.hpp"
#include "sim/ceilings.hpp"
#include "sim/floor.hpp"
#include "sim/launch.hpp"
#include "sim/replay/estimate.hpp"

namespace portent {
namespace {

Estimate estimate_by_replay(const Question& question, Explanation* explanation) {
  const Kernel& kernel = question.kernel;
  Estimate failed;
  failed.failure = launch_failure(kernel_on_target(question), question.target);
  failed.cannot_launch = !failed.failure.empty();
  if (!failed.cannot_launch) failed.failure = lack_of(kernel, question.reference);
  if (!failed.failure.empty()) return failed;

  const Constants& constants = question.constants;
  const Anchor anchor = anchor_of(kernel, question.reference, constants, question.changed);
  ReplayRun target = run_on(anchor, question.target, question.target.settings, constants);
  std::optional<ReplayRun> reference;
  if (anchor.is_measured) {
    const Device& profiled = *question.reference;
    reference.emplace(run_on(question.changed != nullptr ? anchor_of(kernel, &profiled, constants) : anchor, profiled,
                             settings_of_run(kernel, profiled), constants));
  }
  add_spreads(anchor, reference ? &*reference : nullptr, target, constants);
  if (explanation != nullptr) explain_replay(kernel, anchor, reference ? &*reference : nullptr, target, *explanation);
  hold_to_floor(question, target.estimate);
  return target.estimate;
}

}  // namespace

Model replay_model() {
  return {"replay", "Explains the measured time on the reference, then carries each part over", estimate_by_replay};
}

}  // namespace portent
