#include "base/csv_row.hpp"

#include <cstring>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

char* find_byte(char* from, char* end, char byte) {
  void* found = std::memchr(from, byte, static_cast<std::size_t>(end - from));
  return found != nullptr ? static_cast<char*>(found) : end;
}

std::string_view trimmed_cell(const char* begin, const char* end) {
  const std::string_view cell(begin, static_cast<std::size_t>(end - begin));
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  return begin == end || (is_visible(*begin) && is_visible(end[-1])) ? cell : trim(cell);
}

/// Unquotes, in place, the cell whose content starts at `next`, and moves `next` to the separator or the end after it.
/// Gives the end of the content, or null if the quote is never closed.
char* unquote_cell(char*& next, char* end, char separator) {
  char* written = next;
  const auto keep_until = [&](char* stop) {
    if (written != next) std::memmove(written, next, static_cast<std::size_t>(stop - next));
    written += stop - next;
    next = stop;
  };
  while (true) {
    keep_until(find_byte(next, end, '"'));
    if (next == end) return nullptr;
    ++next;
    if (next == end || *next == separator) return written;
    if (*next != '"') break;
    *written++ = *next++;
  }
  keep_until(find_byte(next, end, separator));
  return written;
}

}  // namespace

bool CsvRow::cut(std::string_view text, char separator) {
  text_ = text;
  cells_.clear();
  char* const end = text_.data() + text_.size();
  for (char* next = text_.data(); cells_.size() <= limits::columns; ++next) {
    while (*next == ' ' || (*next == '\t' && separator != '\t')) ++next;
    const bool quoted = *next == '"';
    char* const begin = quoted ? ++next : next;
    if (!quoted) next = find_byte(next, end, separator);
    const char* const content_end = quoted ? unquote_cell(next, end, separator) : next;
    if (content_end == nullptr) return false;
    cells_.push_back(trimmed_cell(begin, content_end));
    if (next == end) break;
  }
  return true;
}

}  // namespace portent
