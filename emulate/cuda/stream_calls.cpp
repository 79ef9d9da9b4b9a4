// Streams, events and captured graphs.

#include <memory>

#include "emulate/cuda/entry.hpp"

namespace portent::emulation {
namespace {

constexpr unsigned non_blocking_stream = 1;

/// What a cudaEvent_t points to. Each recording has a mark of its own, which a graph sets whenever it runs.
struct StreamEvent {
  std::shared_ptr<Mark> mark;
  Graph* capture = nullptr;
};

StreamEvent& event_at(StreamEvent* event) {
  require(event != nullptr, Status::invalid_handle);
  return *event;
}

Stream& running_stream(Gpu& gpu, const void* handle) {
  Stream& stream = gpu.streams.find(handle);
  require(stream.capture == nullptr, Status::capture_unsupported);
  return stream;
}

Status copy_graph(Graph** copy, const Graph* graph) {
  return on_gpu([&](Gpu& /*gpu*/) {
    require(copy != nullptr && graph != nullptr);
    *copy = new Graph(*graph);
  });
}

template <class Object>
Status destroy(Object* object) {
  return on_gpu([&](Gpu& /*gpu*/) { const std::unique_ptr<Object> owned(object); });
}

}  // namespace

PORTENT_CALL(cudaDeviceSynchronize) {
  return on_gpu([](Gpu& gpu) { gpu.streams.await(gpu.streams.mark_all()); });
}
PORTENT_CALL(cudaThreadSynchronize) { return cudaDeviceSynchronize(); }
PORTENT_CALL(cudaDeviceReset) { return cudaDeviceSynchronize(); }

PORTENT_CALL(cudaStreamCreateWithFlags, void** stream, unsigned flags) {
  return on_gpu([&](Gpu& gpu) { give(stream, &gpu.streams.create((flags & non_blocking_stream) == 0)); });
}
PORTENT_CALL(cudaStreamCreate, void** stream) { return cudaStreamCreateWithFlags(stream, 0); }
PORTENT_CALL(cudaStreamCreateWithPriority, void** stream, unsigned flags, int /*priority*/) {
  return cudaStreamCreateWithFlags(stream, flags);
}
PORTENT_CALL(cudaStreamGetPriority, void* /*stream*/, int* priority) { return answer(priority, 0); }
PORTENT_CALL(cudaStreamGetDevice, void* /*stream*/, int* ordinal) { return answer(ordinal, 0); }

PORTENT_CALL(cudaDeviceGetStreamPriorityRange, int* least, int* greatest) {
  for (int* priority : {least, greatest}) {
    if (priority != nullptr) *priority = 0;
  }
  return Status::success;
}

PORTENT_CALL(cudaStreamGetFlags, void* stream, unsigned* flags) {
  return on_gpu([&](Gpu& gpu) { give(flags, gpu.streams.find(stream).is_blocking ? 0 : non_blocking_stream); });
}

PORTENT_CALL(cudaStreamGetId, void* stream, unsigned long long* id) {
  return on_gpu([&](Gpu& gpu) { give(id, gpu.streams.find(stream).lane); });
}

PORTENT_CALL(cudaStreamDestroy, void* stream) {
  return on_gpu([&](Gpu& gpu) { gpu.streams.destroy(gpu.streams.find(stream)); });
}

PORTENT_CALL(cudaStreamSynchronize, void* stream) {
  return on_gpu([&](Gpu& gpu) { gpu.streams.await(gpu.streams.mark(running_stream(gpu, stream))); });
}
/// All work is done by now, so a query is a wait.
PORTENT_CALL(cudaStreamQuery, void* stream) { return cudaStreamSynchronize(stream); }

PORTENT_CALL(cudaLaunchHostFunc, void* stream, void (*function)(void*), void* data) {
  return in_stream(stream, [&](Gpu& /*gpu*/) { return [=](Stream& /*stream*/) { function(data); }; });
}

PORTENT_CALL(cudaStreamAddCallback, void* stream, void (*function)(void*, Status, void*), void* data,
             unsigned /*flags*/) {
  return in_stream(stream,
                   [&](Gpu& /*gpu*/) { return [=](Stream& /*stream*/) { function(stream, Status::success, data); }; });
}

PORTENT_CALL(cudaEventCreate, StreamEvent** event) {
  return on_gpu([&](Gpu& /*gpu*/) {
    require(event != nullptr);
    *event = std::make_unique<StreamEvent>().release();
  });
}
PORTENT_CALL(cudaEventCreateWithFlags, StreamEvent** event, unsigned /*flags*/) { return cudaEventCreate(event); }
PORTENT_CALL(cudaEventDestroy, StreamEvent* event) { return destroy(event); }

PORTENT_CALL(cudaEventRecord, StreamEvent* event, void* stream) {
  return in_stream(stream, [&](Gpu& gpu) {
    event_at(event) = {std::make_shared<Mark>(), gpu.streams.find(stream).capture};
    return [&gpu, mark = event->mark](Stream& running) { *mark = gpu.streams.mark(running); };
  });
}
PORTENT_CALL(cudaEventRecordWithFlags, StreamEvent* event, void* stream, unsigned /*flags*/) {
  return cudaEventRecord(event, stream);
}

/// A stream that waits for a captured event joins that capture.
PORTENT_CALL(cudaStreamWaitEvent, void* handle, StreamEvent* event, unsigned /*flags*/) {
  return in_stream(handle, [&](Gpu& gpu) {
    gpu.streams.join_capture(gpu.streams.find(handle), event_at(event).capture);
    return [mark = event->mark](Stream& running) {
      if (mark) running.end.include(*mark);
    };
  });
}

PORTENT_CALL(cudaEventSynchronize, StreamEvent* event) {
  return on_gpu([&](Gpu& gpu) {
    if (event_at(event).mark) gpu.streams.await(*event->mark);
  });
}
PORTENT_CALL(cudaEventQuery, StreamEvent* event) { return cudaEventSynchronize(event); }

/// As it is predicted for the device.
PORTENT_CALL(cudaEventElapsedTime, float* milliseconds, StreamEvent* start, StreamEvent* end) {
  return on_gpu([&](Gpu& /*gpu*/) {
    require(event_at(start).mark && event_at(end).mark, Status::invalid_handle);
    give(milliseconds, 1000 * (end->mark->time_s - start->mark->time_s));
  });
}
PORTENT_CALL(cudaEventElapsedTime_v2, float* milliseconds, StreamEvent* start, StreamEvent* end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}

PORTENT_CALL(cudaStreamBeginCapture, void* handle, int /*mode*/) {
  return on_gpu([&](Gpu& gpu) {
    Stream& stream = gpu.streams.find(handle);
    require(stream.capture == nullptr, Status::illegal_state);
    stream.capture = std::make_unique<Graph>().release();
    stream.branch = 0;
  });
}

PORTENT_CALL(cudaStreamEndCapture, void* handle, Graph** graph) {
  return on_gpu([&](Gpu& gpu) {
    const Stream& stream = gpu.streams.find(handle);
    require(stream.capture != nullptr && stream.branch == 0, Status::illegal_state);
    give(graph, stream.capture);
    gpu.streams.end_capture(**graph);
  });
}

PORTENT_CALL(cudaStreamIsCapturing, void* stream, int* is_capturing) {
  return on_gpu([&](Gpu& gpu) { give(is_capturing, gpu.streams.find(stream).capture != nullptr ? 1 : 0); });
}

PORTENT_CALL(cudaGraphInstantiate, Graph** instance, const Graph* graph, unsigned long long /*flags*/) {
  return copy_graph(instance, graph);
}
PORTENT_CALL(cudaGraphInstantiateWithFlags, Graph** instance, const Graph* graph, unsigned long long /*flags*/) {
  return copy_graph(instance, graph);
}
PORTENT_CALL(cudaGraphClone, Graph** clone, const Graph* graph) { return copy_graph(clone, graph); }
PORTENT_CALL(cudaGraphDestroy, Graph* graph) { return destroy(graph); }
PORTENT_CALL(cudaGraphExecDestroy, Graph* instance) { return destroy(instance); }

PORTENT_CALL(cudaGraphExecUpdate, Graph* instance, const Graph* graph, int* outcome) {
  return on_gpu([&](Gpu& /*gpu*/) {
    require(graph != nullptr);
    give(instance, *graph);
    give(outcome, 0);
  });
}

PORTENT_CALL(cudaGraphLaunch, const Graph* instance, void* stream) {
  return on_gpu([&](Gpu& gpu) {
    require(instance != nullptr);
    gpu.streams.launch(*instance, running_stream(gpu, stream));
  });
}

}  // namespace portent::emulation
