#include "traces/kernel_name.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/erase.hpp>
#include <cctype>
#include <map>

#include "base/text.hpp"

namespace portent {
namespace {

/// A parenthesis after a space, as in "Memcpy HtoD (Pinned)", is part of the name.
std::string_view without_argument_list(std::string_view name) {
  if (!name.ends_with(')')) return name;
  int depth = 0;
  for (std::size_t i = name.size() - 1; i > 0; --i) {
    depth += static_cast<int>(name[i] == ')') - static_cast<int>(name[i] == '(');
    if (depth == 0) return name[i - 1] == ' ' ? name : name.substr(0, i);
  }
  return name;
}

/// Template arguments nested deeper than `kept_depth` become "...". Unbalanced brackets are not a template.
std::string with_folded_templates(std::string_view name, int kept_depth) {
  std::string folded;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '>' && depth > 0) --depth;
    if (depth <= kept_depth) folded.push_back(letter);
    if (letter == '<' && depth++ == kept_depth) folded.append("...");
  }
  return depth == 0 ? folded : std::string(name);
}

std::string without_namespaces(std::string_view name) {
  constexpr std::string_view delimiters = "<>(), *&";
  std::string rest;
  std::size_t word_start = 0;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name.substr(i).starts_with("::") && rest.size() > word_start) {
      rest.resize(word_start);
      ++i;
      continue;
    }
    rest.push_back(name[i]);
    if (delimiters.find(name[i]) != std::string_view::npos) word_start = rest.size();
  }
  return rest;
}

/// Generated names often differ only in a suffix, so the end is kept as well as the start.
std::string cut_name(const std::string& name, std::size_t width) {
  if (name.size() <= width || width <= 3) return name;
  const std::size_t kept_end = (width - 3) / 3;
  std::size_t end = name.size() - kept_end;
  while (whole_characters(name, end).size() < end) ++end;
  return fmt::format("{}...{}", whole_characters(name, width - 3 - kept_end), name.substr(end));
}

/// The start of the word in which two names first differ, or near it.
std::size_t start_of_difference(std::string_view a, std::string_view b) {
  constexpr std::size_t most_context = 8;
  const auto differs = static_cast<std::size_t>(std::ranges::mismatch(a, b).in1 - a.begin());
  std::size_t start = differs;
  while (start > 0 && differs - start < most_context && std::isalnum(static_cast<unsigned char>(a[start - 1])) != 0)
    --start;
  return whole_characters(a, start).size();
}

/// Adds to each label that different names share the part in which they first differ. Gives whether there was any.
bool add_differences(const std::vector<std::string_view>& names, bool cuts_labels, std::vector<std::string>& labels) {
  constexpr std::size_t kept_start = 29;
  constexpr std::size_t shown_difference = 16;
  std::map<std::string, std::vector<std::size_t>> by_label;
  for (std::size_t i = 0; i < labels.size(); ++i) by_label[labels[i]].push_back(i);
  bool has_added = false;
  for (const auto& [label, alike] : by_label) {
    const auto [first, last] = std::ranges::minmax(alike, {}, [&](std::size_t i) { return names[i]; });
    if (names[first] == names[last]) continue;
    const std::size_t start = start_of_difference(names[first], names[last]);
    for (const std::size_t i : alike) {
      labels[i] = fmt::format("{}...{}", cuts_labels ? whole_characters(label, kept_start) : std::string_view(label),
                              whole_characters(names[i].substr(start), shown_difference));
    }
    has_added = true;
  }
  return has_added;
}

}  // namespace

std::string without_anonymous_namespaces(std::string_view name) {
  std::string text(name);
  for (const char* spelling : {"(anonymous namespace)::", "<unnamed>::", "unnamed>::"})
    boost::erase_all(text, spelling);
  return text;
}

std::string short_kernel_name(const std::string& name, std::size_t width) {
  const std::string named = without_anonymous_namespaces(trim(name));
  std::string_view bare = without_argument_list(named);
  if (bare.starts_with("void ")) bare.remove_prefix(5);
  if (bare.size() <= width) return std::string(bare);

  // Namespaces go first: in libraries, the template arguments are what tells one kernel from the next.
  std::string unqualified = without_namespaces(bare);
  if (unqualified.size() <= width) return unqualified;
  return cut_name(with_folded_templates(unqualified, 1), width);
}

std::vector<std::string> short_kernel_names(const std::vector<std::string_view>& names) {
  constexpr int most_differences = 4;
  std::vector<std::string> labels;
  labels.reserve(names.size());
  for (const std::string_view name : names) labels.push_back(short_kernel_name(std::string(name)));
  int shown = 0;
  while (shown < most_differences && add_differences(names, shown == 0, labels)) ++shown;
  return labels;
}

}  // namespace portent
