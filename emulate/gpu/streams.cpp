#include "emulate/gpu/streams.hpp"

#include <algorithm>

#include "emulate/gpu/device_memory.hpp"
#include "emulate/gpu/status.hpp"

namespace portent::emulation {
namespace {

/// cudaStreamPerThread. It and the handles below it mean the default stream.
constexpr std::uint64_t last_default_handle = 2;

/// The events of `mark` that `known` lacks, which then has them.
std::vector<std::int32_t> take_new_events(const Mark& mark, Mark& known) {
  std::vector<std::int32_t> events;
  for (const auto& [lane, event] : mark.events) {
    if (!known.events.contains(lane) || known.events[lane] < event) events.push_back(event);
  }
  known.include(mark);
  return events;
}

}  // namespace

void Mark::include(const Mark& other) {
  time_s = std::max(time_s, other.time_s);
  for (const auto& [lane, event] : other.events) events[lane] = std::max(events[lane], event);
}

Streams::Streams(const Device& device, JournalWriter& journal) : device_(device), journal_(journal) { create(true); }

void Streams::begin_call() {
  if (returned_) now_s_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - *returned_).count();
  call_.reset();
}

void Streams::end_call() {
  if (!threads_.empty()) returned_ = std::chrono::steady_clock::now();
}

Stream& Streams::create(bool is_blocking) { return streams_.emplace_back(Stream{lanes_++, is_blocking}); }

Stream& Streams::find(const void* handle) {
  if (address_of(handle) <= last_default_handle) return default_stream();
  const auto stream = std::ranges::find(streams_, handle, [](const Stream& one) -> const void* { return &one; });
  require(stream != streams_.end(), Status::invalid_handle);
  return *stream;
}

void Streams::destroy(Stream& stream) {
  require(&stream != &default_stream(), Status::invalid_handle);
  destroyed_.include(stream.end);
  if (stream.is_blocking) default_stream().end.include(stream.end);
  streams_.remove_if([&](const Stream& one) { return &one == &stream; });
}

void Streams::submit(Stream& stream, StreamWork work) {
  if (stream.capture == nullptr) return work(stream);
  stream.capture->steps.push_back({stream.branch, std::move(work)});
}

void Streams::launch(const Graph& graph, Stream& stream) {
  while (branches_.size() < graph.branches) branches_.push_back(&create(false));
  for (const auto& [branch, work] : graph.steps) work(branch == 0 ? stream : *branches_[branch]);
}

void Streams::join_capture(Stream& stream, const Graph* graph) {
  const auto origin = std::ranges::find(streams_, graph, &Stream::capture);
  if (graph == nullptr || origin == streams_.end() || stream.capture != nullptr) return;
  stream.capture = origin->capture;
  stream.branch = stream.capture->branches++;
}

void Streams::end_capture(const Graph& graph) {
  for (Stream& stream : streams_) {
    if (stream.capture == &graph) stream.capture = nullptr;
  }
}

Streams::HostThread& Streams::host_thread() {
  const auto [thread, is_new] = threads_.try_emplace(std::this_thread::get_id());
  if (is_new) thread->second.lane = lanes_++;
  return thread->second;
}

std::int32_t Streams::add_host_event(EventKind kind, double duration_s) {
  const Event event{.start_s = now_s_, .duration_s = duration_s, .lane = host_thread().lane, .kind = kind};
  now_s_ += duration_s;
  return journal_.add_event({event});
}

void Streams::add_call() { add_host_event(EventKind::host_call, 0); }

Mark Streams::mark(Stream& stream) {
  const bool is_default = &stream == &default_stream();
  if (stream.is_blocking && !is_default) stream.end.include(default_stream().end);
  for (const Stream& other : streams_) {
    if (is_default && other.is_blocking && &other != &stream) stream.end.include(other.end);
  }
  return {std::max(stream.end.time_s, now_s_), stream.end.events};
}

Mark Streams::mark_all() const {
  Mark all = destroyed_;
  for (const Stream& stream : streams_) all.include(stream.end);
  return all;
}

void Streams::add_event(Stream& stream, EventRecord record) {
  const Ceilings& ceilings = device_.ceilings;
  if (!call_) call_ = add_host_event(EventKind::host_call, ceilings.launch_interval_s);
  const Mark ready = mark(stream);
  Event& event = record.event;
  event.start_s = std::max(ready.time_s, now_s_ + ceilings.launch_latency_s - ceilings.launch_interval_s);
  event.lane = stream.lane;
  event.cause = *call_;
  const std::int32_t number = journal_.add_event(record);
  for (const std::int32_t before : take_new_events(ready, stream.linked)) journal_.add_dependence(before, number);
  stream.end = {event.start_s + event.duration_s, {{stream.lane, number}}};
  stream.linked.include(stream.end);
}

void Streams::await(const Mark& mark) {
  const std::vector<std::int32_t> events = take_new_events(mark, host_thread().awaited);
  if (events.empty()) return;
  const std::int32_t number = add_host_event(EventKind::host_wait, std::max(mark.time_s - now_s_, 0.0));
  for (const std::int32_t before : events) journal_.add_dependence(before, number);
}

}  // namespace portent::emulation
