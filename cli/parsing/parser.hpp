#pragma once

#include <string>
#include <vector>

#include "api/version.hpp"
#include "report/html/page.hpp"

namespace portent {

inline constexpr std::string_view program_summary =
    "Profile a GPU program once; predict its time, energy and bottleneck on every other GPU.";

/// Runs the command that the words after the program's name ask for, and gives its exit status. Throws UsageError.
int run_command_line(const std::vector<std::string>& words);

/// This run's command and version. The page's own path is left out, so that its bytes do not depend on it.
PageOrigin page_origin();

}  // namespace portent
