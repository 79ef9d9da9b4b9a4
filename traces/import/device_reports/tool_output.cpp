#include "traces/import/device_reports/tool_output.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/number.hpp"
#include "base/text.hpp"

namespace portent {

bool ToolLine::is(std::string_view name) const { return equals_ignoring_case(key, name); }

double ToolLine::number() const {
  std::string digits(value.substr(0, value.find_first_not_of("0123456789.,+eE")));
  // These tools never group digits, so a comma is a decimal mark.
  std::ranges::replace(digits, ',', '.');
  if (const auto parsed = parse_number(digits)) return *parsed;
  throw Error(where, fmt::format("{} is {}, which is not an amount", quote(key), quote(value)),
              "run the tool again and save all of its output");
}

std::optional<double> ToolLine::megahertz() const {
  const bool in_gigahertz = contains_ignoring_case(value, "GHz") && !contains_ignoring_case(value, "MHz");
  if (number() == 0) return std::nullopt;
  return number() * (in_gigahertz ? 1e3 : 1);
}

std::vector<ToolLine> lines_of(const ToolOutput& output) {
  std::vector<ToolLine> lines;
  std::size_t number = 0;
  for (const std::string_view line : split(output.text, '\n')) {
    ++number;
    if (trim(line).empty()) continue;
    const std::size_t colon = std::min(line.find(':'), line.size());
    lines.push_back(
        {trim(line.substr(0, colon)), trim(line.substr(std::min(colon + 1, line.size()))), {output.file, number}});
  }
  return lines;
}

DeviceReport benchmark_report(std::string_view name, const Location& where) {
  return {.clues = {.name = std::string(trim(name))}, .clues_are_hints = true, .descriptor = {.where = where}};
}

void keep_best(DeviceReport& report, std::string_view key, double value, std::string_view tool, const Location& where) {
  if (value < 0) throw Error(where, fmt::format("the result {} is negative", value), "run the benchmark again");
  if (value == 0) return;
  if (find_figure(key) == nullptr) {
    double& detail = report.descriptor.details[std::string(key)];
    detail = std::max(detail, value);
  } else if (const Statement* best = find_statement(report.descriptor, key); best == nullptr || value > best->value) {
    state(report.descriptor, key, value, {Origin::measured, std::string(tool)}, where);
  }
}

}  // namespace portent
