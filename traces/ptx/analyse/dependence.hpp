#pragma once

#include <vector>

#include "traces/ptx/analyse/counts.hpp"
#include "traces/ptx/link/assembler.hpp"
#include "traces/ptx/link/program.hpp"

namespace portent::ptx {

struct Parallelism {
  double instructions = 1;  ///< Machine instructions over the longest chain of dependent ones.
  double loads = 1;         ///< Global loads over the longest chain of dependent ones.
};

/// From the dependence graph of each stretch of code between branches and barriers, weighted by how often it ran.
Parallelism parallelism_of(const Program& program, const std::vector<Mix>& mixes, const Counts& counts);

}  // namespace portent::ptx
