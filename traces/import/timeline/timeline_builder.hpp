#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "traces/trace.hpp"

namespace portent {

/// On the profiler's clock, whatever its origin.
struct Span {
  std::int64_t start_ns = 0;
  std::int64_t end_ns = 0;
};

/// A stream or queue, by the profiler's own numbers.
struct StreamId {
  std::int64_t process = 0;
  std::int64_t gpu = 0;
  std::int64_t stream = 0;

  auto operator<=>(const StreamId&) const = default;
};

/// A launch, copy or fill.
struct GpuActivity {
  EventKind kind = EventKind::kernel;
  Span span;
  StreamId stream;
  /// That of the host call which queued it. All kernels of a graph share one.
  std::optional<std::int64_t> correlation;
  double bytes = 0;
  bool pageable = false;
};

/// A call of the CUDA or HIP API.
struct HostCall {
  std::string_view name;
  Span span;
  std::int64_t process = 0;
  std::int64_t thread = 0;
  std::optional<std::int64_t> correlation;
};

/// What a synchronising call waits for, where the profiler records it.
struct Synchronisation {
  std::int64_t process = 0;
  std::int64_t correlation = 0;
  std::optional<StreamId> awaited;          ///< Absent: every stream.
  std::optional<std::int64_t> recorded_by;  ///< For an event, the correlation of the call that recorded it.
  std::optional<StreamId> waiting;          ///< The stream that waits; absent where the host does.
};

/// "Memcpy HtoH (Pageable -> Pinned)" and the like: the host's own work, though profilers list it with the GPU's.
bool is_copy_within_host(std::string_view name);

/// The kind of a copy or fill that profilers call "[CUDA memcpy HtoD]", "Memcpy DtoH (Device -> Pageable)",
/// "[CUDA memcpy Host-to-Device]", "MEMORY_COPY_HOST_TO_DEVICE", "[CUDA memset]" and so on. Nothing for other names.
std::optional<EventKind> transfer_kind(std::string_view name);

/// The note for a run whose kernels ran on GPUs of two kinds, of which the first becomes the reference.
std::string mixed_gpus_note(std::string_view first, std::string_view other);

/// Turns a profiler's records, added in any order, into a trace's kernels and timeline. Host calls and
/// synchronisations are optional: dependences that the profiler did not record are inferred from the times.
class TimelineBuilder {
 public:
  TimelineBuilder();
  ~TimelineBuilder();
  TimelineBuilder(const TimelineBuilder&) = delete;
  TimelineBuilder& operator=(const TimelineBuilder&) = delete;

  /// One launch. Sets the kernel's duration from the span. An impossible span is left out, with a note.
  void add_launch(Kernel& kernel, const GpuActivity& activity);
  void add_transfer(const GpuActivity& activity);
  void add_host_call(const HostCall& call);
  void add_synchronisation(const Synchronisation& synchronisation);
  void add_range(std::string_view name, const Span& span, std::int64_t process);

  /// Sets the trace's kernels and, unless the GPU did nothing, its timeline.
  void finish(Trace& trace);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace portent
