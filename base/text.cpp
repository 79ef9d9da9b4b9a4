#include "base/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/utf8.hpp"

namespace portent {
namespace {

constexpr std::string_view no_break_space = "\u00A0";
constexpr std::string_view narrow_no_break_space = "\u202F";
/// Files that were joined end to end carry byte-order marks at the start of inner lines.
constexpr std::string_view zero_width_no_break_space = "\uFEFF";

char lower_letter(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }
bool same_letter(char a, char b) { return lower_letter(a) == lower_letter(b); }

/// The bytes of white space at one end of `text`, whose outermost byte is `edge`.
template <class HasAtEnd>
std::size_t space_size(char edge, HasAtEnd has_at_end) {
  if (edge == ' ' || (edge >= '\t' && edge <= '\r')) return 1;
  if (static_cast<unsigned char>(edge) < 0x80) return 0;
  for (const std::string_view space : {no_break_space, narrow_no_break_space, zero_width_no_break_space}) {
    if (has_at_end(space)) return space.size();
  }
  return 0;
}

/// C0 and C1 controls, and the marks that reverse the direction of the text after them.
bool is_control_character(std::string_view character) {
  return character < " " || character == "\x7F" || (character >= "\xC2\x80" && character <= "\xC2\x9F") ||
         (character.starts_with("\xE2\x80") && character[2] >= '\xAA' && character[2] <= '\xAE') ||
         (character.starts_with("\xE2\x81") && character[2] >= '\xA6' && character[2] <= '\xA9');
}

/// Insertions, deletions, replacements and swaps of neighbours, ignoring case (optimal string alignment).
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1)});
      if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1])) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string_view trim(std::string_view text) {
  while (!text.empty()) {
    const std::size_t size = space_size(text.front(), [&](std::string_view space) { return text.starts_with(space); });
    if (size == 0) break;
    text.remove_prefix(size);
  }
  while (!text.empty()) {
    const std::size_t size = space_size(text.back(), [&](std::string_view space) { return text.ends_with(space); });
    if (size == 0) break;
    text.remove_suffix(size);
  }
  return text;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = lower_letter(c);
  return lower;
}

bool equals_ignoring_case(std::string_view a, std::string_view b) {
  return a.size() == b.size() && std::equal(a.begin(), a.end(), b.begin(), same_letter);
}

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  return part.empty() || std::search(text.begin(), text.end(), part.begin(), part.end(), same_letter) != text.end();
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t end = text.find(separator); end != std::string_view::npos; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return fmt::to_string(fmt::join(parts, separator));
}

bool matches_glob(std::string_view pattern, std::string_view text) {
  // Only the latest star ever needs to take more text, so the time is at most the product of the lengths.
  std::optional<std::size_t> after_star;
  std::size_t star_end = 0;
  std::size_t p = 0;
  for (std::size_t t = 0; t < text.size();) {
    if (p < pattern.size() && pattern[p] == '*') {
      after_star = ++p;
      star_end = t;
    } else if (p < pattern.size() && (pattern[p] == '?' || same_letter(pattern[p], text[t]))) {
      ++p;
      ++t;
    } else if (after_star) {
      p = *after_star;
      t = ++star_end;
    } else {
      return false;
    }
  }
  return pattern.find_first_not_of('*', p) == std::string_view::npos;
}

std::string printable(std::string_view text) {
  std::string result;
  result.reserve(text.size());
  while (!text.empty()) {
    const std::size_t size = utf8_character_size(text);
    const std::string_view character = text.substr(0, std::max<std::size_t>(size, 1));
    if (size == 0 || is_control_character(character)) {
      for (const char byte : character) result += fmt::format("\\x{:02x}", static_cast<unsigned char>(byte));
    } else {
      result += character;
    }
    text.remove_prefix(character.size());
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 100;
  std::size_t end = 0;
  while (end < std::min(text.size(), longest)) end += std::max<std::size_t>(utf8_character_size(text.substr(end)), 1);
  return fmt::format("'{}{}'", printable(text.substr(0, end)), end < text.size() ? "..." : "");
}

std::optional<std::string> closest_match(std::string_view word, const std::vector<std::string>& candidates) {
  std::optional<std::string> best;
  std::size_t best_distance = (word.size() + 2) / 3 + 1;
  for (const std::string& candidate : candidates) {
    if (word.size() > 2 * candidate.size() + 2) continue;
    const std::size_t distance = edit_distance(word, candidate);
    if (distance < best_distance) {
      best = candidate;
      best_distance = distance;
    }
  }
  if (best || word.size() < 3) return best;
  const auto longer = std::ranges::find_if(candidates, [&](const auto& c) { return contains_ignoring_case(c, word); });
  return longer == candidates.end() ? std::nullopt : std::optional(*longer);
}

}  // namespace portent
