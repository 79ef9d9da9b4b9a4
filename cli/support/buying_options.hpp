#pragma once

#include <vector>

#include "api/requests.hpp"
#include "cli/command.hpp"

namespace portent {

/// --prices, a flag for each assumption and constraint, and --vendor.
std::vector<Option> buying_options(studies::Buying& arguments);

}  // namespace portent
