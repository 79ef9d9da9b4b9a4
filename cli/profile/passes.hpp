#pragma once

#include <array>
#include <csignal>
#include <optional>
#include <string>

#include "cli/profile/toolchain.hpp"

namespace portent {

/// Why profiling stopped early.
struct Setback {
  std::string problem;
  std::string remedy;
};

/// While one exists, Ctrl-C and SIGTERM end the running profiler and not Portent, which then keeps what it has.
class InterruptGuard {
 public:
  InterruptGuard();
  ~InterruptGuard();
  InterruptGuard(const InterruptGuard&) = delete;
  InterruptGuard& operator=(const InterruptGuard&) = delete;

 private:
  std::array<struct sigaction, 2> before_{};
};

bool was_interrupted();

/// Runs the pass with its output on standard error. Nothing if all went well.
std::optional<Setback> run_pass(const ProfilePass& pass, const CommandLine& program);

}  // namespace portent
