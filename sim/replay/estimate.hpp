#pragma once

#include "sim/model.hpp"
#include "sim/replay/anchor.hpp"
#include "sim/replay/core.hpp"

namespace portent {

/// A plan and its outcome on one GPU.
struct ReplayRun {
  const Device& device;
  Settings settings;
  Plan plan;
  Replayed<double> outcome;
  Estimate estimate;  ///< Without its spreads.
};

ReplayRun run_on(const Anchor& anchor, const Device& device, const Settings& settings, const Constants& constants);

/// Sets the spreads of the target's estimate. `reference` is null for a kernel with no measured time.
void add_spreads(const Anchor& anchor, const ReplayRun* reference, ReplayRun& target, const Constants& constants);

void explain_replay(const Kernel& kernel, const Anchor& anchor, const ReplayRun* reference, const ReplayRun& target,
                    Explanation& explanation);

}  // namespace portent
