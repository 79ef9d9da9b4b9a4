#pragma once

#include <string>
#include <vector>

namespace portent {

/// Throws UsageError if `output` is one of the inputs: a profile may have taken hours to collect.
void refuse_to_overwrite_inputs(const std::string& output, const std::vector<std::string>& inputs);

}  // namespace portent
