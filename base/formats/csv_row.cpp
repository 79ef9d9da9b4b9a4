#include "base/formats/csv_row.hpp"

// Lines come from Source, since the library's LineReader alone takes 2.5 ns a byte and holds 48 MiB.
#define CSV_IO_NO_THREAD
// clang-format off
#include <limits>  // The next header uses it without saying so.
#include <libfccp/csv.h>
// clang-format on

#include <algorithm>
#include <cstring>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

std::size_t common_start(std::string_view a, std::string_view b) {
  constexpr std::size_t step = 16;
  const std::size_t size = std::min(a.size(), b.size());
  std::size_t same = 0;
  while (same + step <= size && std::memcmp(a.data() + same, b.data() + same, step) == 0) same += step;
  while (same < size && a[same] == b[same]) ++same;
  return same;
}

}  // namespace

/// Keeps the cells that the text repeats, and gives the place of the next one.
std::size_t CsvRow::take_text(std::string_view text, char separator) {
  const bool keeps_cells = separator == separator_ && text.size() <= text_.capacity();
  const std::size_t same = keeps_cells ? common_start(text, std::string_view(text_).substr(0, intact_bytes_)) : 0;
  repeated_ = 0;
  while (repeated_ < ends_.size() && ends_[repeated_] < same) ++repeated_;
  cells_.resize(repeated_);
  ends_.resize(repeated_);
  text_.resize(same);
  text_.append(text.substr(same));
  // A zero byte stands for the end of the row.
  if (text.find('\0', same) != std::string_view::npos) std::ranges::replace(text_, '\0', '\x1A');
  separator_ = separator;
  intact_bytes_ = text_.size();
  return ends_.empty() ? 0 : ends_.back() + 1;
}

/// A quoted cell with doubled quotes or with text after its last, by fast-cpp-csv-parser. Gives its end.
template <char Separator>
char* CsvRow::cut_unusual_cell(char* begin) {
  using Quoted = io::double_quote_escape<Separator, '"'>;
  char* const next = begin + (Quoted::find_next_column_end(begin) - begin);
  intact_bytes_ = std::min(intact_bytes_, static_cast<std::size_t>(begin - text_.data()));
  char* end = begin + trim({begin, next}).size();
  Quoted::unescape(begin, end);
  cells_.push_back(trim({begin, end}));
  return next;
}

template <char Separator>
void CsvRow::cut_from(char* next) {
  char* const start = text_.data();
  char* const end = start + text_.size();
  const auto add = [this](const char* first, const char* last) {
    const std::string_view cell = trim({first, last});
    cells_.emplace_back(cell.data(), cell.size());
  };
  for (std::size_t count = cells_.size(); count <= limits::columns; ++count, ++next) {
    while (*next == ' ' || (*next == '\t' && Separator != '\t')) ++next;
    char* const begin = next;
    if (*begin != '"') {
      // A quote inside a cell, as in 5" disk, is a letter like any other.
      while (*next != Separator && *next != '\0') ++next;
      add(begin, next);
    } else if (auto* const close = static_cast<char*>(std::memchr(begin + 1, '"', end - begin - 1));
               close != nullptr && (close[1] == Separator || close + 1 == end)) {
      add(begin + 1, close);
      next = close + 1;
    } else {
      next = cut_unusual_cell<Separator>(begin);
    }
    ends_.push_back(next - start);
    if (next == end) break;
  }
}

bool CsvRow::cut(std::string_view text, char separator) try {
  const std::size_t kept_bytes = take_text(text, separator);
  char* const next = text_.data() + kept_bytes;
  separator == ','   ? cut_from<','>(next)
  : separator == ';' ? cut_from<';'>(next)
  : separator == '|' ? cut_from<'|'>(next)
                     : cut_from<'\t'>(next);
  return true;
} catch (const io::error::escaped_string_not_closed&) {
  return false;
}

}  // namespace portent
