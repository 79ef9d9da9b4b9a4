#include "base/io/messages.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>

#include "base/text.hpp"

namespace portent {
namespace {

using Clock = std::chrono::steady_clock;

/// The line of progress on standard error. Worker threads report too, hence the lock.
struct ProgressLine {
  std::mutex mutex;
  std::string task;
  Clock::time_point started;
  Clock::time_point next_update;
  std::size_t shown_width = 0;
};

/// It is never destroyed, since an emulated program may launch from its own destructors.
ProgressLine& progress_line() {
  static auto* const line = new ProgressLine;
  return *line;
}

/// A failure to write to standard error has nowhere to be reported.
void write_to_stderr(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

void erase_progress(ProgressLine& line) {
  if (line.shown_width > 0) write_to_stderr(fmt::format("\r{:{}}\r", "", line.shown_width));
  line.shown_width = 0;
}

void print_labelled(std::string_view label, int colour_code, std::string_view message) {
  const std::string shown =
      has_colour(STDERR_FILENO) ? fmt::format("\x1b[1;{}m{}:\x1b[0m", colour_code, label) : fmt::format("{}:", label);
  print_diagnostics(fmt::format("{} {}\n", shown, printable(message)));
}

constexpr int ansi_red = 31;
constexpr int ansi_yellow = 33;
constexpr int ansi_cyan = 36;

}  // namespace

bool has_colour(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  const char* terminal = std::getenv("TERM");
  const bool is_refused = no_colour != nullptr && *no_colour != '\0';
  return isatty(descriptor) == 1 && !is_refused && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void print_diagnostics(std::string_view text) {
  ProgressLine& line = progress_line();
  const std::scoped_lock lock(line.mutex);
  erase_progress(line);
  write_to_stderr(text);
}

void print_error(std::string_view message) { print_labelled("error", ansi_red, message); }

void warn(std::string_view message) { print_labelled("warning", ansi_yellow, message); }

void note(std::string_view message) { print_labelled("note", ansi_cyan, message); }

void show_progress(std::string_view task, double share) {
  static const bool on_terminal = isatty(STDERR_FILENO) == 1;
  if (!on_terminal) return;
  constexpr auto pause = std::chrono::milliseconds(250);  // Quick tasks show nothing.
  ProgressLine& line = progress_line();
  const std::scoped_lock lock(line.mutex);
  const auto now = Clock::now();
  if (share >= 1 || task != line.task) {
    erase_progress(line);
    line.task = share >= 1 ? "" : task;
    line.started = now;
    line.next_update = now + pause;
  }
  if (now < line.next_update || share <= 0) return;

  const double left_s = std::chrono::duration<double>(now - line.started).count() * (1 - share) / share;
  const std::string text = fmt::format("{:.56}: {:.0f}%, {:.0f} s left", printable(task), 100 * share, left_s);
  erase_progress(line);
  write_to_stderr(text);
  line.shown_width = text.size();
  line.next_update = now + pause;
}

}  // namespace portent
