#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "traces/ptx/run/machine.hpp"

namespace portent::ptx {

/// Tells one thread which clusters to run. Several threads may share it.
struct Roster {
  /// The next place in the grid, if any. `is_needed` says that all which the thread has begun wait for others.
  std::function<std::optional<std::int64_t>(bool is_needed)> next;
  std::function<void(Cluster& cluster, std::int64_t index)> before;
  std::function<void(Cluster& cluster)> after;
  /// Whether to leave a cluster unfinished.
  std::function<bool(Cluster& cluster)> abandons;
  /// Called from a catch block. The thread then ends.
  std::function<void(std::int64_t index)> failed;
  /// For each Cluster object, once it has been to its last place.
  std::function<void(Cluster& cluster)> retire;
};

/// Runs clusters one after the other and, where they wait for each other, in turns.
void work_through(const Launch& launch, MemoryLayer& memory, const Roster& roster);

}  // namespace portent::ptx
