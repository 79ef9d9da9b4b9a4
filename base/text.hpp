#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace portent {

std::string_view trim_padding(std::string_view text);

/// Without leading and trailing white space, no-break spaces included. Inline, since few cells of a table have any.
inline std::string_view trim(std::string_view text) {
  const auto is_visible = [](char c) { return c > ' ' && c <= '~'; };
  return text.empty() || (is_visible(text.front()) && is_visible(text.back())) ? text : trim_padding(text);
}
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
/// ASCII letters in lower case.
std::string to_lower(std::string_view text);
/// The same, with all else left out: "All-Reduce_2" gives "allreduce".
std::string lower_case_letters(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);
bool contains_ignoring_case(std::string_view text, std::string_view part);
/// Empty parts are kept.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// "a, b and 3 more". A single one past `most` is named too.
std::string join_first(std::vector<std::string> parts, std::size_t most);
/// Shell-style pattern with * and ?, ignoring case.
bool matches_glob(std::string_view pattern, std::string_view text);

/// Valid UTF-8 with no control character, fit for a terminal: others are written as \xNN.
std::string printable(std::string_view text);
/// A user's value for a message: printable, cut to a readable length, in single quotes.
std::string quote(std::string_view text);
/// With U+FFFD for each byte that is not well-formed.
std::string valid_utf8(std::string_view text);
/// In columns of a terminal.
std::size_t display_width(std::string_view text);
/// The longest start of the text that cuts no character in two.
std::string_view whole_characters(std::string_view text, std::size_t most_bytes);
/// Lines of up to 100 columns, for a cursor that already stands in column `indent`. Line ends in the text are kept.
std::string wrapped(std::string_view text, std::size_t indent);

/// A remedy for a misspelt word: "did you mean 'predict'?". If no candidate is near, `otherwise`, or else a list of
/// all.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates,
                       const std::string& otherwise = "");

}  // namespace portent
