#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/io/source.hpp"
#include "base/number.hpp"

namespace portent {

/// People retype the underscores of a column's name as spaces.
std::string with_underscores(std::string_view title);

/// A header row. Names match in any letter case and with spaces for their underscores, and a trailing unit,
/// "Duration [ns]" or "Start (ns)", may be left out.
class Header {
 public:
  Header() = default;
  explicit Header(std::vector<std::string> cells);

  std::size_t size() const { return cells_.size(); }
  /// The cell as written, trimmed.
  const std::string& cell(std::size_t column) const { return cells_[column]; }
  /// The cell without its unit, and the unit alone (empty if it has none).
  std::string_view name(std::size_t column) const;
  std::string_view unit(std::size_t column) const;

  std::optional<std::size_t> find(std::string_view name) const;
  /// The column of the first of these names that is present.
  std::optional<std::size_t> find_any(std::initializer_list<std::string_view> names) const;
  bool has_all(std::initializer_list<std::string_view> names) const;

 private:
  std::vector<std::string> cells_;
};

using HeaderTest = std::function<bool(const Header&)>;

/// Whether some line of `head`, cut at commas, semicolons, tabs or bars, passes `test`.
bool has_header(std::string_view head, const HeaderTest& test);

/// Streams a table as people save it: any of those separators, either decimal mark, quoted cells that may span lines,
/// padding, empty rows, and titles or program output above the header.
class CsvReader {
 public:
  explicit CsvReader(Source& source);
  ~CsvReader();
  CsvReader(const CsvReader&) = delete;
  CsvReader& operator=(const CsvReader&) = delete;

  /// Skips to the next line that passes `test` and takes it as the header; false at the end of the input.
  bool find_header(const HeaderTest& test);
  const Header& header() const;
  /// Takes the current row as the header, for files that hold several tables.
  void use_row_as_header();
  /// Whether the current row is the header over again, as in files that were joined end to end.
  bool row_repeats_header() const;

  /// Moves to the next row that is not empty; false at the end of the input.
  bool next_row();
  /// The cells of the current row, trimmed and unquoted; valid until the next row.
  const std::vector<std::string_view>& row() const { return cells_; }
  /// So many leading cells are known to equal those of the row or the header before.
  std::size_t repeated_cells() const;
  /// Empty for an absent column and past the end of a short row.
  std::string_view text(std::optional<std::size_t> column) const {
    return column && *column < cells_.size() ? cells_[*column] : std::string_view();
  }
  /// Nothing for an absent column or a missing value. Throws Error, naming the line, the column and the value, for
  /// text that is not a finite number, for a number that is ambiguous in this file, and for a row with more cells than
  /// the header.
  std::optional<double> number(std::optional<std::size_t> column) const;
  /// As number(), and a value that is negative or too large to be a measurement is an error too.
  std::optional<double> amount(std::optional<std::size_t> column) const;

  /// As number(), for `text` that the caller took from that column, such as "1,5" from "1,5 ms".
  double number_in(std::size_t column, std::string_view text) const;
  double amount_in(std::size_t column, std::string_view text) const;
  /// Throws Error if the row has more cells than the header, as when a separator in a cell was not quoted.
  void check_width() const;

  char separator() const;
  DecimalMark decimal_mark() const;
  Location location() const;
  std::size_t line() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
  const std::vector<std::string_view>& cells_;
};

/// One cell for writing: quoted where needed, and led by an apostrophe where a spreadsheet would run it as a formula.
std::string csv_cell(std::string_view text);

}  // namespace portent
