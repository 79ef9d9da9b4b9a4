#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace portent {

struct ProcessOptions {
  /// NAME=VALUE entries added to this process's environment.
  std::vector<std::string> environment;
  /// Standard input; without it the child shares ours.
  std::optional<std::string> input;
  /// Called with output as it arrives.
  std::function<void(std::string_view)> on_out;
  std::function<void(std::string_view)> on_err;
  std::function<void(int pid)> on_start;
  /// Whether the result holds the output, which a long run may have gigabytes of.
  bool collect = true;
};

struct ProcessResult {
  int status = 0;  ///< The exit status, or 128 + the signal.
  int signal = 0;  ///< The signal that ended it, or 0.
  std::string out;
  std::string err;
};

/// The path of an executable, searched on PATH unless the name has a slash.
std::optional<std::string> find_program(const std::string& name);
/// A program on PATH, or else below the toolkit's root: the value of `root_variable`, or `usual_root` if it is unset.
std::optional<std::string> find_tool(const std::string& name, const char* root_variable, const char* usual_root);
inline std::optional<std::string> find_cuda_tool(const std::string& name) {
  return find_tool(name, "CUDA_HOME", "/usr/local/cuda");
}
/// Runs a program to its end, never through a shell. Throws Error if it cannot be started.
ProcessResult run_process(const std::vector<std::string>& command, const ProcessOptions& options = {});
/// The same with our own standard streams, and these further NAME=VALUE entries. Ctrl-C stops the program and not us.
ProcessResult run_in_foreground(const std::vector<std::string>& command, const std::vector<std::string>& environment);

/// The command as a POSIX shell would need it typed.
std::string shell_line(const std::vector<std::string>& command);

}  // namespace portent
