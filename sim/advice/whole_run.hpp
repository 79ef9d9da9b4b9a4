#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "sim/advice/chain/chain.hpp"
#include "sim/advice/chain/tuner.hpp"

namespace portent::advice {

/// Every kernel of a trace on one GPU, and the run that they make up. Its arguments must outlive it.
class WholeRun {
 public:
  /// Without a target it is the reference, at the clocks at which each kernel ran. One of the two must be given.
  /// `changed`, if not null, has a kernel in place of each of the trace's.
  WholeRun(const PreparedRun& run, const Device* target, const std::vector<Kernel>* changed = nullptr);

  const Device& device() const { return target_ != nullptr ? *target_ : *run_.reference(); }
  /// Calls `use(tuner)` for one kernel.
  template <class Use>
  auto with_tuner(std::size_t kernel, const Use& use) const {
    const std::optional<Device> as_run = target_ != nullptr ? std::nullopt : std::optional(reference_as_run(kernel));
    return use(Tuner(run_.trace().kernels[kernel], run_.reference(), as_run ? *as_run : *target_, run_.constants(),
                     run_.subject(kernel).also));
  }

  Quantity memory_bytes() const { return memory_bytes_; }
  const std::vector<Start>& starts() const { return starts_; }
  /// Of each kernel's launches; 0 for one that has no time.
  const std::vector<double>& times_s() const { return times_s_; }
  /// Indices of the `count` longest kernels. Those without a time come last, and blank ones are left out.
  std::vector<std::size_t> longest(std::size_t count) const;

  /// With the kernels taking these times: the wall time where there is a timeline, else their sum.
  double whole_s(const std::vector<double>& times_s, Pace pace = {}) const;
  /// From the kernels' times and both ends of their intervals, with the doubt of the host's time and the like.
  Range whole_range(const std::array<std::vector<double>, 3>& times_s, double host_factor) const;

 private:
  Device reference_as_run(std::size_t kernel) const;

  const PreparedRun& run_;
  const Device* target_;
  std::vector<Start> starts_;
  std::vector<double> times_s_;
  Quantity memory_bytes_;
};

}  // namespace portent::advice
