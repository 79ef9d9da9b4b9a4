#pragma once

#include <string_view>

namespace portent {

/// Writes text to standard error as it is.
void print_diagnostics(std::string_view text);
/// The one message with which the program fails.
void print_error(std::string_view message);

}  // namespace portent
