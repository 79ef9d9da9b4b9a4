#pragma once

#include <optional>
#include <string>
#include <vector>

#include "devices/device.hpp"
#include "traces/trace.hpp"

namespace portent::emulation {

inline constexpr double default_budget_s = 60;

struct ProgramRequest {
  /// A program, or the sources of one, and then its arguments.
  std::vector<std::string> command;
  std::vector<std::string> nvcc_options;
  std::vector<std::string> catalogs;
  double budget_s = default_budget_s;
};

struct ProgramRun {
  std::optional<Trace> trace;  ///< Absent if no kernel ran.
  int status = 0;              ///< As a shell gives it.
  bool called_cuda = false;
  bool has_failed = false;  ///< The user has been told why.
};

/// Runs the program on the stand-in for the CUDA runtime, which answers as `device`. The program has our standard
/// streams, and the stand-in warns there. Throws Error if it cannot be built or run.
ProgramRun run_program(const ProgramRequest& request, const Device& device);

}  // namespace portent::emulation
