#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "traces/import/sqlite/database.hpp"
#include "traces/quantity.hpp"

namespace portent::amd {

/// Nothing for NULL. Throws Error for text that is no number.
std::optional<double> number_in_row(const DatabaseRow& row, int column, std::string_view what, const std::string& file);

/// The same for a size or a count, which checked_figure() must pass.
Quantity figure_in_row(const DatabaseRow& row, int column, std::string_view what, const std::string& file);

}  // namespace portent::amd
