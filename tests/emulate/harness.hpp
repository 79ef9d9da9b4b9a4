#pragma once

#include <string>
#include <vector>

#include "tests/support/support.hpp"
#include "traces/trace.hpp"

namespace portent::test {

struct Emulated : Outcome {
  Trace trace;  ///< Empty if none was written.
};

/// The path of a file in programs/.
std::string program_source(const std::string& name);

/// Runs `portent emulate` with these options on this command.
Emulated emulate_program(const std::vector<std::string>& command, const std::vector<std::string>& options = {});

/// Builds a file of programs/ with nvcc and these options, and gives the program's path.
std::string build_with_nvcc(const TempDir& folder, const std::string& name, const std::vector<std::string>& options);

}  // namespace portent::test
