#pragma once

#include <cstddef>
#include <optional>

#include "sim/predict.hpp"

namespace portent {

/// Adds up one GPU's kernels as they are predicted, so that none of them has to be kept.
class KernelTally {
 public:
  /// Each kernel of the trace, in its order.
  void add(std::size_t index, const KernelPrediction& kernel, double launches);

  /// Sets the times, energies, bound and checks of `result`, and what it misses.
  void write_totals(DevicePrediction& result) const;

  /// The most that any kernel draws; 0 under a model without power.
  double most_power_w() const { return most_power_w_; }

 private:
  std::optional<Range> time_s_ = Range{0, 0, 0};
  std::optional<Range> energy_j_ = Range{0, 0, 0};
  ByResource<double> bound_s_;
  double checked_s_ = 0;
  double error_s_ = 0;
  double at_ceiling_s_ = 0;
  double most_power_w_ = 0;
  std::optional<MissingKernels> missing_;
};

}  // namespace portent
