#include "api/support/checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace portent {

void refuse_value(std::string_view flag, std::string_view value, const std::string& remedy) {
  throw UsageError(fmt::format("{} cannot be {}", flag, quote(value)), remedy);
}

void check_bounds(std::string_view flag, std::optional<double> number, double least, double most) {
  if (!number || (std::isfinite(*number) && *number >= least && *number <= most)) return;
  refuse_value(flag, fmt::to_string(*number),
               std::isinf(most) ? fmt::format("give {} or more", least)
                                : fmt::format("give a number from {} to {}", least, most));
}

std::string chosen(std::string_view flag, std::string_view value, const std::vector<std::string>& choices) {
  const auto choice = std::ranges::find_if(choices, [&](const auto& c) { return equals_ignoring_case(c, value); });
  if (choice == choices.end()) refuse_value(flag, value, suggestion(value, choices));
  return *choice;
}

}  // namespace portent
