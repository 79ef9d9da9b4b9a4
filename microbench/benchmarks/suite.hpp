#pragma once

#include <functional>
#include <ostream>
#include <vector>

#include "microbench/benchmarks/benchmark.hpp"

namespace portent::microbench {

/// In the order in which they run: energies need the idle power, and the L3's bandwidth needs its size.
std::vector<Benchmark> all_benchmarks();

/// Runs them in turn, whatever becomes of each, and starts none after `budget_s`. `save` is called after every one,
/// since a fault on a GPU can end the process. Returns whether none failed.
bool run_benchmarks(Session& session, const std::vector<Benchmark>& benchmarks, double budget_s, std::ostream& progress,
                    const std::function<void()>& save);

}  // namespace portent::microbench
