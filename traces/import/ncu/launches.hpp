#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.hpp"
#include "traces/import/counters/counters.hpp"
#include "traces/import/kernels/kernel_list.hpp"

namespace portent {

/// What names a launch. Thousands may be open at once, and a Kernel is ten times as large.
struct NcuKernel {
  std::string name;
  std::int64_t launches = 1;  ///< More in a summary.
  LaunchShape shape;
};

/// One result of Nsight Compute, as any of its outputs gives it.
struct NcuLaunch {
  NcuKernel kernel;
  std::string gpu_name;    ///< Only the raw page and reports have it.
  std::string capability;  ///< "8.6".
  Counters counters;
  bool has_failed = false;
  bool has_cold_caches = true;  ///< As ncu leaves them by default. Only a report can say otherwise.

  /// Takes a metric's value in base units. A duration that is listed but missing marks a failed measurement.
  void set(CounterId id, std::optional<double> value);
  /// Takes the metrics whose values are text, and says whether `name` is one of those.
  bool set_text(std::string_view name, std::string_view value);
};

/// Turns the launches of one output into a trace.
class NcuLaunches {
 public:
  void add(const NcuLaunch& launch);
  /// Throws Error if there was no launch.
  Trace finish(const std::string& file);

 private:
  bool is_on_reference(const NcuLaunch& launch);

  Trace trace_{.tools = {"ncu"}};
  KernelList kernels_;
  std::int64_t failed_ = 0;
  std::int64_t timed_ = 0;
  std::int64_t untimed_ = 0;
  std::string other_gpu_;
  std::string capability_;  ///< Of the last launch, as written and as an architecture.
  std::string architecture_;
};

}  // namespace portent
