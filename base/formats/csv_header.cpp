#include <algorithm>

#include "base/formats/csv.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

/// Where the bracket of a trailing unit opens.
std::size_t unit_start(std::string_view cell) {
  if (!cell.ends_with(']') && !cell.ends_with(')')) return std::string_view::npos;
  const std::size_t open = cell.rfind(cell.back() == ']' ? '[' : '(');
  return open == 0 ? std::string_view::npos : open;
}

bool starts_with_name(std::string_view cell, std::string_view name) {
  const std::string_view start = cell.substr(0, name.size());
  if (equals_ignoring_case(start, name)) return true;
  const std::size_t first = name.find('_');
  return first < start.size() && start[first] == ' ' && equals_ignoring_case(with_underscores(start), name);
}

}  // namespace

std::string with_underscores(std::string_view title) {
  std::string name(title);
  std::ranges::replace(name, ' ', '_');
  return name;
}

Header::Header(std::vector<std::string> cells) : cells_(std::move(cells)) {
  for (std::string& cell : cells_) cell = std::string(trim(cell));
}

std::string_view Header::name(std::size_t column) const {
  const std::string_view cell = cells_[column];
  return trim(cell.substr(0, unit_start(cell)));
}

std::string_view Header::unit(std::size_t column) const {
  const std::string_view cell = cells_[column];
  const std::size_t open = unit_start(cell);
  return open == std::string_view::npos ? std::string_view{} : trim(cell.substr(open + 1, cell.size() - open - 2));
}

std::optional<std::size_t> Header::find(std::string_view wanted) const {
  std::optional<std::size_t> without_unit;
  for (std::size_t column = 0; column < size(); ++column) {
    const std::string_view cell = cells_[column];
    if (!starts_with_name(cell, wanted)) continue;
    if (cell.size() == wanted.size()) return column;
    if (!without_unit && name(column).size() == wanted.size()) without_unit = column;
  }
  return without_unit;
}

std::optional<std::size_t> Header::find_any(std::initializer_list<std::string_view> names) const {
  for (const std::string_view wanted : names) {
    if (const auto column = find(wanted)) return column;
  }
  return std::nullopt;
}

bool Header::has_all(std::initializer_list<std::string_view> names) const {
  return std::ranges::all_of(names, [&](std::string_view wanted) { return find(wanted).has_value(); });
}

}  // namespace portent
