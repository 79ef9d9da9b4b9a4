#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "microbench/measure/levels.hpp"
#include "microbench/measure/timing.hpp"

namespace portent::microbench {

/// What a result is to the descriptor.
enum class Role : std::uint8_t {
  detail,           ///< For people only.
  figure,           ///< The models read it.
  figure_at_clock,  ///< The same, and proportional to the core clock.
};

struct Result {
  std::string name;  ///< With its unit; for a figure, its key in a descriptor.
  double value = 0;
  Role role = Role::detail;
  Timing timing;                    ///< No samples where it is worked out from other results.
  std::optional<double> energy_pj;  ///< Above idle, for each operation or byte.
  bool is_above_peak = false;
};

struct Curve {
  std::string name;
  std::string x_name;
  std::string y_name;
  std::vector<Point> points;
  double largest_spread = 0;
  bool throttled = false;
};

/// A benchmark that gave no result, and why.
struct Omission {
  std::string benchmark;
  std::string reason;
  bool is_failure = false;  ///< Otherwise it does not apply to this GPU, or was not asked for.
};

struct Report {
  std::vector<Result> results;
  std::vector<Curve> curves;
  std::vector<Omission> omissions;
};

/// "above_peak", "throttled", "unstable", as they apply.
std::vector<std::string> flags_of(const Result& result);
const Result* find_result(const Report& report, const std::string& name);

/// The report as a device descriptor for `portent devices add`.
std::string descriptor_text(const GpuInfo& gpu, const Sensor& sensor, const Report& report);

}  // namespace portent::microbench
