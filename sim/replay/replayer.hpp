#pragma once

#include <optional>

#include "sim/replay/estimate.hpp"

namespace portent {

/// `replay` for one kernel, with all that does not depend on the target worked out once. What it is given must outlive
/// it. Safe to use from several threads.
class Replayer {
 public:
  /// `reference` and `changed` may be null, as in Question.
  Replayer(const Kernel& kernel, const Device* reference, const Constants& constants, const Kernel* changed);

  Estimate on(const Device& target, Explanation* explanation) const;

 private:
  const Kernel* kernel_;
  const Device* reference_;
  const Constants* constants_;
  const Kernel* changed_;
  std::optional<Anchor> anchor_;  ///< Absent where the trace lacks what `replay` needs.
  std::optional<ReplayRun> reference_run_;
};

}  // namespace portent
