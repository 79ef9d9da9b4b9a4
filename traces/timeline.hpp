#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace portent {

enum class EventKind : std::uint8_t {
  kernel,
  copy_to_device,
  copy_to_host,
  copy_on_device,
  copy_between_devices,
  fill,
  host_call,  ///< Queues work, and returns without waiting for it.
  host_wait,  ///< Blocks until the events that it depends on have ended.
};

/// One thing that took time, as measured. Time between a host thread's events is the host's own work.
struct Event {
  double start_s = 0;  ///< From the first event.
  double duration_s = 0;
  double bytes = 0;          ///< Of a copy or fill; 0 if unknown.
  std::int32_t kernel = -1;  ///< Index in Trace::kernels.
  std::int32_t lane = 0;     ///< The stream, or the host thread. Events of one lane run in order.
  std::int32_t cause = -1;   ///< Index of the host event that queued it.
  std::int16_t gpu = 0;
  EventKind kind = EventKind::kernel;
  bool pageable = false;  ///< The host side of a copy is not pinned.

  bool operator==(const Event&) const = default;
};

inline bool is_on_host(const Event& event) {
  return event.kind == EventKind::host_call || event.kind == EventKind::host_wait;
}

/// A stretch of the host's time that the program or the profiler named: an NVTX range, a step or an annotation.
struct NamedRange {
  std::string name;
  double start_s = 0;
  double duration_s = 0;
  std::int32_t process = 0;

  bool operator==(const NamedRange&) const = default;
};

struct Timeline {
  std::vector<Event> events;
  /// Further orderings, as indices (before, after): waits between streams, and what a host wait waits for.
  std::vector<std::pair<std::int32_t, std::int32_t>> dependences;
  std::vector<NamedRange> ranges;
  std::vector<std::int32_t> processes;  ///< By lane. A lane past the end is of process 0.
  /// From an emulation: only the host's own time was measured. The rest is predicted for the reference, each event as
  /// if it ran alone.
  bool is_modelled = false;

  std::int32_t process_of(const Event& event) const {
    return static_cast<std::size_t>(event.lane) < processes.size() ? processes[event.lane] : 0;
  }
  bool operator==(const Timeline&) const = default;
};

}  // namespace portent
