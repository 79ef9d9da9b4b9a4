#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/units.hpp"
#include "traces/kernel_name.hpp"

namespace portent {

enum class Format : std::uint8_t { table, csv, json };

/// Shown to people as `text`. CSV takes `number` in base units where there is one, and leaves an unknown one empty.
struct Cell {
  std::string text;
  std::optional<double> number;
  bool is_numeric = false;
  /// What CSV takes in place of `text`: a name in full, or an id where people get a label.
  std::optional<std::string> plain;
  bool names_kernel = false;  ///< A table tells the kernels of one column apart.
};

Cell text_cell(std::string text);
/// Shortened in a table and whole in CSV.
Cell kernel_cell(std::string name);
/// `label` in a table and `id` in CSV.
Cell label_cell(std::string_view label, std::string_view id);
Cell quantity_cell(std::optional<double> value, Dimension dimension);
Cell count_cell(std::int64_t count);
/// "1.42x".
Cell ratio_cell(std::optional<double> ratio);
/// "45%".
Cell share_cell(std::optional<double> part, std::optional<double> whole);
/// "590.1 us - 715.3 us", for a column that is left to the table.
Cell interval_cell(std::optional<double> low, std::optional<double> high, Dimension dimension);

struct Column {
  std::string title;  ///< In a table; empty leaves the column to CSV.
  std::string key;    ///< In CSV, with its unit: "time_s"; empty leaves the column to the table.
};

struct Table {
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
};

struct TextStyle {
  bool colour = false;
};

/// Aligned for a terminal; users' text is made printable.
std::string render_table(const Table& table, const TextStyle& style = {});
std::string render_csv(const Table& table);
/// Printable, and bold where the style has colour.
std::string heading(std::string_view text, const TextStyle& style);
/// "1 launch", "1,200 launches".
std::string counted(std::int64_t count, std::string_view one, std::string_view many);

/// Leaves to CSV the columns in which no row has a value, such as energy under a model without it.
Table without_blank_columns(Table table);

}  // namespace portent
