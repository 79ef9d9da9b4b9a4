#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/common.hpp"
#include "cli/help.hpp"
#include "cli/invocation.hpp"
#include "cli/options.hpp"
#include "cli/parser.hpp"
#include "cli/terminal.hpp"

namespace portent {
namespace {

constexpr int bad_input_status = 1;
constexpr int bad_usage_status = 2;

using Words = std::vector<std::string>;

bool has_flag(const Words& words, std::string_view flag) {
  return std::ranges::find(words, flag) < std::ranges::find(words, "--");
}

int print_and_succeed(const std::string& text) {
  print(text);
  return 0;
}

UsageError no_such_command(const std::vector<Command>& commands, const std::string& group, const std::string& word) {
  const Words choices = words_after(commands, group);
  const std::string remedy = fmt::format("use one of {}", join(choices, ", "));
  if (word.empty()) return {fmt::format("{} needs a command", group), remedy};
  if (word.starts_with('-')) {
    return {fmt::format("a command must come before {}", quote(word)),
            suggestion(word, {"--help", "--version"}, remedy)};
  }
  return {fmt::format("unknown command {}", quote(word)), suggestion(word, choices, remedy)};
}

/// Moves the words that name a command or a group of commands out of `words`.
std::string take_command_name(const std::vector<Command>& commands, Words& words) {
  Words name;
  while (!words.empty()) {
    const Words choices = words_after(commands, join(name, " "));
    if (std::ranges::find(choices, words.front()) == choices.end()) break;
    name.push_back(words.front());
    words.erase(words.begin());
  }
  return join(name, " ");
}

int run_command_line(Words words) {
  remember_invocation(words);
  const std::vector<Command> commands = registered_commands();
  if (words.empty()) {
    print_diagnostics(group_help(commands, "", {}));
    return bad_usage_status;
  }
  if (has_flag(words, "--version")) return print_and_succeed(fmt::format("portent {}\n", program_version()));
  const bool asks_for_help = words.front() == "help" || has_flag(words, "--help") || has_flag(words, "-h");
  if (words.front() == "help") words.erase(words.begin());

  const std::string name = take_command_name(commands, words);
  const auto command = std::ranges::find(commands, name, &Command::name);
  if (command == commands.end()) {
    const std::string next = words.empty() ? "" : words.front();
    if (!asks_for_help || !(next.empty() || next.starts_with('-'))) throw no_such_command(commands, name, next);
    return print_and_succeed(group_help(commands, name, output_style()));
  }
  if (asks_for_help) return print_and_succeed(command_help(*command, output_style()));
  parse_arguments(*command, words);
  return command->run();
}

int fail_with(std::string_view message, int status) {
  print_error(message);
  return status;
}

}  // namespace
}  // namespace portent

int main(int argc, char** argv) {
  using namespace portent;
  // A reader that leaves early (`| head`) ends the program quietly, even under a parent that ignores the signal.
  std::signal(SIGPIPE, SIG_DFL);
  try {
    return run_command_line({argv + std::min(argc, 1), argv + argc});
  } catch (const UsageError& error) {
    return fail_with(error.what(), bad_usage_status);
  } catch (const Error& error) {
    return fail_with(error.what(), bad_input_status);
  } catch (const std::bad_alloc&) {
    return fail_with("out of memory; try fewer devices or a shorter profile", bad_input_status);
  } catch (const std::exception& error) {
    return fail_with(fmt::format("unexpected failure: {}", error.what()), bad_input_status);
  }
}
