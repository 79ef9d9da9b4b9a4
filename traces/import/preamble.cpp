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

}  // namespace

std::string_view skip_preamble(Source& source, bool (*has_results)(std::string_view), std::string_view tool) {
  constexpr std::size_t window_bytes = std::size_t{512} << 10;
  Location where{source.name()};
  std::string complaint;
  for (std::string_view ahead = source.peek(window_bytes); !ahead.empty(); ahead = source.peek(window_bytes)) {
    if (has_results(ahead)) return ahead;
    // Windows overlap, so that one of them holds the whole header.
    const std::size_t step = ahead.size() < window_bytes ? ahead.size() : window_bytes / 2;
    for (std::size_t skipped = 0; skipped < step;) {
      const std::optional<std::string_view> line = source.next_line();
      if (!line) break;
      skipped += line->size() + 1;
      if (!complaint.empty() || !is_complaint(*line)) continue;
      complaint = fmt::format(": it says {}", quote(*line));
      where = source.location();
    }
  }
  throw Error(where, fmt::format("this output of {} holds no results{}", tool, complaint),
              complaint.empty() ? "give the report or log file that it wrote, or check that this one is whole"
                                : "see to that, and profile again");
}

}  // namespace portent
