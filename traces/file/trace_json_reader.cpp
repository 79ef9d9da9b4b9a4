// Portent's own trace file. Members that this version does not know are ignored.
#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "base/formats/json.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "sim/operations/operation.hpp"
#include "traces/fields.hpp"
#include "traces/file/trace_file.hpp"
#include "traces/file/trace_names.hpp"
#include "traces/import/counters/shape.hpp"
#include "traces/import/reader.hpp"

namespace portent {
namespace {

Quantity figure_from_json(const JsonValue& value) {
  return value.is_object() ? Quantity::derived(value.at("derived").amount()) : Quantity::measured(value.amount());
}

template <class Owner, class Fields>
void read_figures(const JsonValue& object, Owner& owner, const Fields& fields) {
  object.for_each_member([&](std::string_view key, const JsonValue& value) {
    const auto field = std::ranges::find(fields, key, &Field<Owner>::name);
    if (field != fields.end()) owner.*field->member = figure_from_json(value);
  });
}

std::vector<double> amounts_from_json(const JsonValue& array, std::size_t count) {
  std::vector<double> amounts;
  array.for_each_item([&](const JsonValue& item) { amounts.push_back(item.amount()); });
  if (amounts.size() != count) array.reject(fmt::format("does not hold {} numbers", count));
  return amounts;
}

std::vector<std::string> texts_from_json(const std::optional<JsonValue>& array) {
  std::vector<std::string> texts;
  if (array) array->for_each_item([&](const JsonValue& item) { texts.emplace_back(item.text()); });
  return texts;
}

std::optional<Dim3> dimensions_from_json(const std::optional<JsonValue>& array) {
  if (!array) return std::nullopt;
  const std::vector<double> sizes = amounts_from_json(*array, 3);
  const std::optional<Dim3> shape = shape_of(sizes[0], sizes[1], sizes[2]);
  if (!shape) array->reject("is not a shape of whole numbers above 0");
  return shape;
}

std::vector<ReusePoint> reuse_from_json(const std::optional<JsonValue>& array) {
  std::vector<ReusePoint> curve;
  if (!array) return curve;
  array->for_each_item([&](const JsonValue& item) {
    const std::vector<double> point = amounts_from_json(item, 2);
    curve.push_back({point[0], point[1]});
  });
  return curve;
}

void read_work(const JsonValue& object, Work& work) {
  read_figures(object, work, work_fields);
  if (const auto products = object.find("matrix_ops")) {
    products->for_each_member([&](std::string_view key, const JsonValue& value) {
      if (const auto precision = parse_precision(key)) work.matrix_ops[*precision] = figure_from_json(value);
    });
  }
  work.l1_reuse = reuse_from_json(object.find("l1_reuse"));
  work.l2_reuse = reuse_from_json(object.find("l2_reuse"));
  if (const auto flag = object.find("depends_on_made_up_data")) work.depends_on_made_up_data = flag->flag();
  if (const auto flag = object.find("has_profiled_traffic")) work.has_profiled_traffic = flag->flag();
}

void read_observation(const JsonValue& object, Observation& observed) {
  read_figures(object, observed, observation_fields);
  if (const auto group = object.find("utilisation")) read_figures(*group, observed.utilisation, utilisation_fields);
  if (const auto group = object.find("stalls")) read_figures(*group, observed.stalls, stall_fields);
  if (const auto flag = object.find("cold_caches")) observed.cold_caches = flag->flag();
}

Operation operation_from_json(const JsonValue& object) {
  const std::optional<OperationKind> kind = parse_operation_kind(object.at("kind").text());
  if (!kind) object.at("kind").reject("is not an operation");
  Operation operation{.kind = *kind};
  for (const auto& [key, precision] :
       {std::pair("precision", &operation.precision), std::pair("stored_precision", &operation.stored_precision)}) {
    const auto name = object.find(key);
    if (name) *precision = parse_precision(name->text());
    if (name && !*precision) name->reject("is not a precision");
  }
  if (const auto flag = object.find("uses_matrix_units")) operation.uses_matrix_units = flag->flag();
  if (const auto flag = object.find("is_timed_alone")) operation.is_timed_alone = flag->flag();
  if (const auto name = object.find("collective")) {
    operation.collective = collective_in(name->text());
    if (!operation.collective) name->reject("is not a collective");
  }
  if (const auto name = object.find("library")) operation.library = name->text();
  read_figures(object, operation, operation_fields);
  if (const std::string fault = fault_of(operation); !fault.empty()) object.reject("cannot be: " + fault);
  return operation;
}

Kernel kernel_from_json(const JsonValue& object) {
  Kernel kernel{.name = std::string(object.at("name").text())};
  if (const auto launches = object.find("launches")) kernel.launches = launches->integer(1, limits::launches);
  if (const auto shape = object.find("shape")) {
    kernel.shape = {dimensions_from_json(shape->find("grid")), dimensions_from_json(shape->find("block"))};
    read_figures(*shape, kernel.shape, shape_fields);
  }
  if (const auto work = object.find("work")) read_work(*work, kernel.work);
  if (const auto observed = object.find("observed")) read_observation(*observed, kernel.observed);
  if (const auto operation = object.find("operation")) kernel.operation = operation_from_json(*operation);
  if (const auto flag = object.find("is_from_library")) kernel.is_from_library = flag->flag();
  return kernel;
}

std::vector<Kernel> kernels_from_json(const JsonValue& array) {
  std::size_t count = 0;
  array.for_each_item([&](const JsonValue& kernel) {
    if (++count > limits::kernels)
      kernel.reject(fmt::format("is past the limit of {} kernels", limits::kernels),
                    "profile a shorter part of the program");
  });
  std::vector<Kernel> kernels;
  kernels.reserve(count);
  array.for_each_item([&](const JsonValue& kernel) { kernels.push_back(kernel_from_json(kernel)); });
  return kernels;
}

DeviceClues clues_from_json(const JsonValue& object) {
  DeviceClues clues;
  for (const auto& [name, member] : clue_texts) {
    if (const auto value = object.find(name)) clues.*member = value->text();
  }
  for (const auto& [name, member] : clue_figures) {
    if (const auto value = object.find(name)) clues.*member = value->amount();
  }
  return clues;
}

std::int32_t index_from_json(const JsonValue& value, std::int64_t least, std::size_t count) {
  return static_cast<std::int32_t>(value.integer(least, static_cast<std::int64_t>(count) - 1));
}

EventKind event_kind_from_json(const JsonValue& value) {
  const auto* const name = std::ranges::find(event_kind_names, value.text());
  if (name == event_kind_names.end()) value.reject("is not a kind of event");
  return static_cast<EventKind>(name - event_kind_names.begin());
}

/// What the indices in an event may refer to.
struct TraceSizes {
  std::size_t kernels = 0;
  std::size_t events = 0;
};

void read_event_cell(const JsonValue& cell, int column, const TraceSizes& sizes, Event& event) {
  switch (column) {
    case 0:
      event.kind = event_kind_from_json(cell);
      break;
    case 1:
      event.start_s = cell.amount();
      break;
    case 2:
      event.duration_s = cell.amount();
      break;
    case 3:
      event.gpu = static_cast<std::int16_t>(cell.integer(0, std::numeric_limits<std::int16_t>::max()));
      break;
    case 4:
      event.lane = index_from_json(cell, 0, limits::timeline_events);
      break;
    case 5:
      event.cause = index_from_json(cell, -1, sizes.events);
      break;
    case 6:
      event.kernel = index_from_json(cell, event.kind == EventKind::kernel ? 0 : -1, sizes.kernels);
      break;
    case 7:
      event.bytes = cell.amount();
      break;
    case 8:
      event.pageable = cell.flag();
      break;
    default:
      break;
  }
}

Timeline timeline_from_json(const JsonValue& object, std::size_t kernels) {
  constexpr int least_event_cells = 7;
  const JsonValue events = object.at("events");
  TraceSizes sizes{kernels};
  events.for_each_item([&](const JsonValue&) { ++sizes.events; });
  if (sizes.events > limits::timeline_events)
    object.reject(fmt::format("has more than {} events", limits::timeline_events));

  Timeline timeline;
  timeline.events.reserve(sizes.events);
  int column = 0;
  const std::function read_cell = [&](const JsonValue& cell) {
    read_event_cell(cell, column++, sizes, timeline.events.back());
  };
  events.for_each_item([&](const JsonValue& row) {
    timeline.events.emplace_back();
    column = 0;
    row.for_each_item(read_cell);
    if (column < least_event_cells) row.reject(fmt::format("has fewer than {} items", least_event_cells));
  });
  object.at("dependences").for_each_item([&](const JsonValue& row) {
    std::vector<std::int32_t> ends;
    row.for_each_item([&](const JsonValue& cell) { ends.push_back(index_from_json(cell, 0, sizes.events)); });
    if (ends.size() != 2) row.reject("is not a pair of events");
    timeline.dependences.emplace_back(ends[0], ends[1]);
  });
  const auto process_in = [](const JsonValue& value) { return index_from_json(value, 0, limits::timeline_events); };
  if (const auto ranges = object.find("ranges")) {
    ranges->for_each_item([&](const JsonValue& range) {
      timeline.ranges.push_back({std::string(range.at("name").text()), range.at("start_s").amount(),
                                 range.at("duration_s").amount(), process_in(range.at("process"))});
    });
  }
  if (const auto flag = object.find("is_modelled")) timeline.is_modelled = flag->flag();
  if (const auto processes = object.find("processes"))
    processes->for_each_item([&](const JsonValue& process) { timeline.processes.push_back(process_in(process)); });
  return timeline;
}

Trace read_trace_json(Source& source) {
  const JsonValue root = JsonValue::parse(source);
  if (root.at("format").text() != trace_format_name) root.at("format").reject("is not the format of a trace");
  const JsonValue version = root.at("version");
  if (version.integer(1, std::numeric_limits<int>::max()) > trace_format_version) {
    version.reject(fmt::format("is newer than version {}, the last that this Portent reads", trace_format_version),
                   "upgrade Portent, or import the profiler's export again");
  }
  Trace trace{.tools = texts_from_json(root.find("tools")), .notes = texts_from_json(root.find("notes"))};
  if (const auto clues = root.find("reference")) trace.reference = clues_from_json(*clues);
  if (const auto peak = root.find("peak_memory_bytes")) trace.peak_memory_bytes = figure_from_json(*peak);
  trace.kernels = kernels_from_json(root.at("kernels"));
  if (const auto further = root.find("also")) {
    further->for_each_item([&](const JsonValue& profile) {
      trace.also.push_back({clues_from_json(profile.at("reference")), kernels_from_json(profile.at("kernels"))});
    });
  }
  if (const auto timeline = root.find("timeline")) trace.timeline = timeline_from_json(*timeline, trace.kernels.size());
  return trace;
}

int recognise_trace_json(std::string_view head) { return is_trace_json(head) ? 3 : 0; }

}  // namespace

bool is_trace_json(std::string_view head) {
  return trim(head).starts_with('{') && head.find(fmt::format("\"{}\"", trace_format_name)) != std::string_view::npos;
}

Reader trace_json_reader() { return {"Portent trace", recognise_trace_json, read_trace_json}; }

}  // namespace portent
