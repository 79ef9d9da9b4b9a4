#pragma once

#include <string>
#include <string_view>

namespace portent {

/// Mends what the PyTorch profiler prints although JSON forbids it: `inf` and `nan` for the rates of events that took
/// no time become null, and names keep their raw tabs and the single backslashes of Windows paths as text.
std::string strict_json_of(std::string_view loose);

}  // namespace portent
