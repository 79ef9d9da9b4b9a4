#include "microbench/workloads/table.hpp"

#include <algorithm>
#include <cstddef>
#include <sstream>
#include <stdexcept>

namespace portent::microbench {
namespace {

Row cells_of(const std::string& line) {
  Row cells(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') {
      if (!is_quoted && i > 0 && line[i - 1] == '"') cells.back() += '"';
      is_quoted = !is_quoted;
    } else if (line[i] == ',' && !is_quoted) {
      cells.emplace_back();
    } else if (line[i] != '\r') {
      cells.back() += line[i];
    }
  }
  // A line that ends inside quotes was cut short.
  return is_quoted ? Row{} : cells;
}

struct KernelTable {
  Row header;
  std::size_t name_column = 0;
  std::vector<Row> rows;
};

/// The lines below the header that are as wide as it; ncu mixes its own messages in.
KernelTable parse_kernel_table(const std::string& text, const std::string& what) {
  KernelTable table;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    const Row cells = cells_of(line);
    if (!table.header.empty()) {
      if (cells.size() == table.header.size()) table.rows.push_back(cells);
    } else if (const auto name = std::find(cells.begin(), cells.end(), "Kernel Name"); name != cells.end()) {
      table = {cells, static_cast<std::size_t>(name - cells.begin())};
    }
  }
  if (table.rows.empty()) throw std::runtime_error(what + " has no rows under a header with 'Kernel Name'");
  return table;
}

bool is_counter_of_work(const std::string& name) {
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  // A reader would multiply a rate by the table's time, which is another run's.
  const bool is_time_or_rate = has("gpu__time") || has("per_second") || has("per_cycle_elapsed");
  return has("_") && !is_time_or_rate && !has("device__attribute") && !has(":");
}

/// Removes and returns the first row of this kernel; empty cells if there is none.
Row take_launch(KernelTable& table, const std::string& kernel) {
  const auto found = std::find_if(table.rows.begin(), table.rows.end(),
                                  [&](const Row& row) { return row[table.name_column] == kernel; });
  if (found == table.rows.end()) return Row(table.header.size());
  Row row = *found;
  table.rows.erase(found);
  return row;
}

/// ncu groups digits with commas in some locales.
std::string plain_number(std::string cell) {
  if (cell.find_first_not_of("0123456789,.") == std::string::npos) {
    cell.erase(std::remove(cell.begin(), cell.end(), ','), cell.end());
  }
  return cell;
}

}  // namespace

std::string csv_line(const Row& row) {
  std::string line;
  for (const std::string& cell : row) {
    const bool needs_quotes = cell.find_first_of(",\"") != std::string::npos;
    if (&cell != row.data()) line += ',';
    if (needs_quotes) line += '"';
    for (const char letter : cell) line.append(letter == '"' ? 2 : 1, letter);
    if (needs_quotes) line += '"';
  }
  return line + '\n';
}

std::string with_counters(const std::string& table, const std::string& ncu_output) {
  KernelTable ours = parse_kernel_table(table, "the table of times");
  KernelTable ncu = parse_kernel_table(ncu_output, "ncu's output");
  if (std::any_of(ours.header.begin(), ours.header.end(), is_counter_of_work)) {
    throw std::runtime_error("the table of times has counters already; give the one that `workloads` wrote");
  }
  const Row units = take_launch(ncu, "");
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < ncu.header.size(); ++column) {
    if (!is_counter_of_work(ncu.header[column])) continue;
    columns.push_back(column);
    ours.header.push_back(ncu.header[column]);
    if (!units[column].empty()) ours.header.back().append(" [").append(units[column]).append("]");
  }
  const std::size_t profiled = ncu.rows.size();
  std::string joined = csv_line(ours.header);
  for (Row& row : ours.rows) {
    const Row counters = take_launch(ncu, row[ours.name_column]);
    for (const std::size_t column : columns) row.push_back(plain_number(counters[column]));
    joined += csv_line(row);
  }
  if (columns.empty() || ncu.rows.size() == profiled) {
    throw std::runtime_error("ncu's output has no counters for these kernels; run it with --csv --page raw");
  }
  return joined;
}

}  // namespace portent::microbench
