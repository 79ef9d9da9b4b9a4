#pragma once

#include <optional>
#include <string>
#include <vector>

#include "devices/device.hpp"
#include "traces/trace.hpp"

namespace portent {

/// What a prediction from this trace leaves out, and the one command that would narrow its intervals most.
std::vector<std::string> profile_gaps(const Trace& trace, const std::optional<Device>& reference);

}  // namespace portent
