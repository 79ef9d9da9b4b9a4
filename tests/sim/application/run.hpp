#pragma once

#include <doctest/doctest.h>

#include "devices/catalog.hpp"
#include "sim/timeline/application.hpp"
#include "traces/import/kernels/library_calls.hpp"
#include "traces/import/timeline/timeline_builder.hpp"

namespace portent::test {

/// A timeline written in microseconds. The expected times of these tests are worked out by arithmetic.
class Run {
 public:
  /// A call of no duration at `called` queues a kernel. It has one block unless it `fills` the GPU.
  Run& kernel(std::int64_t called, std::int64_t start, std::int64_t end, StreamId stream = {}, bool fills = false,
              const std::string& name = "work") {
    return call("cudaLaunchKernel", called, called).queued_kernel(start, end, stream, fills, name);
  }
  /// Queued by the last call.
  Run& queued_kernel(std::int64_t start, std::int64_t end, StreamId stream = {}, bool fills = false,
                     const std::string& name = "work") {
    Kernel kernel{.name = name, .shape = {.grid = Dim3{fills ? 100000 : 1, 1, 1}, .block = Dim3{256, 1, 1}}};
    builder_.add_launch(kernel, {.span = span(start, end), .stream = stream, .correlation = correlation_});
    return *this;
  }
  Run& unannounced_kernel(std::int64_t start, std::int64_t end, StreamId stream = {}) {
    Kernel kernel{.name = "work"};
    builder_.add_launch(kernel, {.span = span(start, end), .stream = stream});
    return *this;
  }
  /// Queued by the last call.
  Run& copy(std::int64_t start, std::int64_t end, double bytes, bool pageable = false) {
    builder_.add_transfer({EventKind::copy_to_device, span(start, end), {}, correlation_, bytes, pageable});
    return *this;
  }
  Run& call(std::string_view name, std::int64_t start, std::int64_t end) {
    builder_.add_host_call({.name = name, .span = span(start, end), .thread = thread_, .correlation = ++correlation_});
    return *this;
  }
  Run& stream_waits(std::int64_t at, StreamId waiting, StreamId awaited) {
    call("cudaStreamWaitEvent", at, at);
    builder_.add_synchronisation({.correlation = correlation_, .awaited = awaited, .waiting = waiting});
    return *this;
  }
  Run& range(std::string_view name, std::int64_t start, std::int64_t end, std::int64_t process = 0) {
    builder_.add_range(name, span(start, end), process);
    return *this;
  }
  Run& on_thread(std::int64_t thread) {
    thread_ = thread;
    return *this;
  }
  Trace trace() {
    Trace trace;
    builder_.finish(trace);
    recognise_library_calls(trace);
    return trace;
  }

 private:
  /// The profiler's clock started earlier, since a call that ends at 0 is one that it failed to time.
  static Span span(std::int64_t start, std::int64_t end) { return {(start + 1000) * 1000, (end + 1000) * 1000}; }

  TimelineBuilder builder_;
  std::int64_t correlation_ = 0;
  std::int64_t thread_ = 0;
};

inline Device gpu(double host_link_gbs = 10) {
  static const Device a100 = find_device(builtin_catalog(), "a100-sxm4-40gb");
  Device device = a100;
  device.settings.host_link_gbs = host_link_gbs;
  return device;
}

inline ApplicationTime replayed(const Trace& trace, double ratio, const Device& target = gpu()) {
  return replay_timeline(trace, std::vector(trace.kernels.size(), ratio), gpu(), target, true);
}

inline doctest::Approx us(double microseconds) {
  return doctest::Approx(microseconds * 1e-6).scale(1e-6).epsilon(1e-9);
}

inline constexpr StreamId second_stream{.stream = 1};

}  // namespace portent::test
