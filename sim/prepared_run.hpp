#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "devices/catalog.hpp"
#include "sim/model.hpp"
#include "sim/timeline/application.hpp"
#include "traces/trace.hpp"

namespace portent {

/// A trace as every study starts from it: its reference resolved, its blank launches dropped, its constants bound and
/// its timeline analysed. The trace and the constants must outlive it.
class PreparedRun {
 public:
  /// Throws Error if no kernel is left.
  PreparedRun(const Trace& trace, std::optional<Identified> reference,
              const Constants& constants = builtin_constants());

  const Trace& trace() const { return *trace_; }
  const Constants& constants() const { return *constants_; }
  /// Null for a trace of counts that names no GPU.
  const Device* reference() const { return reference_ ? &reference_->device : nullptr; }

  /// Indices in the trace of all kernels but those that have neither a time nor counts.
  const std::vector<std::size_t>& kernels() const { return kernels_; }
  Subject subject(std::size_t kernel, const Kernel* changed = nullptr) const {
    return {trace_->kernels[kernel], reference(), *constants_, changed, sightings_[kernel]};
  }

  /// Adds the same run on another GPU or at other clocks. `matches` has, for each kernel of the trace, the timed kernel
  /// that it is there, or null. They must outlive the run.
  void add_profile(Identified gpu, const std::vector<const Kernel*>& matches);

  /// Of those kernels; nothing unless each was timed.
  std::optional<double> measured_s() const;

  /// What was inferred of the reference, and what the profile lacks.
  std::vector<std::string> notes() const;

  bool has_timeline() const { return application_.has_value(); }

  /// As Application::unrecorded_s(); 0 without a timeline.
  double unrecorded_s() const { return application_ ? application_->unrecorded_s() : 0; }

  /// The timeline, with each kernel's launches taking these times in all. One of 0 keeps its measured time.
  ApplicationTime replay(const std::vector<double>& times_s, const Device& target, bool keep_placements = false,
                         Pace pace = {}) const;

 private:
  const Trace* trace_;
  const Constants* constants_;
  std::optional<Identified> reference_;
  std::vector<std::size_t> kernels_;
  std::optional<Application> application_;
  std::vector<std::shared_ptr<const Device>> further_gpus_;
  std::vector<std::vector<Sighting>> sightings_;  ///< For each kernel of the trace.
  std::vector<std::string> further_notes_;
  std::vector<double> modelled_s_;  ///< By kernel, its time in a timeline that was not measured.
};

}  // namespace portent
