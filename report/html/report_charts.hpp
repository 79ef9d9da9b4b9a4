#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sim/predict.hpp"

namespace portent {

/// A ceiling of the roofline, at the datasheet's rate.
struct Roof {
  std::string label;
  double flops = 0;
};

struct RooflineSpot {
  double intensity = 0;  ///< FLOPs per DRAM byte.
  double flops = 0;      ///< Per second.
};

/// Rates are per second.
struct QuadrantSpot {
  std::string type;  ///< Of the operations: "FP32", "BF16 matrix", "integer".
  bool is_matrix = false;
  double intensity = 0;  ///< Operations per DRAM byte.
  double peak_ops = 0;
  /// What the instruction mix leaves of the peak; on matrix units, what a large GEMM reaches.
  double adjusted_ops = 0;
  double reached_ops = 0;
};

/// Where the shown kernels lie on one GPU's charts. A spot is absent where the profile lacks its counts.
struct DeviceCharts {
  std::vector<Roof> roofs;
  std::vector<std::optional<RooflineSpot>> roofline;
  std::vector<std::optional<QuadrantSpot>> quadrant;
};

/// `result` lists a prediction for each of `launched`.
DeviceCharts charts_on_device(const std::vector<Kernel>& launched, const DevicePrediction& result,
                              const Constants& constants);

}  // namespace portent
