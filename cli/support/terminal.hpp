#pragma once

#include <string_view>

#include "base/io/messages.hpp"
#include "report/table.hpp"

namespace portent {

TextStyle output_style();
/// Writes a result to standard output. Throws Error for a full disk.
void print(std::string_view text);

}  // namespace portent
