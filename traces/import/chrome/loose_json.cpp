#include "traces/import/chrome/loose_json.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace portent {
namespace {

/// The length of the escape that `text` starts with; 0 if its backslash stands for itself.
std::size_t json_escape_size(std::string_view text) {
  constexpr std::size_t code_point_size = 6;
  if (text.size() < 2) return 0;
  if (text[1] != 'u') return std::string_view(R"("\/bfnrt)").find(text[1]) == std::string_view::npos ? 0 : 2;
  const std::string_view digits = text.substr(2, 4);
  const bool is_code_point =
      digits.size() == 4 && digits.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
  return is_code_point ? code_point_size : 0;
}

/// Moves the rest of a string, with its closing quote, from `loose` to `strict`.
void move_json_string(std::string_view& loose, std::string& strict) {
  while (!loose.empty()) {
    const char c = loose.front();
    const std::size_t escape = c == '\\' ? json_escape_size(loose) : 0;
    if (c == '\\') {
      strict += escape > 0 ? loose.substr(0, escape) : R"(\\)";
    } else {
      strict += static_cast<unsigned char>(c) < ' ' ? ' ' : c;
    }
    loose.remove_prefix(std::max<std::size_t>(escape, 1));
    if (c == '"') return;
  }
}

bool is_not_finite(std::string_view word) {
  constexpr std::array<std::string_view, 4> words{"inf", "infinity", "nan", "nan(ind)"};
  if (word.starts_with('-')) word.remove_prefix(1);
  return std::ranges::any_of(words, [word](std::string_view known) { return equals_ignoring_case(word, known); });
}

}  // namespace

std::string strict_json_of(std::string_view loose) {
  std::string strict;
  strict.reserve(loose.size());
  while (!loose.empty()) {
    const std::string_view token = loose.substr(0, std::max<std::size_t>(loose.find_first_of("\"{}[],: \t\r\n"), 1));
    loose.remove_prefix(token.size());
    strict += is_not_finite(token) ? "null" : token;
    if (token == "\"") move_json_string(loose, strict);
  }
  return strict;
}

}  // namespace portent
