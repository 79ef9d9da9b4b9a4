#pragma once

#include <string_view>

namespace portent {

/// "0.1.0".
std::string_view program_version();

}  // namespace portent
