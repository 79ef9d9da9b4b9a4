#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.hpp"
#include "report/table.hpp"

namespace portent {

inline constexpr std::string_view program_summary =
    "Profile a GPU program once; predict its time, energy and bottleneck on every other GPU.";

/// "0.1.0".
std::string_view program_version();

/// Lists the commands of a group such as "devices", or of the whole program for an empty name.
std::string group_help(const std::vector<Command>& commands, std::string_view group, const TextStyle& style);
std::string command_help(const Command& command, const TextStyle& style);
/// An option's help, with its choices.
std::string option_help(const Option& option);

/// A remedy for a misspelt word: "did you mean 'predict'?", or `otherwise` if no candidate is near.
std::string suggestion(std::string_view word, const std::vector<std::string>& candidates, const std::string& otherwise);

}  // namespace portent
