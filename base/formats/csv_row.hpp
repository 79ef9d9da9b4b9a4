#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace portent {

/// One row of a table, cut into cells. Long exports repeat the start of the row above, and those cells are not cut
/// again.
class CsvRow {
 public:
  /// False if the text ends inside a quoted cell. It stops one cell past limits::columns.
  bool cut(std::string_view text, char separator);

  /// Trimmed and unquoted; valid until the next cut.
  const std::vector<std::string_view>& cells() const { return cells_; }
  /// So many leading cells are known to equal those of the last cut.
  std::size_t repeated_cells() const { return repeated_; }

 private:
  std::size_t take_text(std::string_view text, char separator);
  template <char Separator>
  void cut_from(char* next);
  template <char Separator>
  char* cut_unusual_cell(char* begin);

  std::string text_;
  char separator_ = ',';
  std::vector<std::string_view> cells_;
  std::vector<std::size_t> ends_;  ///< By cell: the place of the separator that follows it.
  std::size_t intact_bytes_ = 0;   ///< How much of `text_` is as it was read, since escapes are undone in place.
  std::size_t repeated_ = 0;
};

}  // namespace portent
