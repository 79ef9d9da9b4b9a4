#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "sim/advice/chain.hpp"
#include "sim/advice/tuner.hpp"

namespace portent {

/// Every kernel of a trace on one GPU, and the run that they make up. Its arguments must outlive it.
class WholeRun {
 public:
  /// Without a target it is the reference, at the clocks at which each kernel ran. One of the two must be given.
  WholeRun(const Trace& trace, const Device* reference, const Device* target, const Constants& constants);

  const Device& device() const { return target_ != nullptr ? *target_ : *reference_; }
  /// Calls `use(tuner)` for one kernel.
  template <class Use>
  auto with_tuner(std::size_t kernel, const Use& use) const {
    const std::optional<Device> as_run = target_ != nullptr ? std::nullopt : std::optional(reference_as_run(kernel));
    return use(Tuner(trace_.kernels[kernel], reference_, as_run ? *as_run : *target_, constants_));
  }

  const std::vector<Start>& starts() const { return starts_; }
  /// Of each kernel's launches; 0 for one that has no time.
  const std::vector<double>& times_s() const { return times_s_; }
  /// Indices of the `count` longest kernels. Those without a time come last.
  std::vector<std::size_t> longest(std::size_t count) const;

  bool has_timeline() const { return application_.has_value(); }
  /// The timeline must be present. A kernel with a time of 0 keeps its measured one.
  ApplicationTime replay(const std::vector<double>& times_s, bool keep_placements = false) const;
  /// With the kernels taking these times: the wall time where there is a timeline, else their sum.
  double whole_s(const std::vector<double>& times_s) const;

 private:
  Device reference_as_run(std::size_t kernel) const;

  const Trace& trace_;
  const Device* reference_;
  const Device* target_;
  const Constants& constants_;
  std::vector<Start> starts_;
  std::vector<double> times_s_;
  std::optional<Application> application_;
};

/// What was inferred of the reference, and what the profile lacks.
std::vector<std::string> notes_on(const Trace& trace, const std::optional<Identified>& reference);

}  // namespace portent
