#pragma once

#include "sim/replay/anchor.hpp"

namespace portent {

/// Explains the kernel's measured time on the anchor's reference, and sets the anchor's factors to match it.
void diagnose(const Kernel& kernel, const Constants& constants, Anchor& anchor);

/// The waiting of a kernel that nobody has timed.
ByWait<double> typical_wait_factors(const Constants& constants);

/// Multiplies each of the plan's demands by its factor.
void scale_demands(const ByResource<double>& factor, Plan& plan);

}  // namespace portent
