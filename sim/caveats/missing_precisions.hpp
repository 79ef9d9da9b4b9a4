#pragma once

#include <string>
#include <vector>

#include "sim/prepared_run.hpp"

namespace portent {

/// A warning for each precision that the calls need and the target's matrix units lack, with what takes its place.
/// `launched` are the trace's kernels, or changed ones.
std::vector<std::string> missing_precisions(const PreparedRun& run, const std::vector<Kernel>& launched,
                                            const Device& target);

}  // namespace portent
