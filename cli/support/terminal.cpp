#include "cli/support/terminal.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <system_error>

#include "base/error.hpp"

namespace portent {

TextStyle output_style() { return {.colour = has_colour(STDOUT_FILENO)}; }

studies::Listener terminal_listener() { return {note, warn, show_progress}; }

void print(std::string_view text) {
  print_diagnostics("");  // Both streams may share a terminal with the line of progress.
  if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0) return;
  throw Error(fmt::format("cannot write to standard output: {}", std::generic_category().message(errno)),
              "send it to a place that has room");
}

}  // namespace portent
