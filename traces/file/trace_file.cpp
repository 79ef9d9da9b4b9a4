#include "traces/file/trace_file.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include "base/formats/json_writer.hpp"
#include "sim/operations/operation.hpp"
#include "traces/fields.hpp"
#include "traces/file/trace_names.hpp"

namespace portent {
namespace {

/// Down to a kernel's figures, each on a line of its own.
constexpr int trace_indented_depth = 4;

/// A measured figure is a number, a derived one {"derived": number}, and an absent one is left out.
void write_figure(JsonWriter& json, std::string_view name, Quantity figure) {
  if (!figure) return;
  json.key(name);
  if (figure.is_derived()) {
    json.raw(fmt::format(R"({{"derived": {}}})", *figure));
  } else {
    json.value(*figure);
  }
}

template <class Owner, class Fields>
void write_figures(JsonWriter& json, const Owner& owner, const Fields& fields) {
  for (const auto& field : fields) write_figure(json, field.name, owner.*field.member);
}

template <class Owner, class Fields>
void write_group(JsonWriter& json, std::string_view name, const Owner& owner, const Fields& fields) {
  if (owner == Owner{}) return;
  json.key(name).begin_object();
  write_figures(json, owner, fields);
  json.end_object();
}

void write_dimensions(JsonWriter& json, std::string_view name, const std::optional<Dim3>& sizes) {
  if (sizes) json.field(name, std::vector(sizes->begin(), sizes->end()));
}

void write_launch_shape(JsonWriter& json, const LaunchShape& shape) {
  json.key("shape").begin_object();
  write_dimensions(json, "grid", shape.grid);
  write_dimensions(json, "block", shape.block);
  write_figures(json, shape, shape_fields);
  json.end_object();
}

void write_reuse(JsonWriter& json, std::string_view name, const std::vector<ReusePoint>& curve) {
  if (curve.empty()) return;
  json.key(name).begin_array();
  for (const ReusePoint& point : curve) json.value(std::vector{point.capacity_bytes, point.miss_bytes});
  json.end_array();
}

void write_work(JsonWriter& json, const Work& work) {
  json.key("work").begin_object();
  write_figures(json, work, work_fields);
  if (work.matrix_ops != ByPrecision<Quantity>{}) {
    json.key("matrix_ops").begin_object();
    for (const Precision precision : all_precisions) write_figure(json, name_of(precision), work.matrix_ops[precision]);
    json.end_object();
  }
  write_reuse(json, "l1_reuse", work.l1_reuse);
  write_reuse(json, "l2_reuse", work.l2_reuse);
  if (work.depends_on_made_up_data) json.field("depends_on_made_up_data", true);
  if (work.has_profiled_traffic) json.field("has_profiled_traffic", true);
  json.end_object();
}

void write_observation(JsonWriter& json, const Observation& observed) {
  json.key("observed").begin_object();
  write_figures(json, observed, observation_fields);
  write_group(json, "utilisation", observed.utilisation, utilisation_fields);
  write_group(json, "stalls", observed.stalls, stall_fields);
  if (observed.cold_caches) json.field("cold_caches", true);
  json.end_object();
}

void write_operation(JsonWriter& json, const Operation& operation) {
  json.key("operation").begin_object();
  json.field("kind", type_of(operation.kind).name);
  if (operation.precision) json.field("precision", name_of(*operation.precision));
  if (operation.stored_precision) json.field("stored_precision", *operation.stored_precision);
  if (operation.uses_matrix_units) json.field("uses_matrix_units", *operation.uses_matrix_units);
  if (operation.is_timed_alone) json.field("is_timed_alone", true);
  if (operation.collective) json.field("collective", name_of(*operation.collective));
  write_figures(json, operation, operation_fields);
  if (!operation.library.empty()) json.field("library", operation.library);
  json.end_object();
}

void write_trace_kernel(JsonWriter& json, const Kernel& kernel) {
  json.begin_object().field("name", kernel.name).field("launches", kernel.launches);
  if (kernel.shape != LaunchShape{}) write_launch_shape(json, kernel.shape);
  if (kernel.work != Work{}) write_work(json, kernel.work);
  if (kernel.observed != Observation{}) write_observation(json, kernel.observed);
  if (kernel.operation) write_operation(json, *kernel.operation);
  if (kernel.is_from_library) json.field("is_from_library", true);
  json.end_object();
}

void write_clues(JsonWriter& json, const DeviceClues& clues) {
  json.key("reference").begin_object();
  for (const auto& [name, member] : clue_texts) {
    if (!(clues.*member).empty()) json.field(name, clues.*member);
  }
  for (const auto& [name, member] : clue_figures) {
    if (clues.*member) json.field(name, clues.*member);
  }
  json.end_object();
}

void write_trace_kernels(JsonWriter& json, const std::vector<Kernel>& kernels) {
  json.key("kernels").begin_array();
  for (const Kernel& kernel : kernels) write_trace_kernel(json, kernel);
  json.end_array();
}

void write_further_profiles(JsonWriter& json, const std::vector<FurtherProfile>& profiles) {
  if (profiles.empty()) return;
  json.objects("also", profiles, [&](const FurtherProfile& profile) {
    write_clues(json, profile.reference);
    write_trace_kernels(json, profile.kernels);
  });
}

/// There can be millions, so each is one short row: kind, start_s, duration_s, gpu, lane, cause, kernel, and for a
/// copy its bytes and whether it is pageable.
void write_events(JsonWriter& json, const std::vector<Event>& events) {
  json.key("events").begin_array();
  fmt::memory_buffer row;
  for (const Event& event : events) {
    row.clear();
    fmt::format_to(fmt::appender(row), FMT_COMPILE("[\"{}\",{},{},{},{},{},{}"),
                   event_kind_names[static_cast<std::size_t>(event.kind)], event.start_s, event.duration_s, event.gpu,
                   event.lane, event.cause, event.kernel);
    if (event.bytes != 0 || event.pageable) fmt::format_to(fmt::appender(row), ",{},{}", event.bytes, event.pageable);
    row.push_back(']');
    json.raw({row.data(), row.size()});
  }
  json.end_array();
}

void write_trace_timeline(JsonWriter& json, const Timeline& timeline) {
  json.key("timeline").begin_object();
  write_events(json, timeline.events);
  json.key("dependences").begin_array();
  for (const auto& [before, after] : timeline.dependences) json.raw(fmt::format(FMT_COMPILE("[{},{}]"), before, after));
  json.end_array();
  if (!timeline.ranges.empty()) {
    json.objects("ranges", timeline.ranges, [&](const NamedRange& range) {
      json.field("name", range.name).field("start_s", range.start_s).field("duration_s", range.duration_s);
      json.field("process", range.process);
    });
  }
  if (timeline.is_modelled) json.field("is_modelled", true);
  if (!timeline.processes.empty()) json.field("processes", timeline.processes);
  json.end_object();
}

}  // namespace

std::string trace_to_json(const Trace& trace) {
  JsonWriter json(trace_indented_depth);
  json.begin_object().field("format", trace_format_name).field("version", trace_format_version);
  json.field("tools", trace.tools);
  write_clues(json, trace.reference);
  write_figure(json, "peak_memory_bytes", trace.peak_memory_bytes);
  if (!trace.notes.empty()) json.field("notes", trace.notes);
  write_trace_kernels(json, trace.kernels);
  write_further_profiles(json, trace.also);
  if (trace.timeline) write_trace_timeline(json, *trace.timeline);
  return json.end_object().take();
}

}  // namespace portent
