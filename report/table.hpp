#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"

namespace portent {

enum class Format : std::uint8_t { table, csv, json };

/// Shown to people as `text`. CSV takes `number` in base units where there is one, and leaves an unknown one empty.
struct Cell {
  std::string text;
  std::optional<double> number;
  bool is_numeric = false;
};

Cell text_cell(std::string text);
/// Shortened in a table and whole in CSV.
Cell kernel_cell(std::string name);
Cell quantity_cell(std::optional<double> value, Dimension dimension);
Cell count_cell(std::int64_t count);
/// "1.42x".
Cell ratio_cell(std::optional<double> ratio);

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

/// Without return type, arguments and the depths of templates, cut to about `width` characters.
std::string short_kernel_name(const std::string& name, std::size_t width = 48);

}  // namespace portent
