#pragma once

#include <optional>
#include <vector>

#include "devices/device.hpp"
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
};

/// Replays the trace's timeline, which must be present, with each kernel's launches `time_ratios[kernel]` times as
/// long as measured. Throws Error for a cyclic timeline.
ApplicationTime replay_timeline(const Trace& trace, const std::vector<double>& time_ratios, const Device& reference,
                                const Device& target, bool keep_placements = false);

}  // namespace portent
