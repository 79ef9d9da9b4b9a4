#include "base/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>
#include <utf8proc.h>

#include <algorithm>
#include <numeric>
#include <optional>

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

struct Character {
  std::string_view bytes;
  std::int32_t code = -1;  ///< Negative for a byte that is not well-formed UTF-8.
};

Character take_character(std::string_view& text) {
  Character next;
  const auto size = utf8proc_iterate(reinterpret_cast<const std::uint8_t*>(text.data()), std::ssize(text), &next.code);
  next.bytes = text.substr(0, std::max<std::ptrdiff_t>(size, 1));
  text.remove_prefix(next.bytes.size());
  return next;
}

/// Broken bytes, C0 and C1 controls, and the marks that reverse the direction of the text after them.
bool is_unprintable(std::int32_t code) {
  return code < 0x20 || (code >= 0x7F && code < 0xA0) || (code >= 0x202A && code <= 0x202E) ||
         (code >= 0x2066 && code <= 0x2069);
}

/// `replace` gives the text that stands for each character that is not printable ASCII.
template <class Replace>
std::string with_characters_replaced(std::string_view text, const Replace& replace) {
  std::string result;
  while (true) {
    const auto plain_end = std::ranges::find_if(text, [](char c) { return c < ' ' || c > '~'; });
    result.append(text.begin(), plain_end);
    text = {plain_end, text.end()};
    if (text.empty()) return result;
    result += replace(take_character(text));
  }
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

}  // namespace

std::string_view trim_padding(std::string_view text) {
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

std::string lower_case_letters(std::string_view text) {
  std::string letters = to_lower(text);
  std::erase_if(letters, [](char c) { return c < 'a' || c > 'z'; });
  return letters;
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

std::string join_first(std::vector<std::string> parts, std::size_t most) {
  if (parts.size() <= most + 1) return join(parts, ", ");
  const std::size_t others = parts.size() - most;
  parts.resize(most);
  return fmt::format("{} and {} more", join(parts, ", "), others);
}

bool matches_glob(std::string_view pattern, std::string_view text) {
  // Kernels' names hold brackets, so those stand for themselves.
  return ::fnmatch(fmt::to_string(fmt::join(split(pattern, '['), "[[]")).c_str(), std::string(text).c_str(),
                   FNM_CASEFOLD | FNM_NOESCAPE) == 0;
}

std::string printable(std::string_view text) {
  return with_characters_replaced(text, [](const Character& c) {
    const std::vector<std::uint8_t> bytes(c.bytes.begin(), c.bytes.end());
    return is_unprintable(c.code) ? fmt::format("\\x{:02x}", fmt::join(bytes, "\\x")) : std::string(c.bytes);
  });
}

std::string valid_utf8(std::string_view text) {
  return with_characters_replaced(text, [](const Character& c) { return c.code < 0 ? "\uFFFD" : c.bytes; });
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) width += utf8proc_charwidth(take_character(text).code);
  return width;
}

std::string_view whole_characters(std::string_view text, std::size_t most_bytes) {
  std::size_t size = 0;
  for (std::string_view rest = text; !rest.empty() && size + take_character(rest).bytes.size() <= most_bytes;) {
    size = text.size() - rest.size();
  }
  return text.substr(0, size);
}

std::string wrapped(std::string_view text, std::size_t indent) {
  constexpr std::size_t line_width = 100;
  std::vector<std::string> lines;
  for (const std::string_view paragraph : split(text, '\n')) {
    lines.emplace_back();
    for (const std::string_view word : split(paragraph, ' ')) {
      if (!lines.back().empty() && indent + lines.back().size() + word.size() >= line_width) lines.emplace_back();
      lines.back().append(lines.back().empty() ? "" : " ").append(word);
    }
  }
  return join(lines, "\n" + std::string(indent, ' ')) + '\n';
}

std::string quote(std::string_view text) {
  const std::string_view shown = whole_characters(text, 100);
  return fmt::format("'{}{}'", printable(shown), shown.size() < text.size() ? "..." : "");
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates,
                       const std::string& otherwise) {
  const auto match = closest_match(word, candidates);
  if (match) return fmt::format("did you mean {}?", quote(*match));
  return otherwise.empty() ? "use one of " + join(candidates, ", ") : otherwise;
}

}  // namespace portent
