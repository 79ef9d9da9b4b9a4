#include <fmt/format.h>

#include <array>

#include "report/predict/prediction_view.hpp"
#include "report/show/trace_summary.hpp"

namespace portent {
namespace {

std::optional<std::string_view> null_if_empty(std::string_view text) {
  return text.empty() ? std::nullopt : std::optional(text);
}

std::string_view base_unit_of(Dimension dimension) {
  constexpr std::array units{"count", "fraction", "s", "Hz", "B", "B/s", "W", "J"};
  return units.at(static_cast<std::size_t>(dimension));
}

void write_explained_launch(JsonWriter& json, std::string_view side, const Estimate* launch) {
  json.key(side);
  if (launch == nullptr || !launch->failure.empty()) {
    json.null();
    return;
  }
  json.begin_object().field("time_s", launch->time_s).field("bound", name_of(launch->bound));
  json.key("demand_s").begin_object();
  for (const Resource resource : all_resources) {
    if (launch->demand_s[resource] > 0) json.field(name_of(resource), launch->demand_s[resource]);
  }
  json.end_object().end_object();
}

void write_predicted_kernel(JsonWriter& json, const Trace& trace, const DevicePrediction& device, std::size_t index) {
  const Kernel& kernel = trace.kernels[index];
  const KernelPrediction& result = device.kernels[index];
  json.begin_object().field("name", kernel.name).field("launches", kernel.launches);
  write_range(json, "time", "s", result.time_s);
  write_range(json, "energy", "j", result.energy_j);
  json.field("bound", bound_of(result));
  json.field("speedup", speedup_of(result.baseline_s, result.time_s));
  json.field("power_w", result.launch.power_w);
  json.field("core_hz", result.launch.core_mhz > 0 ? std::optional(1e6 * result.launch.core_mhz) : std::nullopt);
  if (device.application) json.field("critical_s", device.application->critical_s[index]);
  json.field("cannot_launch", result.launch.cannot_launch).field("failure", null_if_empty(result.launch.failure));
  json.field("checked_error", result.launch.checked_error);
  if (result.explanation) write_explanation(json, result);
  json.end_object();
}

void write_critical_path(JsonWriter& json, const std::optional<ApplicationTime>& application) {
  json.key("critical_path");
  if (!application) {
    json.null();
    return;
  }
  json.begin_object().field("kernels_s", application->kernels_s).field("communication_s", application->communication_s);
  json.field("copies_s", application->copies_s).field("host_s", application->host_s).end_object();
}

}  // namespace

void write_explanation(JsonWriter& json, const KernelPrediction& kernel) {
  const Explanation& explanation = *kernel.explanation;
  json.key("explanation").begin_object();
  write_explained_launch(json, "reference", explanation.reference ? &*explanation.reference : nullptr);
  write_explained_launch(json, "target", &kernel.launch);
  json.objects("terms", explanation.terms, [&](const Term& term) {
    json.field("name", term.name).field("unit", base_unit_of(term.dimension));
    json.field("reference", term.reference).field("target", term.target);
  });
  json.field("assumptions", explanation.assumptions).end_object();
}

void write_range(JsonWriter& json, std::string_view name, std::string_view unit, const std::optional<Range>& range) {
  json.field(fmt::format("{}_{}", name, unit), value_of(range));
  json.field(fmt::format("{}_low_{}", name, unit), low_of(range));
  json.field(fmt::format("{}_high_{}", name, unit), high_of(range));
}

void write_device_totals(JsonWriter& json, const Trace& trace, const Prediction& prediction,
                         const DevicePrediction& device) {
  json.field("device", device.device.spec).field("id", device.device.id).field("name", device.device.name);
  write_range(json, "time", "s", device.time_s);
  write_range(json, "energy", "j", device.energy_j);
  json.field("speedup", device.speedup).field("bound", device.bound);
  write_range(json, "wall_time", "s", device.wall_s);
  json.field("wall_speedup", speedup_of(prediction.baseline_wall_s, device.wall_s));
  if (prediction.tokens) json.field("tokens_per_s", tokens_per_s(prediction, device));
  write_critical_path(json, device.application);
  json.field("failure", null_if_empty(failure_of(trace, device))).field("warnings", device.warnings);
  json.field("checked_share", device.checked_share).field("checked_error", device.checked_error);
  json.field("regridded_time_s", device.regridded_time_s);
}

void write_prediction_basis(JsonWriter& json, const Trace& trace, const Prediction& prediction) {
  json.field("model", prediction.model).key("reference");
  if (prediction.reference) {
    json.begin_object().field("device", prediction.reference->spec).field("name", prediction.reference->name);
    json.field("core_hz", profiled_clock_hz(trace));
    json.field("time_s", prediction.reference_time_s).field("wall_time_s", prediction.reference_wall_s).end_object();
  } else {
    json.null();
  }
  write_coverage(json, trace);
  std::vector<std::string> notes = trace.notes;
  notes.insert(notes.end(), prediction.notes.begin(), prediction.notes.end());
  json.field("notes", notes);
}

void write_prediction_json(const Trace& trace, const Prediction& prediction, const TextSink& sink,
                           const KernelSource& kernel_source) {
  constexpr int depth_of_kernel_lists = 4;
  constexpr std::size_t kernels_at_once = 1000;
  JsonWriter json(depth_of_kernel_lists);
  write_prediction_basis(json.begin_object(), trace, prediction);
  json.key("devices").begin_array();
  for (const DevicePrediction& device : prediction.devices) {
    write_device_totals(json.begin_object(), trace, prediction, device);
    json.key("kernels").begin_array();
    with_kernels(device, kernel_source, [&](const DevicePrediction& whole) {
      for (std::size_t i = 0; i < whole.kernels.size(); ++i) {
        write_predicted_kernel(json, trace, whole, i);
        if ((i + 1) % kernels_at_once == 0) sink(json.take());
      }
    });
    sink(json.end_array().end_object().take());
  }
  sink(json.end_array().end_object().take());
}

}  // namespace portent
