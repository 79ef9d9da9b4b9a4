#include "cli/profile/passes.hpp"

#include <fmt/format.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <fstream>
#include <string_view>

#include "base/io/process.hpp"
#include "base/text.hpp"
#include "cli/support/terminal.hpp"

namespace portent {
namespace {

constexpr std::array stopping_signals{SIGINT, SIGTERM};

// A signal handler can reach nothing but globals.
std::atomic<bool> interrupted = false;
std::atomic<int> running_profiler = 0;

void stop_profiler(int signal, siginfo_t* origin, void* /*context*/) {
  interrupted = true;
  // A terminal signals the profiler itself, and a second signal would keep it from saving its results.
  const bool is_from_terminal = origin->si_code == SI_KERNEL;
  if (const int profiler = running_profiler; profiler > 0 && !is_from_terminal) ::kill(profiler, signal);
}

void keep_tail(std::string& tail, std::string_view more) {
  constexpr std::size_t kept_bytes = 16384;
  tail += more;
  if (tail.size() > 2 * kept_bytes) tail.erase(0, tail.size() - kept_bytes);
}

// ncu writes its messages into its export.
std::string messages_in(const std::string& path) {
  std::string messages;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("==ERROR==")) keep_tail(messages, line.append("\n"));
  }
  return messages;
}

std::optional<Setback> setback_of(const ProfilePass& pass, const CommandLine& program, const ProcessResult& result,
                                  const std::string& messages) {
  if (interrupted || result.signal == SIGINT) {
    interrupted = true;
    return Setback{fmt::format("interrupted while collecting the {}", pass.purpose),
                   "for a quicker profile give the program less work"};
  }
  if (mentions_word(messages, "ERR_NVGPUCTRPERM")) {
    return Setback{"this user has no permission to read the GPU's counters (ERR_NVGPUCTRPERM)",
                   "run as root (in a container, with CAP_SYS_ADMIN), or have the nvidia module loaded with "
                   "NVreg_RestrictProfilingToAdminUsers=0"};
  }
  if (contains_ignoring_case(messages, "/dev/kfd") && contains_ignoring_case(messages, "permission denied")) {
    return Setback{"this user has no permission to use the GPU (/dev/kfd)", "join the groups render and video"};
  }
  if (result.status == 0) return std::nullopt;
  const std::string ending = result.signal != 0
                                 ? fmt::format("was ended by signal {} ({})", result.signal, ::strsignal(result.signal))
                                 : fmt::format("failed with exit status {}", result.status);
  return Setback{fmt::format("{} {} under {}", quote(program.front()), ending, pass.command.front()),
                 "see the messages above, and check that the program runs by itself"};
}

}  // namespace

InterruptGuard::InterruptGuard() {
  struct sigaction action{};
  action.sa_sigaction = stop_profiler;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  for (std::size_t i = 0; i < before_.size(); ++i) ::sigaction(stopping_signals.at(i), &action, &before_[i]);
}

InterruptGuard::~InterruptGuard() {
  for (std::size_t i = 0; i < before_.size(); ++i) ::sigaction(stopping_signals.at(i), &before_[i], nullptr);
}

bool was_interrupted() { return interrupted; }

std::optional<Setback> run_pass(const ProfilePass& pass, const CommandLine& program) {
  if (interrupted) return setback_of(pass, program, {}, {});
  std::string messages;
  const auto relay = [&](std::string_view text) {
    print_diagnostics(text);
    keep_tail(messages, text);
  };
  const ProcessResult result = run_process(
      pass.command,
      {.on_out = relay, .on_err = relay, .on_start = [](int pid) { running_profiler = pid; }, .collect = false});
  running_profiler = 0;
  if (pass.output.ends_with(".csv")) relay(messages_in(pass.output));
  return setback_of(pass, program, result, messages);
}

}  // namespace portent
