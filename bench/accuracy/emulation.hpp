#pragma once

#include <string>
#include <vector>

#include "validate/suite.hpp"

namespace portent::validation {

/// The Markdown table that sets emulated programs against the suite `hecbench`. `folder` has a trace PROGRAM.json for
/// each. Times come from a fit to all other programs.
std::string emulation_table(const std::vector<Suite>& suites, const std::string& folder);

}  // namespace portent::validation
