#include <fmt/format.h>

#include "base/text.hpp"
#include "report/advice/views.hpp"
#include "traces/coverage.hpp"

namespace portent::advice {

std::string_view no_step_sentence(const Kernel& profiled, const Chain& chain) {
  if (!profiled.operation && !has_counters(profiled))
    return "No step can be judged without counters: `portent profile -o TRACE -- PROGRAM` collects them.";
  if (!chain.steps.empty()) return {};
  if (profiled.operation) return "Nothing to gain: it is a library's kernel.";
  return chain.undecided.empty() ? "Nothing to gain from any step."
                                 : "Nothing to gain from the steps that the profile can judge.";
}

std::string speedup_text(const Range& speedup) {
  return fmt::format("{} ({} to {})", ratio_cell(speedup.value).text, ratio_cell(speedup.low).text,
                     ratio_cell(speedup.high).text);
}

std::string indented_paragraph(std::string_view text, std::size_t indent) {
  return std::string(indent, ' ') + wrapped(printable(text), indent);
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

}  // namespace portent::advice
