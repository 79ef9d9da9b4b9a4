#pragma once

#include <string>
#include <vector>

#include "report/html/pages.hpp"

namespace portent {

/// Called once, with the words after the program's name.
void remember_invocation(const std::vector<std::string>& words);
/// This run's command and version. The page's own path is left out, so that its bytes do not depend on it.
PageOrigin page_origin();

}  // namespace portent
