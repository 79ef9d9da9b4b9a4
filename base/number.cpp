#include "base/number.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>

#include "base/text.hpp"

namespace portent {
namespace {

constexpr std::string_view typeset_minus = "\u2212";

template <class T>
std::optional<T> from_whole_text(std::string_view text) {
  T value{};
  const char* end = text.data() + text.size();
  const auto [stop, problem] = std::from_chars(std::to_address(text.begin()), end, value);
  if (problem != std::errc{} || stop != end) return std::nullopt;
  return value;
}

/// Moves the digits at the start of `text` to `plain`, and counts them.
std::size_t move_digits(std::string_view& text, std::string& plain) {
  std::size_t count = 0;
  while (count < text.size() && is_digit(text[count])) plain += text[count++];
  text.remove_prefix(count);
  return count;
}

std::size_t group_separator_size(std::string_view text, DecimalMark mark) {
  if (text.empty()) return 0;
  if (text[0] == (mark == DecimalMark::point ? ',' : '.') || text[0] == ' ' || text[0] == '\'') return 1;
  if (static_cast<unsigned char>(text[0]) < 0x80) return 0;
  for (const std::string_view separator : {"\u00A0", "\u202F", "\u2009", "\u2019"}) {
    if (text.starts_with(separator)) return separator.size();
  }
  return 0;
}

/// The number as C writes it: no padding, no digit groups, a point. Empty if its groups or its mark are out of place.
std::string plain_number(std::string_view text, DecimalMark mark) {
  text = trim(text);
  std::string plain;
  if (text.starts_with('-') || text.starts_with(typeset_minus)) {
    plain = '-';
    text.remove_prefix(text[0] == '-' ? 1 : typeset_minus.size());
  } else if (text.starts_with('+')) {
    text.remove_prefix(1);
  }
  const bool leading_zero = text.starts_with('0');
  const std::size_t first_group = move_digits(text, plain);
  while (const std::size_t size = group_separator_size(text, mark)) {
    text.remove_prefix(size);
    // No tool groups the digits before an exponent, so 8.200E+03 has a decimal point.
    if (std::ranges::any_of(text, [](char c) { return c == 'e' || c == 'E'; })) return {};
    if (leading_zero || first_group == 0 || first_group > 3 || move_digits(text, plain) != 3) return {};
  }
  if (text.starts_with(mark == DecimalMark::point ? '.' : ',')) {
    plain += '.';
    text.remove_prefix(1);
    move_digits(text, plain);
  }
  if (!text.empty() && text[0] != 'e' && text[0] != 'E') return {};
  return plain.append(text);
}

}  // namespace

std::optional<double> parse_number(std::string_view text, DecimalMark mark) {
  std::optional<double> value = mark == DecimalMark::point ? from_whole_text<double>(text) : std::nullopt;
  if (!value) value = from_whole_text<double>(plain_number(text, mark));
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> parse_integer(std::string_view text, DecimalMark mark) {
  if (const auto value = from_whole_text<std::int64_t>(text)) return value;
  const std::string plain = plain_number(text, mark);
  // Spreadsheets and data frames write whole numbers as 12.0.
  const std::size_t point = std::min(plain.find('.'), plain.size());
  if (plain.find_first_not_of('0', point + 1) != std::string::npos) return std::nullopt;
  return from_whole_text<std::int64_t>(std::string_view(plain).substr(0, point));
}

bool is_missing(std::string_view text) {
  static constexpr std::array<std::string_view, 18> words{"",     "-",    "--",   "\u2013", "\u2014",  "n/a",
                                                          "na",   "n.a.", "#n/a", "<na>",   "[n/a]",   "(!) n/a",
                                                          "none", "null", "nan",  "-nan",   "(!) nan", "(!) -nan"};
  text = trim(text);
  if (!text.empty() && is_digit(text[0])) return false;
  return std::ranges::any_of(words, [&](std::string_view word) { return equals_ignoring_case(text, word); });
}

void DecimalMarkVote::see(std::string_view cell) {
  if (cell.find_first_of(".,") == std::string_view::npos) return;
  const bool with_point = parse_number(cell, DecimalMark::point).has_value();
  const bool with_comma = parse_number(cell, DecimalMark::comma).has_value();
  if (with_point != with_comma) ++(with_point ? points_ : commas_);
}

std::optional<DecimalMark> DecimalMarkVote::proven() const {
  if (points_ == 0 && commas_ == 0) return std::nullopt;
  // A tie goes to the comma: versions such as 8.0 keep their point in every locale, while nothing else looks like 1,35.
  return points_ > commas_ ? DecimalMark::point : DecimalMark::comma;
}

}  // namespace portent
