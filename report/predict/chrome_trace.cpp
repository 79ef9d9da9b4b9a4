#include "report/predict/chrome_trace.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <set>
#include <utility>

#include "base/formats/json_writer.hpp"
#include "sim/timeline/sharing.hpp"

namespace portent {
namespace {

struct ChromeLabel {
  std::string_view category;
  std::string_view name;
};

/// By EventKind, in the PyTorch profiler's words, so that tools for its traces read these too.
constexpr auto chrome_labels = std::to_array<ChromeLabel>({{"kernel", ""},
                                                           {"gpu_memcpy", "Memcpy HtoD"},
                                                           {"gpu_memcpy", "Memcpy DtoH"},
                                                           {"gpu_memcpy", "Memcpy DtoD"},
                                                           {"gpu_memcpy", "Memcpy PtoP"},
                                                           {"gpu_memset", "Memset"},
                                                           {"host", "call"},
                                                           {"host", "wait"}});

/// The format's unit, rounded to a nanosecond.
double chrome_microseconds(double seconds) { return std::round(seconds * 1e9) / 1e3; }

int chrome_process(const Event& event) { return is_on_host(event) ? 0 : event.gpu + 1; }

void write_track_name(JsonWriter& json, std::string_view kind, int process, std::int32_t lane,
                      const std::string& name) {
  json.begin_object().field("ph", "M").field("name", kind).field("pid", process).field("tid", lane);
  json.key("args").begin_object().field("name", name).end_object().end_object();
}

void write_track_names(JsonWriter& json, const std::vector<Event>& events, std::string_view device_name) {
  std::set<std::pair<int, std::int32_t>> tracks;
  for (const Event& event : events) tracks.emplace(chrome_process(event), event.lane);
  int named = -1;
  for (const auto& [process, lane] : tracks) {
    if (std::exchange(named, process) != process) {
      write_track_name(json, "process_name", process, lane,
                       process == 0 ? "Host" : fmt::format("GPU {}: {} (predicted)", process - 1, device_name));
    }
    write_track_name(json, "thread_name", process, lane,
                     fmt::format("{} {}", process == 0 ? "thread" : "stream", lane));
  }
}

void write_chrome_event(JsonWriter& json, const Trace& trace, const Event& event, const Placement& placement) {
  const ChromeLabel& label = chrome_labels.at(static_cast<std::size_t>(event.kind));
  const double start_us = chrome_microseconds(placement.start_s);
  // From the rounded ends, so that neighbours on a track never overlap.
  const double duration_us =
      chrome_microseconds((chrome_microseconds(placement.start_s + placement.duration_s) - start_us) / 1e6);
  json.begin_object().field("ph", "X").field("cat", label.category);
  json.field("name", event.kind == EventKind::kernel ? std::string_view(trace.kernels[event.kernel].name) : label.name);
  json.field("pid", chrome_process(event)).field("tid", event.lane).field("ts", start_us).field("dur", duration_us);
  json.key("args").begin_object();
  if (!trace.timeline->is_modelled || is_on_host(event))
    json.field("measured_us", chrome_microseconds(event.duration_s));
  json.field("on_critical_path", placement.critical);
  if (event.bytes > 0) json.field("bytes", event.bytes);
  json.end_object().end_object();
}

}  // namespace

void write_chrome_trace(const Trace& trace, const std::vector<Placement>& placements, std::string_view device_name,
                        const std::function<void(std::string_view)>& sink) {
  constexpr std::size_t events_per_piece = 1024;
  const std::vector<Event>& events = trace.timeline->events;
  JsonWriter json(2);
  json.begin_object().field("displayTimeUnit", "ns").key("traceEvents").begin_array();
  write_track_names(json, events, device_name);
  for (std::size_t i = 0; i < events.size(); ++i) {
    write_chrome_event(json, trace, events[i], placements.at(i));
    if (i % events_per_piece == 0) sink(json.take());
  }
  sink(json.end_array().end_object().take());
}

}  // namespace portent
