#include "cli/help.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "cli/options.hpp"

namespace portent {
namespace {

constexpr std::size_t help_width = 100;

/// Fills lines with words, for a cursor that already stands in column `indent`. Line ends in the text are kept.
std::string filled(std::string_view text, std::size_t indent) {
  std::vector<std::string> lines;
  for (const std::string_view paragraph : split(text, '\n')) {
    lines.emplace_back();
    for (const std::string_view word : split(paragraph, ' ')) {
      if (!lines.back().empty() && indent + lines.back().size() + word.size() >= help_width) lines.emplace_back();
      lines.back().append(lines.back().empty() ? "" : " ").append(word);
    }
  }
  return join(lines, "\n" + std::string(indent, ' ')) + '\n';
}

using Definitions = std::vector<std::pair<std::string, std::string>>;

std::string definition_section(std::string_view title, const Definitions& entries, const TextStyle& style) {
  if (entries.empty()) return "";
  std::size_t width = 0;
  for (const auto& entry : entries) width = std::max(width, entry.first.size());
  std::string text = fmt::format("\n{}\n", heading(title, style));
  for (const auto& [term, meaning] : entries)
    text += fmt::format("  {:{}}  {}", term, width, filled(meaning, width + 4));
  return text;
}

std::string example_section(const std::vector<std::string>& examples, const TextStyle& style) {
  return fmt::format("\n{}\n  {}\n", heading("Examples:", style), join(examples, "\n  "));
}

}  // namespace

std::string_view program_version() { return PORTENT_VERSION; }

std::string option_help(const Option& option) {
  if (option.choices.empty() || option.value_name.empty()) return option.help;
  const std::string_view stop = option.help.ends_with('.') ? "" : ".";
  return fmt::format("{}{} One of: {}.", option.help, stop, join(option.choices, ", "));
}

std::string group_help(const std::vector<Command>& commands, std::string_view group, const TextStyle& style) {
  Definitions entries;
  std::vector<std::string> examples;
  for (const Command& command : commands_below(commands, group)) {
    entries.emplace_back(command.name, command.summary);
    const bool is_shown = !group.empty() || command.name == "predict";
    if (is_shown) examples.insert(examples.end(), command.examples.begin(), command.examples.end());
  }
  const std::string prefix = group.empty() ? "portent" : fmt::format("portent {}", group);
  return fmt::format("{}\n\n{} {} COMMAND [ARGUMENT]...\n{}{}\n{}", program_summary, heading("Usage:", style), prefix,
                     definition_section("Commands:", entries, style), example_section(examples, style),
                     "'portent COMMAND --help' describes a command, and 'portent --version' prints the version.\n");
}

std::string command_help(const Command& command, const TextStyle& style) {
  Definitions arguments;
  Definitions flags;
  for (const Option& option : command.options) {
    (is_positional(option) ? arguments : flags).emplace_back(signature_of(option), option_help(option));
  }
  flags.emplace_back("-h, --help", "Show this help.");
  const std::string description = command.description.empty() ? "" : "\n" + filled(command.description, 0);
  return fmt::format("{}\n\n{} {}\n{}{}{}{}", command.summary, heading("Usage:", style), synopsis_of(command),
                     description, definition_section("Arguments:", arguments, style),
                     definition_section("Options:", flags, style), example_section(command.examples, style));
}

std::string suggestion(std::string_view word, const std::vector<std::string>& candidates,
                       const std::string& otherwise) {
  const auto match = closest_match(word, candidates);
  return match ? fmt::format("did you mean {}?", quote(*match)) : otherwise;
}

}  // namespace portent
