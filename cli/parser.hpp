#pragma once

#include <string>
#include <vector>

#include "cli/command.hpp"

namespace portent {

/// Stores the words that follow a command's name in the targets of its options. Throws UsageError.
void parse_arguments(const Command& command, const std::vector<std::string>& words);

}  // namespace portent
