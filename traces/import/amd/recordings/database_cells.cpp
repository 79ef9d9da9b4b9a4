#include "traces/import/amd/recordings/database_cells.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "traces/import/amd/recordings/recording.hpp"

namespace portent::amd {

std::optional<double> number_in_row(const DatabaseRow& row, int column, std::string_view what,
                                    const std::string& file) {
  if (const std::optional<double> value = row.positive(column)) return value;
  const std::string_view text = row.text(column);
  if (is_missing(text)) return std::nullopt;
  if (const std::optional<double> value = parse_number(text)) return value;
  throw Error({file}, fmt::format("{} of {} is not a finite number", quote(text), quote(what)),
              "export the profile again");
}

Quantity figure_in_row(const DatabaseRow& row, int column, std::string_view what, const std::string& file) {
  const std::optional<double> value = number_in_row(row, column, what, file);
  return value ? Quantity::measured(checked_figure(*value, what, file)) : Quantity();
}

}  // namespace portent::amd
