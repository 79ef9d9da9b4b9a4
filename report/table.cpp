#include "report/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/formats/csv.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

constexpr std::string_view unknown_mark = "-";

Cell figure_cell(std::optional<double> value, std::string text) {
  return {.text = std::move(text), .number = value, .is_numeric = true};
}

Cell unknown_cell() { return figure_cell(std::nullopt, std::string(unknown_mark)); }

std::string grouped_digits(std::int64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

/// One column as it is printed: the title, then a text for each row.
struct PrintedColumn {
  std::vector<std::string> texts;
  std::size_t width = 0;
  bool right_aligned = false;
};

void tell_kernels_apart(const Table& table, std::size_t index, PrintedColumn& column) {
  std::vector<std::size_t> rows;
  std::vector<std::string_view> names;
  for (std::size_t i = 0; i < table.rows.size(); ++i) {
    if (index >= table.rows[i].size() || !table.rows[i][index].names_kernel) continue;
    rows.push_back(i);
    names.emplace_back(*table.rows[i][index].plain);
  }
  const std::vector<std::string> labels = short_kernel_names(names);
  for (std::size_t i = 0; i < rows.size(); ++i) column.texts[1 + rows[i]] = printable(labels[i]);
}

PrintedColumn printed_column(const Table& table, std::size_t index) {
  PrintedColumn column;
  column.texts.reserve(table.rows.size() + 1);
  column.texts.push_back(printable(table.columns[index].title));
  for (const auto& row : table.rows) {
    column.texts.push_back(index < row.size() ? printable(row[index].text) : "");
    column.right_aligned |= index < row.size() && row[index].is_numeric;
  }
  tell_kernels_apart(table, index, column);
  for (const auto& text : column.texts) column.width = std::max(column.width, display_width(text));
  return column;
}

std::string printed_line(const std::vector<PrintedColumn>& columns, std::size_t index) {
  std::string line;
  for (const PrintedColumn& column : columns) {
    const std::string& text = column.texts[index];
    const std::size_t padding = column.width - display_width(text);
    line.append(column.right_aligned ? padding : 0, ' ').append(text);
    line.append(column.right_aligned ? 2 : padding + 2, ' ');
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line;
}

std::string csv_text(const Cell& cell) {
  if (cell.number) return fmt::format("{}", *cell.number);
  if (cell.plain) return csv_cell(*cell.plain);
  return cell.is_numeric ? "" : csv_cell(cell.text);
}

}  // namespace

Cell text_cell(std::string text) { return {.text = std::move(text)}; }

Cell kernel_cell(std::string name) {
  std::string shortened = short_kernel_name(name);
  return {.text = std::move(shortened), .plain = std::move(name), .names_kernel = true};
}

Cell label_cell(std::string_view label, std::string_view id) {
  return {.text = std::string(label), .plain = std::string(id)};
}

Cell quantity_cell(std::optional<double> value, Dimension dimension) {
  if (!value || !std::isfinite(*value)) return unknown_cell();
  return figure_cell(value, format_quantity(*value, dimension));
}

Cell count_cell(std::int64_t count) { return figure_cell(static_cast<double>(count), grouped_digits(count)); }

Cell ratio_cell(std::optional<double> ratio) {
  if (!ratio || !std::isfinite(*ratio)) return unknown_cell();
  if (*ratio > 0 && *ratio < 0.1) return figure_cell(ratio, fmt::format("{:.2g}x", *ratio));
  const int decimals = static_cast<int>(*ratio < 10) + static_cast<int>(*ratio < 100);
  return figure_cell(ratio, fmt::format("{:.{}f}x", *ratio, decimals));
}

Cell share_cell(std::optional<double> part, std::optional<double> whole) {
  if (!part || whole <= 0.0) return unknown_cell();
  return figure_cell(*part / *whole, fmt::format("{:.0f}%", 100 * *part / *whole));
}

Cell interval_cell(std::optional<double> low, std::optional<double> high, Dimension dimension) {
  if (!low || !high) return unknown_cell();
  return figure_cell(std::nullopt,
                     fmt::format("{} - {}", format_quantity(*low, dimension), format_quantity(*high, dimension)));
}

std::string heading(std::string_view text, const TextStyle& style) {
  return style.colour ? fmt::format("\x1b[1m{}\x1b[0m", printable(text)) : printable(text);
}

std::string counted(std::int64_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", grouped_digits(count), count == 1 ? one : many);
}

std::string render_table(const Table& table, const TextStyle& style) {
  std::vector<PrintedColumn> columns;
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (!table.columns[i].title.empty()) columns.push_back(printed_column(table, i));
  }
  std::string text = heading(printed_line(columns, 0), style) + '\n';
  for (std::size_t row = 1; row <= table.rows.size(); ++row) text.append(printed_line(columns, row)).push_back('\n');
  return text;
}

std::string render_csv(const Table& table) {
  std::string text;
  const auto append_row = [&](const auto& text_at) {
    std::string_view separator;
    for (std::size_t i = 0; i < table.columns.size(); ++i) {
      if (!table.columns[i].key.empty()) text.append(std::exchange(separator, ",")).append(text_at(i));
    }
    text.push_back('\n');
  };
  append_row([&](std::size_t i) { return csv_cell(table.columns[i].key); });
  for (const auto& row : table.rows) append_row([&](std::size_t i) { return i < row.size() ? csv_text(row[i]) : ""; });
  return text;
}

Table without_blank_columns(Table table) {
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    const auto is_blank = [i](const std::vector<Cell>& row) { return row[i].text.empty() || row[i].text == "-"; };
    if (std::ranges::all_of(table.rows, is_blank)) table.columns[i].title.clear();
  }
  return table;
}

}  // namespace portent
