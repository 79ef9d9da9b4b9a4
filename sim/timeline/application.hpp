#pragma once

#include <memory>
#include <vector>

#include "devices/device.hpp"
#include "sim/constants.hpp"
#include "traces/trace.hpp"

namespace portent {

/// Where an event of the timeline lands on the target.
struct Placement {
  double start_s = 0;
  double duration_s = 0;
  bool critical = false;
};

/// A whole run on one kind of GPU. The four parts lie along the critical path and add up to the wall time.
struct ApplicationTime {
  double wall_s = 0;
  double kernels_s = 0;
  double communication_s = 0;
  double copies_s = 0;
  double host_s = 0;
  std::vector<double> critical_s;     ///< By kernel: its time on the critical path.
  std::vector<Placement> placements;  ///< By event; empty unless asked for.
  double unrecorded_s = 0;            ///< The part of `kernels_s` that is work from before the trace.
};

/// From the first event's start to the last one's end, as measured.
double measured_wall_s(const Timeline& timeline);

/// Factors on the times that no model predicts.
struct Pace {
  double host = 1;
  double unrecorded = 1;  ///< On GPU work from before the trace, which otherwise changes as the recorded kernels do.
  double copies = 1;      ///< On copies and fills whose time was not measured.
};

/// At the two ends of the interval.
inline Pace quick_pace(const Constants& constants, double host_factor) {
  return {host_factor / constants.host_spread, 1 / constants.unrecorded_spread, 1 / constants.modelled_copy_spread};
}
inline Pace slow_pace(const Constants& constants, double host_factor) {
  return {host_factor * constants.host_spread, constants.unrecorded_spread, constants.modelled_copy_spread};
}

struct ApplicationGraph;  // sim/timeline/application_graph.hpp

/// A trace's timeline, analysed once and replayed on any number of targets. The trace must outlive it.
class Application {
 public:
  /// The timeline must be present. Throws Error for a cyclic one.
  Application(const Trace& trace, const Device& reference, const Constants& constants = builtin_constants());

  /// With each kernel's launches `time_ratios[kernel]` times as long as measured. Safe to call from several threads.
  ApplicationTime replay(const std::vector<double>& time_ratios, const Device& target, bool keep_placements = false,
                         Pace pace = {}) const;

  /// How long the run waits for GPU work that was queued before the trace began.
  double unrecorded_s() const;

 private:
  const Trace* trace_;
  Settings reference_;
  bool was_coherent_;
  double transfer_set_up_s_;
  std::shared_ptr<const ApplicationGraph> graph_;
};

/// Application::replay() for one target.
ApplicationTime replay_timeline(const Trace& trace, const std::vector<double>& time_ratios, const Device& reference,
                                const Device& target, bool keep_placements = false);

}  // namespace portent
