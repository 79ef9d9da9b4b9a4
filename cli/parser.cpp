#include "cli/parser.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "cli/help.hpp"
#include "cli/options.hpp"

namespace portent {
namespace {

std::string chosen_value(const Option& option, const std::string& value) {
  if (option.choices.empty()) return value;
  for (const std::string& choice : option.choices) {
    if (equals_ignoring_case(choice, value)) return choice;
  }
  throw UsageError(fmt::format("{} cannot be {}", spellings_of(option).back(), quote(value)),
                   suggestion(value, option.choices, fmt::format("use one of {}", join(option.choices, ", "))));
}

/// Converts one value to the type of an option's target.
struct ValueStore {
  const Option& option;
  const std::string& value;

  /// CLI11 gives a bare switch the value "true".
  void operator()(bool* target) const {
    if (value != "true")
      throw UsageError(fmt::format("{} takes no value", spellings_of(option).back()), "give it alone");
    *target = true;
  }
  void operator()(std::string* target) const { *target = chosen_value(option, value); }
  void operator()(std::vector<std::string>* target) const { target->push_back(chosen_value(option, value)); }
  void operator()(std::optional<double>* target) const { *target = checked(parse_number(value), "a number"); }
  void operator()(std::optional<std::int64_t>* target) const {
    *target = checked(parse_integer(value), "a whole number");
  }

  template <class T>
  T checked(std::optional<T> number, std::string_view kind) const {
    if (number) return *number;
    throw UsageError(fmt::format("{} cannot be {}", spellings_of(option).back(), quote(value)),
                     fmt::format("give {}", kind));
  }
};

void store_values(const Command& command, const Option& option, std::span<const std::string> values) {
  if (values.empty() && option.required) {
    throw UsageError(fmt::format("{} is missing", signature_of(option)), "usage: " + synopsis_of(command));
  }
  if (values.size() > 1 && takes_value(option) && !is_repeatable(option)) {
    throw UsageError(fmt::format("{} is given {} times", spellings_of(option).back(), values.size()), "give it once");
  }
  for (const std::string& value : values) {
    if (!is_positional(option) && (value.empty() || value.starts_with("--"))) {
      throw UsageError(fmt::format("{} has no value", spellings_of(option).back()), "write " + signature_of(option));
    }
    std::visit(ValueStore{option, value}, option.target);
  }
}

std::string help_hint(const Command& command) { return fmt::format("see 'portent {} --help'", command.name); }

void refuse_unknown_flags(const Command& command, const std::vector<std::string>& leftovers) {
  std::vector<std::string> known{"--help"};
  for (const Option& option : command.options) {
    if (!is_positional(option)) known.push_back(spellings_of(option).back());
  }
  for (const std::string& word : leftovers) {
    if (word.size() < 2 || !word.starts_with('-')) continue;
    const std::string flag = word.substr(0, word.find('='));
    throw UsageError(fmt::format("{} has no option {}", command.name, quote(flag)),
                     suggestion(flag, known, help_hint(command)));
  }
}

void declare_flags(CLI::App& app, const Command& command) {
  app.set_help_flag();
  app.allow_extras();
  for (const Option& option : command.options) {
    if (is_positional(option)) continue;
    CLI::Option* flag = takes_value(option) ? app.add_option(option.name) : app.add_flag(option.name);
    flag->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
}

void store_positionals(const Command& command, std::span<const std::string> words) {
  for (const Option& option : command.options) {
    if (!is_positional(option)) continue;
    const std::size_t count = is_repeatable(option) ? words.size() : std::min<std::size_t>(1, words.size());
    store_values(command, option, words.first(count));
    words = words.subspan(count);
  }
  if (!words.empty()) {
    throw UsageError(fmt::format("{} is not expected here", quote(words.front())), "usage: " + synopsis_of(command));
  }
}

}  // namespace

// CLI11 reads the flags only: it would split a positional such as "[1,2]", and paths and wrapped commands must pass
// whole.
void parse_arguments(const Command& command, const std::vector<std::string>& words) {
  const auto flags_end = std::ranges::find(words, "--");
  CLI::App app;
  declare_flags(app, command);
  try {
    std::vector<std::string> reversed(std::make_reverse_iterator(flags_end), words.rend());
    app.parse(reversed);
  } catch (const CLI::ArgumentMismatch&) {
    throw UsageError(fmt::format("{} has no value", printable(*(flags_end - 1))), help_hint(command));
  } catch (const CLI::ParseError& error) {
    throw UsageError(printable(trim(error.what())), help_hint(command));
  }

  std::vector<std::string> positionals = app.remaining();
  refuse_unknown_flags(command, positionals);
  if (flags_end != words.end()) positionals.insert(positionals.end(), flags_end + 1, words.end());
  store_positionals(command, positionals);
  for (const Option& option : command.options) {
    if (!is_positional(option)) store_values(command, option, app.get_option(spellings_of(option).back())->results());
  }
}

}  // namespace portent
