#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace portent {

/// Cuts one row of a table into cells, by RFC 4180 with padding and stray quotes allowed.
class CsvRow {
 public:
  /// False if the text ends inside a quoted cell. It stops one cell past limits::columns.
  bool cut(std::string_view text, char separator);
  /// Trimmed and unquoted; valid until the next cut.
  const std::vector<std::string_view>& cells() const { return cells_; }

 private:
  std::string text_;
  std::vector<std::string_view> cells_;
};

}  // namespace portent
