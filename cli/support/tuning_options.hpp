#pragma once

#include <vector>

#include "cli/support/common_options.hpp"

namespace portent {

/// The options of `advise` and `port` that follow a command's own.
void add_tuning_options(CommonArguments& arguments, bool& keep_results, std::vector<Option>& options);

}  // namespace portent
