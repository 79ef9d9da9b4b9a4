#include <fmt/format.h>

#include "base/text.hpp"
#include "report/advice/views.hpp"

namespace portent {

std::string speedup_text(const Range& speedup) {
  return fmt::format("{} ({} to {})", ratio_cell(speedup.value).text, ratio_cell(speedup.low).text,
                     ratio_cell(speedup.high).text);
}

std::string indented_paragraph(std::string_view text, std::size_t indent) {
  constexpr std::size_t line_width = 100;
  const std::string safe = printable(text);
  std::string lines;
  std::size_t column = 0;
  for (const std::string_view word : split(safe, ' ')) {
    if (column > 0 && column + 1 + word.size() > line_width) {
      lines.push_back('\n');
      column = 0;
    }
    const std::size_t gap = column == 0 ? indent : 1;
    lines.append(gap, ' ').append(word);
    column += gap + word.size();
  }
  return lines + '\n';
}

Cell bound_cell(std::optional<Resource> bound) {
  return bound ? label_cell(label_of(*bound), name_of(*bound)) : label_cell("-", "");
}

std::vector<std::string> step_ids(const Chain& chain) {
  std::vector<std::string> ids;
  ids.reserve(chain.steps.size());
  for (const ChainStep& step : chain.steps) ids.emplace_back(step.recipe.id);
  return ids;
}

}  // namespace portent
