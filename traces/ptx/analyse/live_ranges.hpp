#pragma once

#include <vector>

#include "traces/ptx/link/assembler.hpp"
#include "traces/ptx/link/program.hpp"

namespace portent::ptx {

/// Registers per thread, from the most values that are alive at once.
int estimate_registers(const Program& program, const std::vector<Mix>& mixes);

}  // namespace portent::ptx
