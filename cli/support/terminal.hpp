#pragma once

#include <string_view>

#include "api/requests.hpp"
#include "base/io/messages.hpp"
#include "report/table.hpp"

namespace portent {

TextStyle output_style();
/// Writes notes, warnings and progress to standard error.
studies::Listener terminal_listener();
/// Writes a result to standard output. Throws Error for a full disk.
void print(std::string_view text);

}  // namespace portent
