#pragma once

#include <string>
#include <vector>

namespace portent {

/// The metrics to collect, out of those that `ncu --query-metrics` printed. None if it listed none.
std::vector<std::string> ncu_metrics_among(const std::string& listing);

}  // namespace portent
