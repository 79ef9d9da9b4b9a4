#pragma once

#include <string>
#include <vector>

#include "sim/prepared_run.hpp"

namespace portent {

/// What a prediction from this trace leaves out, and the one command that would narrow its intervals most.
std::vector<std::string> profile_gaps(const PreparedRun& run);

}  // namespace portent
