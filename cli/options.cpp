#include "cli/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/text.hpp"

namespace portent {

bool is_positional(const Option& option) { return !option.name.starts_with('-'); }

bool takes_value(const Option& option) { return !std::holds_alternative<bool*>(option.target); }

bool is_repeatable(const Option& option) { return std::holds_alternative<std::vector<std::string>*>(option.target); }

std::vector<std::string> spellings_of(const Option& option) {
  const auto parts = split(option.name, ',');
  return {parts.begin(), parts.end()};
}

std::string placeholder_of(const Option& option) {
  if (!takes_value(option)) return "";
  if (!option.value_name.empty()) return option.value_name;
  return option.choices.empty() ? "VALUE" : join(option.choices, "|");
}

std::string signature_of(const Option& option) {
  if (is_positional(option)) return option.name + (is_repeatable(option) ? "..." : "");
  const std::string flags = join(spellings_of(option), ", ");
  return takes_value(option) ? fmt::format("{} {}", flags, placeholder_of(option)) : flags;
}

std::string synopsis_of(const Command& command) {
  std::string positionals;
  std::string flags;
  std::string wrapped;  // Another program's command line, which must come last.
  for (const Option& option : command.options) {
    if (option.name == "COMMAND") {
      wrapped = fmt::format(" -- {}", signature_of(option));
    } else if (is_positional(option)) {
      positionals += fmt::format(fmt::runtime(option.required ? " {}" : " [{}]"), signature_of(option));
    } else if (option.required) {
      flags += fmt::format(" {} {}", spellings_of(option).front(), placeholder_of(option));
    }
  }
  const bool has_more = std::ranges::any_of(
      command.options, [](const Option& option) { return !is_positional(option) && !option.required; });
  return fmt::format("portent {}{}{}{}{}", command.name, positionals, flags, has_more ? " [OPTION]..." : "", wrapped);
}

std::vector<Command> commands_below(const std::vector<Command>& commands, std::string_view group) {
  const std::string prefix = group.empty() ? "" : fmt::format("{} ", group);
  std::vector<Command> below;
  std::ranges::copy_if(commands, std::back_inserter(below),
                       [&](const Command& command) { return command.name.starts_with(prefix); });
  return below;
}

std::vector<std::string> words_after(const std::vector<Command>& commands, std::string_view group) {
  std::vector<std::string> words;
  for (const Command& command : commands_below(commands, group)) {
    const std::string_view word = split(command.name, ' ')[group.empty() ? 0 : 1];
    if (std::ranges::find(words, word) == words.end()) words.emplace_back(word);
  }
  return words;
}

}  // namespace portent
