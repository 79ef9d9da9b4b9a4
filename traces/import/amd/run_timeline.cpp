#include "traces/import/amd/run_timeline.hpp"

#include <utility>

namespace portent::amd {

void RunTimeline::add_launch(std::int64_t process, const Dispatch& dispatch) {
  has_launches_ = true;
  kernel_.name = dispatch.name;
  kernel_.shape = dispatch.shape;
  kernel_.observed.duration_s = dispatch.duration_s;
  if (dispatch.span) {
    const StreamId stream{process, dispatch.stream.gpu, dispatch.stream.stream};
    timeline_.add_launch(kernel_, {.span = *dispatch.span, .stream = stream, .correlation = dispatch.correlation});
  } else {
    unplaced_.add(kernel_);
  }
}

void RunTimeline::add_copy(std::int64_t process, const Copy& copy) {
  std::optional<EventKind> kind = transfer_kind(copy.direction);
  if (!kind) return;
  if (kind == EventKind::copy_on_device && copy.from_agent != copy.to_agent) kind = EventKind::copy_between_devices;
  const std::int64_t gpu = kind == EventKind::copy_to_device ? copy.to_agent : copy.from_agent;
  add_transfer({.kind = *kind,
                .span = copy.span,
                .stream = {process, gpu, copy.stream},
                .correlation = copy.correlation,
                .bytes = copy.bytes});
}

void RunTimeline::add_host_call(const HostCall& call) {
  if (call.name.starts_with("hip")) timeline_.add_host_call(call);
}

Trace RunTimeline::finish() {
  Trace trace;
  timeline_.finish(trace);
  for (Kernel& untimed : unplaced_.take()) trace.kernels.push_back(std::move(untimed));
  return trace;
}

}  // namespace portent::amd
