#include "cli/parsing/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "api/support/checks.hpp"
#include "base/error.hpp"
#include "base/number.hpp"
#include "base/text.hpp"

namespace portent {
namespace {

void store_value(const Option& option, const std::string& value) {
  const std::string name = spellings_of(option).back();
  const std::string text = option.choices.empty() ? value : chosen(name, value, option.choices);
  if (auto* const* flag = std::get_if<bool*>(&option.target)) {
    // CLI11 gives a bare switch the value "true".
    if (value != "true") throw UsageError(name + " takes no value", "give it alone");
    **flag = true;
  }
  if (auto* const* one = std::get_if<std::string*>(&option.target)) **one = text;
  if (auto* const* many = std::get_if<std::vector<std::string>*>(&option.target)) (*many)->push_back(text);
  std::optional<double> number;
  if (auto* const* real = std::get_if<std::optional<double>*>(&option.target)) {
    number = ** real = parse_number(value);
    if (!number) refuse_value(name, value, "give a number");
  }
  if (auto* const* whole = std::get_if<std::optional<std::int64_t>*>(&option.target)) {
    **whole = parse_integer(value);
    if (!**whole) refuse_value(name, value, "give a whole number");
    number = static_cast<double>(***whole);
  }
  check_bounds(name, number, option.bounds.first, option.bounds.second);
}

/// As typed; a switch that is on has one, which is not typed.
struct HeldValues {
  using Values = std::vector<std::string>;

  Values operator()(const bool* is_on) const { return Values(*is_on ? 1 : 0); }
  Values operator()(const std::string* text) const { return text->empty() ? Values{} : Values{*text}; }
  Values operator()(const Values* texts) const { return *texts; }
  template <class Number>
  Values operator()(const std::optional<Number>* number) const {
    return *number ? Values{fmt::to_string(**number)} : Values{};
  }
};

}  // namespace

std::vector<std::string> words_of(const Option& option) {
  std::vector<std::string> words;
  for (std::string& value : std::visit(HeldValues{}, option.target)) {
    if (!is_positional(option)) words.push_back(spellings_of(option).back());
    if (takes_value(option)) words.push_back(std::move(value));
  }
  return words;
}

void store_values(const Command& command, const Option& option, std::span<const std::string> values) {
  const std::string flag = spellings_of(option).back();
  if (values.empty() && option.required)
    throw UsageError(signature_of(option) + " is missing", "usage: " + synopsis_of(command));
  if (values.size() > 1 && takes_value(option) && !is_repeatable(option))
    throw UsageError(fmt::format("{} is given {} times", flag, values.size()), "give it once");
  for (const std::string& value : values) {
    if (!is_positional(option) && (value.empty() || value.starts_with("--")))
      throw UsageError(flag + " has no value", "write " + signature_of(option));
    store_value(option, value);
  }
}

std::string option_help(const Option& option) {
  if (option.choices.empty() || option.value_name.empty()) return option.help;
  return fmt::format("{}{} One of: {}.", option.help, option.help.ends_with('.') ? "" : ".",
                     join(option.choices, ", "));
}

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
