#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "traces/import/amd/counters/readings.hpp"
#include "traces/import/timeline/timeline_builder.hpp"
#include "traces/kernel.hpp"

namespace portent::amd {

/// One launch as rocprof recorded it.
struct Dispatch {
  std::string name;
  std::int64_t id = 0;
  StreamId stream;
  std::optional<std::int64_t> correlation;
  LaunchShape shape;
  Quantity wave_size;
  std::optional<Span> span;
  Quantity duration_s;
  std::vector<Reading> counters;
};

/// Sets the span and the duration, or leaves both unknown if these cannot be the times of a launch.
void set_times(Dispatch& dispatch, std::optional<std::int64_t> start_ns, std::optional<std::int64_t> end_ns);

/// Sets the block and the grid. rocprof gives the grid in work-items, and its last block may be partly filled.
void set_geometry(LaunchShape& shape, std::optional<Dim3> work_items, std::optional<Dim3> block);

/// Streams are numbered only where HIP was traced too. Queues stand in, with numbers apart from theirs.
inline std::int64_t stream_or_queue(std::int64_t stream, std::int64_t queue) { return stream > 0 ? stream : ~queue; }

/// Unknown unless it is 32 or 64.
Quantity wave_size_of(std::optional<double> written);

}  // namespace portent::amd
