#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "traces/import/amd/dispatch.hpp"
#include "traces/import/kernels/kernel_list.hpp"
#include "traces/import/timeline/timeline_builder.hpp"
#include "traces/trace.hpp"

namespace portent::amd {

/// A copy as rocprofv3 records it.
struct Copy {
  std::string_view direction;  ///< "MEMORY_COPY_HOST_TO_DEVICE".
  Span span;
  std::int64_t from_agent = 0;
  std::int64_t to_agent = 0;
  std::int64_t stream = 0;
  std::optional<std::int64_t> correlation;
  double bytes = 0;
};

/// The launches, copies and HIP calls of a run's processes, from files of any format.
class RunTimeline {
 public:
  /// A number that no other process has.
  std::int64_t new_process() { return processes_++; }
  bool has_launches() const { return has_launches_; }

  /// A launch without times counts, but has no place on the timeline.
  void add_launch(std::int64_t process, const Dispatch& dispatch);
  void add_copy(std::int64_t process, const Copy& copy);
  void add_transfer(const GpuActivity& transfer) { timeline_.add_transfer(transfer); }
  /// Calls of other APIs than HIP are passed over: they lie within its calls or around them.
  void add_host_call(const HostCall& call);

  Trace finish();

 private:
  TimelineBuilder timeline_;
  KernelList unplaced_;
  Kernel kernel_;
  std::int64_t processes_ = 0;
  bool has_launches_ = false;
};

}  // namespace portent::amd
