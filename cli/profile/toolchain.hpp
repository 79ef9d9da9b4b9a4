#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "traces/trace.hpp"

namespace portent {

using CommandLine = std::vector<std::string>;

/// What to profile, and how.
struct ProfileRequest {
  CommandLine program;
  std::string folder;        ///< For the raw exports.
  std::int64_t samples = 1;  ///< Launches to count of each kernel and shape.
  std::string clock_control = "none";
  std::string chip;  ///< Whose counters to ask for; empty for this machine's GPU.
  bool wants_second_view = false;
};

/// One run of the program under a profiler.
struct ProfilePass {
  std::string purpose;  ///< "timeline", "counters".
  CommandLine command;
  std::string output;  ///< The file or folder that it writes.
};

/// One vendor's tools, as found on this machine.
struct Toolchain {
  /// Ways to time every launch, the best first. The next is tried if one leaves no output.
  std::function<std::vector<ProfilePass>(const ProfileRequest&)> timing_passes;
  /// Asks the tools which counters the GPU has. `timed` is the timing pass's result, or null before it has run.
  std::function<std::vector<ProfilePass>(const ProfileRequest&, const Trace* timed)> counter_passes;
  /// Prints a CSV row of power, use and clock for each GPU; empty without such a tool.
  CommandLine power_query;
  std::vector<std::string> warnings;  ///< What is missing, and what that costs.
  /// Times every launch at another core clock. Empty where the tools cannot set one.
  std::function<ProfilePass(const ProfileRequest&, const Trace* timed)> second_view;
  /// Follows the GPU's memory, which slows the program too much for the timeline's run. Empty where the tools cannot.
  std::function<ProfilePass(const ProfileRequest&)> memory_pass;
};

/// Nothing if none of the vendor's profilers is installed. With `assume_installed`, missing ones go by their bare
/// names.
std::optional<Toolchain> nvidia_toolchain(bool assume_installed);
std::optional<Toolchain> amd_toolchain(bool assume_installed);

/// That of `vendor` ("nvidia", "amd", or empty for whichever is installed). Throws Error if there is none, unless the
/// commands are only to be printed.
Toolchain find_toolchain(const std::string& vendor, bool is_dry_run);

/// All that a tool prints in answer to a question; empty if it cannot be run.
std::string ask_tool(const CommandLine& question);

/// Whether `word` occurs in `text` as a whole identifier.
bool mentions_word(const std::string& text, const std::string& word);

CommandLine followed_by(CommandLine command, const CommandLine& more);

}  // namespace portent
