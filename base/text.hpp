#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace portent {

/// Without leading and trailing white space, no-break spaces included.
std::string_view trim(std::string_view text);
/// ASCII letters in lower case.
std::string to_lower(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);
bool contains_ignoring_case(std::string_view text, std::string_view part);
/// Empty parts are kept.
std::vector<std::string_view> split(std::string_view text, char separator);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
/// Shell-style pattern with * and ?, ignoring case.
bool matches_glob(std::string_view pattern, std::string_view text);

/// Valid UTF-8 with no control character, fit for a terminal: others are written as \xNN.
std::string printable(std::string_view text);
/// A user's value for a message: printable, cut to a readable length, in single quotes.
std::string quote(std::string_view text);
/// The candidate that `word` is most likely a misspelling of.
std::optional<std::string> closest_match(std::string_view word, const std::vector<std::string>& candidates);

}  // namespace portent
