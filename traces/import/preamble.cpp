#include "traces/import/preamble.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/text.hpp"

namespace portent {
namespace {

bool is_complaint(std::string_view line) {
  constexpr std::array<std::string_view, 4> marks{"==ERROR==", "== Error", "ERR_NVGPUCTRPERM",
                                                  "No kernels were profiled"};
  return std::ranges::any_of(marks, [&](std::string_view mark) { return line.find(mark) != std::string_view::npos; });
}

constexpr std::size_t window_bytes = std::size_t{512} << 10;

/// Windows overlap, so that one of them holds the whole header.
template <class Visit>
void skip_window(Source& source, std::size_t size, const Visit& visit_line) {
  const std::size_t step = size < window_bytes ? size : window_bytes / 2;
  for (std::size_t skipped = 0; skipped < step;) {
    const std::optional<std::string_view> line = source.next_line();
    if (!line) break;
    skipped += line->size() + 1;
    visit_line(*line);
  }
}

/// Far quicker than asking the readers.
bool may_hold_results(std::string_view text) {
  constexpr std::array<std::string_view, 6> marks{"==PROF==",         "Metric Name", ", Stream ",
                                                  "Profiling result", "Instances",   "GrdX"};
  return std::ranges::any_of(marks, [&](std::string_view mark) { return text.find(mark) != std::string_view::npos; });
}

}  // namespace

std::string_view skip_program_output(Source& source) {
  constexpr std::size_t longest_output_bytes = std::size_t{16} << 20;
  for (std::size_t skipped = 0;; skipped += window_bytes / 2) {
    if (skipped >= longest_output_bytes) {
      throw Error(
          {source.name()},
          fmt::format("the file is in no known format, or has more than the limit of {} MiB of other text before "
                      "a profiler's first line",
                      longest_output_bytes >> 20),
          "if it is a log, remove the program's own output");
    }
    const std::string_view ahead = source.peek(window_bytes);
    const bool is_last = ahead.size() < window_bytes;
    if (may_hold_results(is_last ? ahead : ahead.substr(0, window_bytes * 3 / 4))) return ahead;
    if (is_last || ahead.find('\n') == std::string_view::npos) break;
    skip_window(source, ahead.size(), [](std::string_view /*line*/) {});
  }
  return {};
}

std::string_view skip_preamble(Source& source, bool (*has_results)(std::string_view), std::string_view tool) {
  Location where{source.name()};
  std::string complaint;
  for (std::string_view ahead = source.peek(window_bytes); !ahead.empty(); ahead = source.peek(window_bytes)) {
    if (has_results(ahead)) return ahead;
    skip_window(source, ahead.size(), [&](std::string_view line) {
      if (!complaint.empty() || !is_complaint(line)) return;
      complaint = fmt::format(": it says {}", quote(line));
      where = source.location();
    });
  }
  throw Error(where, fmt::format("this output of {} holds no results{}", tool, complaint),
              complaint.empty() ? "give the report or log file that it wrote, or check that this one is whole"
                                : "see to that, and profile again");
}

}  // namespace portent
