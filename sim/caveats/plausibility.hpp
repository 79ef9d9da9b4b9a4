#pragma once

#include <string>
#include <vector>

#include "sim/prepared_run.hpp"

namespace portent {

/// What physics forbids in the profile, with the figure, the peak and the likely cause; each kind once, for the first
/// kernel that shows it. Then whether its grids seem to follow the profiled GPU.
std::vector<std::string> doubts_about(const PreparedRun& run);

/// The kernels whose grids are small multiples of the reference's SMs, if they take much of the time; else none.
std::vector<std::size_t> grids_that_follow(const PreparedRun& run);

}  // namespace portent
