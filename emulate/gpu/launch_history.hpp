#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "traces/ptx/describe.hpp"

namespace portent::emulation {

struct TracedKernel {
  std::int32_t number = 0;  ///< In the journal.
  double time_s = 0;
  double footprint_bytes = 0;
};

/// A kernel with the shape of a launch.
struct LaunchKind {
  const ptx::LinkedKernel* kernel = nullptr;
  Dim3 grid{};
  Dim3 block{};
  Dim3 cluster{1, 1, 1};
  std::size_t shared_bytes = 0;  ///< Dynamic.

  auto operator<=>(const LaunchKind&) const = default;
};

/// Launches of one kind that do equal work.
struct Variant {
  TracedKernel traced;
  double warp_instructions = 0;
  double thread_instructions = 0;
  bool is_steered_by_stale_data = false;
  std::shared_ptr<const ptx::GridRun> analysis;  ///< Null if it took that of another.
};

struct UsedBuffer {
  std::uint64_t address = 0;
  ptx::BufferAccess access;
  std::uint64_t version = 0;  ///< After the launch.
};

/// What a launch came to.
struct LaunchOutcome {
  const Variant* variant = nullptr;
  std::vector<UsedBuffer> buffers;
  bool is_whole = false;
};

struct KindHistory {
  std::deque<Variant> variants;
  LaunchOutcome last;
  std::map<std::string, LaunchOutcome> by_parameters;  ///< Of recent launches.
  bool wants_analysis = true;
  bool is_too_long = false;        ///< For the budget.
  std::int64_t equal_samples = 0;  ///< Launches past the budget since a sample last showed other work.
};

struct LaunchHistory {
  std::map<LaunchKind, KindHistory> kinds;
  std::map<std::string, TracedKernel> library_calls;
};

}  // namespace portent::emulation
