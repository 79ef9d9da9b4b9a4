#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"

namespace portent {

/// A bare name such as "INPUT", not a flag.
bool is_positional(const Option& option);
bool takes_value(const Option& option);
bool is_repeatable(const Option& option);
/// "-o" and "--output".
std::vector<std::string> spellings_of(const Option& option);
/// "SPEC" or "table|csv|json"; empty for a switch.
std::string placeholder_of(const Option& option);
/// "-o, --output FILE", "INPUT...".
std::string signature_of(const Option& option);
/// "portent import INPUT... -o TRACE [OPTION]...".
std::string synopsis_of(const Command& command);

/// The commands of a group such as "devices"; all of them for an empty name.
std::vector<Command> commands_below(const std::vector<Command>& commands, std::string_view group);
/// The words that can follow `group`, each once: "list" and "show" after "devices".
std::vector<std::string> words_after(const std::vector<Command>& commands, std::string_view group);

/// An option's help, with its choices.
std::string option_help(const Option& option);

/// The words that would give the option the value that its target holds; none for an empty one.
std::vector<std::string> words_of(const Option& option);

/// Converts an option's values and puts them in its target. Throws UsageError.
void store_values(const Command& command, const Option& option, std::span<const std::string> values);

}  // namespace portent
