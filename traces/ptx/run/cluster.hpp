#pragma once

#include <cstdint>

#include "traces/ptx/run/machine.hpp"

namespace portent::ptx {

enum class Progress : std::uint8_t {
  done,
  running,
  stalled,  ///< Every warp polls memory that only another cluster can change.
};

/// Sets the cluster at the start of the kernel, at this place among the launch's clusters.
void start_cluster(Cluster& cluster, std::int64_t index);

/// Runs it for some milliseconds at most. Throws Error for whatever would fail or hang on a GPU.
Progress advance(Cluster& cluster);

/// Throws Error at the place where the cluster stands, since it has used up its budget.
[[noreturn]] void fail_unfinished(Cluster& cluster);

}  // namespace portent::ptx
