#include "cli/profile/toolchain.hpp"

#include <fmt/format.h>

#include <cctype>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "base/error.hpp"
#include "base/io/process.hpp"

namespace portent {
namespace {

bool has_only_amd_driver() {
  std::error_code ignored;
  return std::filesystem::exists("/dev/kfd", ignored) && !std::filesystem::exists("/dev/nvidiactl", ignored);
}

}  // namespace

Toolchain find_toolchain(const std::string& vendor, bool is_dry_run) {
  const std::optional<Toolchain> nvidia = vendor == "amd" ? std::nullopt : nvidia_toolchain(false);
  const std::optional<Toolchain> amd = vendor == "nvidia" ? std::nullopt : amd_toolchain(false);
  if (amd && (!nvidia || has_only_amd_driver())) return *amd;
  if (nvidia) return *nvidia;
  if (!is_dry_run) {
    const char* wanted = vendor == "amd" ? "rocprofv3" : vendor == "nvidia" ? "ncu or nsys" : "ncu, nsys or rocprofv3";
    throw Error(fmt::format("no profiler found: there is no {} on PATH, nor below CUDA_HOME or ROCM_PATH", wanted),
                "install Nsight Compute and Nsight Systems (NVIDIA) or ROCm 6.3 or later (AMD), or use --dry-run to "
                "print the commands for another machine");
  }
  Toolchain assumed = *(vendor == "amd" ? amd_toolchain(true) : nvidia_toolchain(true));
  assumed.warnings.push_back(fmt::format("no profiler found here, so these are {}'s commands; --vendor chooses",
                                         vendor == "amd" ? "AMD" : "NVIDIA"));
  return assumed;
}

std::string ask_tool(const CommandLine& question) {
  if (!find_program(question.front())) return {};
  const ProcessResult answer = run_process(question, {.input = ""});
  return answer.out + answer.err;
}

bool mentions_word(const std::string& text, const std::string& word) {
  const auto continues_word = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (std::size_t at = text.find(word); at != std::string::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !continues_word(at - 1)) && !continues_word(at + word.size())) return true;
  }
  return false;
}

CommandLine followed_by(CommandLine command, const CommandLine& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

}  // namespace portent
