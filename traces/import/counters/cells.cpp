#include "traces/import/counters/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "traces/import/counters/shape.hpp"

namespace portent {
namespace {

bool ends_in_digit(std::string_view text) { return !text.empty() && is_digit(text.back()); }

/// "128,128" and "64,256", but not "65,536" or "1,024".
bool looks_like_dimensions(std::string_view cell) {
  if (cell.find(',') == std::string_view::npos) return false;
  const std::vector<std::string_view> parts = split(cell, ',');
  return parts.size() <= 3 && std::ranges::all_of(parts, [&](std::string_view part) {
           const auto size = static_cast<std::uint64_t>(parse_integer(part).value_or(0));
           return !part.starts_with('0') && (std::has_single_bit(size) || parts[0] == parts[1]);
         });
}

}  // namespace

ValueText split_value(std::string_view text) {
  if (ends_in_digit(text)) return {text, {}};
  if (text.ends_with('}')) return {trim(text.substr(0, text.rfind('{'))), {}};
  if (const std::size_t open = text.find(" ("); open != std::string_view::npos && text.ends_with(')')) {
    const std::string_view before = text.substr(0, open);
    return {ends_in_digit(before) ? before : text.substr(open + 2, text.size() - open - 3), {}};
  }
  const std::size_t end = text.find_last_of("0123456789") + 1;
  const std::string_view unit = trim(text.substr(end));
  return end > 0 && parse_unit(unit) ? ValueText{text.substr(0, end), unit} : ValueText{text, {}};
}

bool is_missing_value(std::string_view text) {
  // ncu marks a value that it does not trust with "(!)".
  if (ends_in_digit(text)) return text.starts_with("(!)");
  return is_missing(text) || text.starts_with("(!)") || equals_ignoring_case(text, "no data") ||
         equals_ignoring_case(text, "<OVERFLOW>") || equals_ignoring_case(text, "<INVALID>");
}

double unit_factor(CounterId id, std::string_view name, std::string_view unit, const Location& where) {
  if (const std::optional<double> factor = base_unit_factor(id, unit)) return *factor;
  if (unit.empty()) {
    throw Error(where, quote(name) + " has no unit",
                fmt::format("name it in the header, as in '{} [us]'", printable(name)));
  }
  throw Error(where, fmt::format("{} is not a unit of {}", quote(unit), quote(name)),
              "use a unit such as ns, us, ms, MHz, W, byte, MB or %");
}

std::optional<double> counter_in_cell(const CsvReader& csv, std::size_t column, CounterId id, std::string_view unit) {
  const std::string_view cell = csv.text(column);
  if (is_missing_value(cell)) return std::nullopt;
  const ValueText text = split_value(cell);
  if (!text.unit.empty()) unit = text.unit;
  const double value = csv.amount_in(column, text.number);
  const std::optional<double> factor = base_unit_factor(id, unit);
  return value * (factor ? *factor : unit_factor(id, csv.header().name(column), unit, csv.location()));
}

std::optional<std::int64_t> whole_number_in_cell(const CsvReader& csv, std::optional<std::size_t> column) {
  const std::optional<double> value = csv.amount(column);
  if (!value) return std::nullopt;
  if (*value >= 1 && *value == std::floor(*value) && *value <= limits::launches) return std::llround(*value);
  throw Error(
      csv.location(),
      fmt::format("{} in column {} is out of range", quote(csv.text(column)), quote(csv.header().cell(*column))),
      fmt::format("write a whole number from 1 to {}", limits::launches));
}

std::optional<Dim3> shape_in_cell(const CsvReader& csv, std::optional<std::size_t> column) {
  const std::string_view cell = csv.text(column);
  const auto is_filler = [](char c) { return c == '0' || c == '(' || c == ')' || c == ',' || c == ' '; };
  if (std::ranges::all_of(cell, is_filler) || is_missing(cell)) return std::nullopt;
  // "1,024" is a total, and "16,16" two dimensions whatever the decimal mark.
  const bool is_total = !cell.starts_with('(') && (std::ranges::all_of(cell, is_digit) || parse_number(cell) ||
                                                   (parse_number(cell, DecimalMark::comma) && !parse_shape(cell)));
  if (is_total && looks_like_dimensions(cell)) {
    throw Error(csv.location(),
                fmt::format("{} in column {} is ambiguous: it may be a total or dimensions", quote(cell),
                            quote(csv.header().cell(*column))),
                "write a total with no comma, or dimensions in brackets, as in \"(128, 128)\"");
  }
  const std::optional<Dim3> shape = is_total ? shape_of(csv.number_in(*column, cell)) : parse_shape(cell);
  if (shape) return shape;
  throw Error(csv.location(),
              fmt::format("{} in column {} is not a shape", quote(cell), quote(csv.header().cell(*column))),
              "write a whole number above 0, or up to three, as in \"(128, 4, 1)\"");
}

void refuse_cut_row(const CsvReader& csv, const Source& source, std::size_t cells) {
  if (csv.row().size() >= cells || source.line_was_ended()) return;
  throw Error(csv.location(), fmt::format("the file ends after {} of this row's {} cells", csv.row().size(), cells),
              "it seems cut short: export it again, or remove that row");
}

}  // namespace portent
