#pragma once

#include <string_view>

namespace portent {

/// Only on a terminal, and never under NO_COLOR.
bool has_colour(int descriptor);

/// Writes text to standard error as it is.
void print_diagnostics(std::string_view text);
/// The one message with which the program fails.
void print_error(std::string_view message);
/// Write one printable line to standard error.
void warn(std::string_view message);
void note(std::string_view message);
/// A line of progress with the time left, on a terminal only; a share of 1 clears it.
void show_progress(std::string_view task, double share);

}  // namespace portent
