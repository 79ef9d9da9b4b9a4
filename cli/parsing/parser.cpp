#include "cli/parsing/parser.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <span>

#include "base/error.hpp"
#include "base/io/process.hpp"
#include "base/text.hpp"
#include "cli/parsing/options.hpp"
#include "cli/support/terminal.hpp"

namespace portent {
namespace {

using Words = std::vector<std::string>;

Words invoked_words;

/// The page of a command or of a group of commands.
std::string help_page(const std::vector<Command>& commands, const std::string& name, const TextStyle& style) {
  std::string page;
  const auto add_section = [&](std::string_view title, const std::vector<std::array<std::string, 2>>& entries) {
    std::size_t width = 0;
    for (const auto& entry : entries) width = std::max(width, entry[0].size());
    if (!entries.empty()) page += fmt::format("\n{}\n", heading(title, style));
    for (const auto& [term, meaning] : entries)
      page += fmt::format("  {:{}}  {}", term, width, wrapped(meaning, width + 4));
  };
  std::array<std::vector<std::array<std::string, 2>>, 3> entries;  // Commands, arguments and options.
  Command shown{
      .summary = std::string(program_summary),
      .description = "'portent COMMAND --help' describes a command, and 'portent --version' prints the version."};
  std::string synopsis = fmt::format("portent {}COMMAND [ARGUMENT]...", name.empty() ? "" : name + " ");
  for (const Command& command : commands_below(commands, name)) {
    entries[0].push_back({command.name, command.summary});
    if (!name.empty() || command.name == "predict")
      std::ranges::copy(command.examples, std::back_inserter(shown.examples));
  }
  if (const auto command = std::ranges::find(commands, name, &Command::name); command != commands.end()) {
    shown = *command;
    synopsis = synopsis_of(shown);
    for (const Option& option : shown.options)
      entries[is_positional(option) ? 1 : 2].push_back({signature_of(option), option_help(option)});
    entries[2].push_back({"-h, --help", "Show this help."});
  }
  page = fmt::format("{}\n\n{} {}\n", shown.summary, heading("Usage:", style), synopsis);
  if (!shown.description.empty()) page += "\n" + wrapped(shown.description, 0);
  add_section("Commands:", entries[0]);
  add_section("Arguments:", entries[1]);
  add_section("Options:", entries[2]);
  return fmt::format("{}\n{}\n  {}\n", page, heading("Examples:", style), join(shown.examples, "\n  "));
}

/// Declares the commands below `group` as subcommands, and their flags.
void declare(CLI::App& app, const std::vector<Command>& commands, const std::string& group) {
  app.set_help_flag();
  app.allow_extras()->require_subcommand(0, 1);
  for (const std::string& word : words_after(commands, group)) {
    declare(*app.add_subcommand(word), commands, group.empty() ? word : fmt::format("{} {}", group, word));
  }
  const auto command = std::ranges::find(commands, group, &Command::name);
  for (const Option& option : command != commands.end() ? std::span(command->options) : std::span<const Option>()) {
    if (!is_positional(option))
      (takes_value(option) ? app.add_option(option.name) : app.add_flag(option.name))->take_all();
  }
}

void refuse_unknown_flags(const Command& command, const Words& leftovers) {
  Words known{"--help"};
  for (const Option& option : command.options) known.push_back(spellings_of(option).back());
  for (const std::string& word : leftovers) {
    if (word.size() < 2 || !word.starts_with('-')) continue;
    const std::string flag = word.substr(0, word.find('='));
    throw UsageError(fmt::format("{} has no option {}", command.name, quote(flag)),
                     suggestion(flag, known, fmt::format("see 'portent {} --help'", command.name)));
  }
}

// Positional words are CLI11's leftovers: it would split one such as "[1,2]", and paths and wrapped commands must pass
// whole.
void store_arguments(const Command& command, const CLI::App& app, std::span<const std::string> after_flags) {
  Words words = app.remaining();
  refuse_unknown_flags(command, words);
  words.insert(words.end(), after_flags.begin(), after_flags.end());
  std::span<const std::string> rest = words;
  for (const Option& option : command.options) {
    const std::size_t count = !is_positional(option)  ? 0
                              : is_repeatable(option) ? rest.size()
                                                      : std::min<std::size_t>(1, rest.size());
    store_values(command, option,
                 is_positional(option) ? rest.first(count) : app.get_option(spellings_of(option).back())->results());
    rest = rest.subspan(count);
  }
  if (!rest.empty())
    throw UsageError(fmt::format("{} is not expected here", quote(rest.front())), "usage: " + synopsis_of(command));
}

[[noreturn]] void refuse_command(const std::string& group, const Words& choices, const Words& words) {
  if (words.empty()) throw UsageError(fmt::format("{} needs a command", group), suggestion("", choices));
  if (!words[0].starts_with('-')) throw UsageError("unknown command " + quote(words[0]), suggestion(words[0], choices));
  throw UsageError("a command must come before " + quote(words[0]),
                   suggestion(words[0], {"--help", "--version"}, suggestion("", choices)));
}

}  // namespace

int run_command_line(const Words& words) {
  invoked_words = words;
  const std::vector<Command> commands = registered_commands();
  if (words.empty()) return print_diagnostics(help_page(commands, "", {})), 2;
  const auto flags_end = std::ranges::find(words, "--");
  const auto has_flag = [&](std::string_view flag) { return std::find(words.begin(), flags_end, flag) != flags_end; };
  if (has_flag("--version")) return print(fmt::format("portent {}\n", program_version())), 0;
  const bool asks_for_help = words[0] == "help" || has_flag("--help") || has_flag("-h");

  CLI::App program;
  declare(program, commands, "");
  try {
    Words reversed(std::make_reverse_iterator(flags_end), words.rend() - (words[0] == "help" ? 1 : 0));
    program.parse(reversed);
  } catch (const CLI::ParseError& error) {
    const bool lacks_value = error.get_name() == "ArgumentMismatch";
    if (!asks_for_help)
      throw UsageError(printable(lacks_value ? *(flags_end - 1) + " has no value" : error.what()),
                       "add --help to see the options");
  }
  const CLI::App* app = &program;
  Words path;
  for (; app->remaining().empty() && !app->get_subcommands().empty(); path.push_back(app->get_name()))
    app = app->get_subcommands()[0];
  const std::string name = join(path, " ");
  const auto command = std::ranges::find(commands, name, &Command::name);
  const Words unknown = command == commands.end() ? app->remaining() : Words();
  if (asks_for_help && (unknown.empty() || unknown[0].starts_with('-')))
    return print(help_page(commands, name, output_style())), 0;
  if (command == commands.end()) refuse_command(name, words_after(commands, name), unknown);
  store_arguments(*command, *app, {flags_end + (flags_end == words.end() ? 0 : 1), words.end()});
  return command->run();
}

PageOrigin page_origin() {
  Words command{"portent"};
  for (const std::string& word : invoked_words) {
    const std::size_t flag_length = word.starts_with("--") ? word.find('=') + 1 : word.starts_with("-o") ? 2 : 0;
    command.push_back(to_lower(word).ends_with(".html") ? word.substr(0, flag_length).append("PAGE.html") : word);
  }
  return {shell_line(command), std::string(program_version())};
}

}  // namespace portent
