#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "devices/figures.hpp"
#include "report/compare/comparison_view.hpp"
#include "report/html/report.hpp"
#include "report/operation_words.hpp"
#include "report/predict/prediction_view.hpp"
#include "report/show/trace_summary.hpp"
#include "sim/ceilings.hpp"

namespace portent {
namespace {

/// The figures that decide most predictions, by title and by path in Device::provenance.
constexpr std::array<std::pair<const char*, const char*>, 5> key_figures{{{"DRAM bandwidth", "ceilings.dram_bytes"},
                                                                          {"L2 bandwidth", "ceilings.l2_bytes"},
                                                                          {"FP32 rate", "ceilings.fp32_flops"},
                                                                          {"FP64 rate", "ceilings.fp64_flops"},
                                                                          {"DRAM latency", "latencies.dram"}}};

/// With three more digits than are ever printed.
void write_short(JsonWriter& json, std::optional<double> number) {
  json.raw(number && std::isfinite(*number) ? fmt::format("{:.7g}", *number) : "null");
}

void write_demands(JsonWriter& json, const Estimate& launch) {
  json.begin_array();
  for (const double demand_s : launch.demand_s.values) write_short(json, demand_s);
  json.end_array();
}

/// What people call such a GPU, beyond its name and tags.
std::string other_names_of(const Device& device) {
  const auto has_tag = [&](std::string_view tag) { return std::ranges::count(device.tags, tag) > 0; };
  const bool is_amd = device.vendor == Vendor::amd;
  if (has_tag("data-centre")) return fmt::format("datacenter datacentre data-center{}", is_amd ? " instinct" : "");
  if (is_amd) return "radeon";
  return has_tag("consumer") ? "geforce" : "";
}

void write_descriptor(JsonWriter& json, const Device& device) {
  json.field("label", device_label(device)).field("is_approximation", device.is_approximation);
  json.field("family", device.family).field("tags", device.tags).key("origins").begin_array();
  for (const auto& [title, path] : key_figures) {
    const auto found = device.provenance.find(path);
    const Provenance provenance = found != device.provenance.end() ? found->second : Provenance{Origin::estimated};
    json.begin_array().value(name_of(provenance.origin)).value(provenance.source).end_array();
  }
  json.end_array();
}

void write_links(JsonWriter& json, const Device& device) {
  const Settings& settings = device.settings;
  json.key("links").begin_object();
  json.field("kind", device.links.has_switch ? "a switch" : device.links.is_mesh ? "a mesh" : "PCIe");
  json.field("node_gpus", settings.node_gpus).field("link_bytes", 1e9 * settings.link_gbs);
  json.field("network_bytes", 1e9 * settings.network_gbs).end_object();
}

void write_chart_spots(JsonWriter& json, const DeviceCharts& charts, std::size_t kernel, SentencePool& pool) {
  const std::optional<RooflineSpot>& roofline = charts.roofline[kernel];
  json.raw(roofline ? fmt::format("[{:.5g},{:.5g}]", roofline->intensity, roofline->flops) : "null");
  const std::optional<QuadrantSpot>& spot = charts.quadrant[kernel];
  json.raw(spot ? fmt::format("[{},{:d},{:.5g},{:.5g},{:.5g},{:.5g}]", pool.index_of(spot->type), spot->is_matrix,
                              spot->intensity, spot->peak_ops, spot->adjusted_ops, spot->reached_ops)
                : "null");
}

/// There is one of these for each kernel on each GPU, so it is an array: PackedOutcome in types.d.ts.
void write_packed_outcome(JsonWriter& json, const KernelPrediction& kernel, const DeviceCharts& charts,
                          std::size_t place, SentencePool& pool) {
  const Estimate& launch = kernel.launch;
  if (!kernel.time_s) {
    json.value(pool.index_of(launch.cannot_launch ? "cannot launch: " + launch.failure : launch.failure));
    return;
  }
  json.begin_array();
  for (const std::optional<double> figure :
       {value_of(kernel.time_s), kernel.time_s->low, kernel.time_s->high, speedup_of(kernel.baseline_s, kernel.time_s),
        std::optional(launch.time_s)})
    write_short(json, figure);
  json.value(static_cast<int>(launch.bound));
  json.value(pool.index_of(checked_cell(launch.spread ? std::optional(1.0) : std::nullopt, launch.checked_error).text));
  json.begin_array();
  for (const std::string& assumption : kernel.explanation->assumptions) json.value(pool.index_of(assumption));
  write_demands(json.end_array(), launch);
  write_chart_spots(json, charts, place, pool);
  json.end_array();
}

/// The time of the kernels that are not shown; nothing where the GPU has no total.
std::optional<Range> rest_time_s(const DevicePrediction& result) {
  std::optional<Range> rest_s = result.time_s;
  for (const KernelPrediction& kernel : result.kernels) {
    if (!kernel.is_unmeasured) add_weighted(rest_s, kernel.time_s, -1);
  }
  return value_of(rest_s) > 0.0 ? rest_s : std::nullopt;
}

void write_candidacy(JsonWriter& json, const Report& report, std::size_t index) {
  const procurement::Comparison& comparison = report.comparison;
  const procurement::Candidate& candidate = comparison.candidates[index];
  const DevicePrediction& result = report.prediction.devices[index];
  const Cell cost = procurement::run_cost_cell(value_of(candidate.cost_per_run), procurement::cost_scale_of(comparison),
                                               comparison.currency);
  json.field("cost", cost.number).field("cost_text", cost.text);
  json.field("run_energy_j", value_of(result.wall_s ? candidate.energy_j : result.energy_j));
  json.field("excluded", result.time_s ? candidate.excluded : "");
  json.field("is_recommended",
             report.weighs_purchase && comparison.recommendation && comparison.recommendation->best == index);
}

void write_page_device(JsonWriter& json, const Report& report, const DevicePrediction& result, SentencePool& pool) {
  const Device& device = result.device;
  const auto& reference = report.prediction.reference;
  const auto index = static_cast<std::size_t>(&result - report.prediction.devices.data());
  write_device_totals(json, *report.trace, report.prediction, result);
  json.field("vendor", name_of(device.vendor)).field("other_names", other_names_of(device));
  json.field("is_reference", reference && reference->id == device.id);
  json.field("checked", checked_cell(result.checked_share, result.checked_error).text);
  write_range(json, "rest", "s", rest_time_s(result));
  write_candidacy(json, report, index);
  write_page_advice(json, report.advice[index], device.vendor, pool);
  write_descriptor(json, device);
  write_links(json, device);
  json.field("bandwidth", ceilings_at_settings(device).dram_bytes)
      .field("peak_bandwidth", peak_bandwidth(device.settings));
  json.objects("roofs", report.charts[index].roofs,
               [&](const Roof& roof) { json.field("label", roof.label).field("flops", roof.flops); });
  json.key("kernels").begin_array();
  for (std::size_t i = 0; i < result.kernels.size(); ++i)
    write_packed_outcome(json, result.kernels[i], report.charts[index], i, pool);
  json.end_array();
}

/// The reference's side of an explanation is the same for every GPU that has one.
void write_profiled_launch(JsonWriter& json, const Prediction& prediction, std::size_t place) {
  json.key("reference");
  for (const DevicePrediction& device : prediction.devices) {
    const std::optional<Explanation>& explanation = device.kernels[place].explanation;
    if (!explanation || !explanation->reference || !explanation->reference->failure.empty()) continue;
    json.begin_object().field("launch", explanation->reference->time_s).key("demands");
    write_demands(json, *explanation->reference);
    json.end_object();
    return;
  }
  json.null();
}

void write_page_kernels(JsonWriter& json, const Report& report) {
  const std::vector<std::string> labels = kernel_labels(*report.trace, report.shown);
  std::map<std::string_view, int> uses;
  json.key("kernels").begin_array();
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const Kernel& kernel = report.trace->kernels[report.shown[i]];
    const int use = ++uses[labels[i]];
    json.begin_object().field("index", i).field("name", kernel.name);
    json.field("label", use == 1 ? labels[i] : fmt::format("{} #{}", labels[i], use));
    json.field("grid", shape_text(kernel.shape.grid)).field("launches", kernel.launches);
    json.field("time_s", total_of(kernel, kernel.observed.duration_s)).field("operation", described_operation(kernel));
    json.field("library", kernel.operation ? kernel.operation->library : "");
    write_profiled_launch(json, report.prediction, i);
    json.end_object();
  }
  json.end_array();
}

void write_rest(JsonWriter& json, const Report& report) {
  const std::vector<Kernel>& kernels = report.trace->kernels;
  std::vector<bool> is_shown(kernels.size());
  for (const std::size_t i : report.shown) is_shown[i] = true;
  std::int64_t launches = 0;
  std::optional<double> time_s;
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    if (is_shown[i]) continue;
    launches += kernels[i].launches;
    if (kernels[i].observed.duration_s) time_s = time_s.value_or(0) + measured_time_s(kernels[i]);
  }
  json.key("rest").begin_object().field("kernels", kernels.size() - report.shown.size());
  json.field("launches", launches).field("time_s", time_s).end_object();
}

std::vector<std::string> basis_sentences(const Report& report) {
  const Prediction& prediction = report.prediction;
  const Trace& trace = *report.trace;
  std::vector<std::string> sentences{
      fmt::format("Model: {}. {}", prediction.model, find_model(prediction.model).summary), coverage_sentence(trace),
      "Every GPU does the same work as the profiled one, at its typical sustained clock unless its name says "
      "otherwise"};
  if (!trace.also.empty())
    sentences.push_back(fmt::format("The input has {} of the same run",
                                    counted(std::ssize(trace.also), "further profile", "further profiles")));
  sentences.insert(sentences.end(), trace.notes.begin(), trace.notes.end());
  sentences.insert(sentences.end(), prediction.notes.begin(), prediction.notes.end());
  std::erase(sentences, "");
  return sentences;
}

void write_page_basis(JsonWriter& json, const Report& report) {
  write_prediction_basis(json, *report.trace, report.prediction);
  json.field("basis", basis_sentences(report)).field("purchase_notes", report.comparison.notes);
  json.field("communicates", std::ranges::any_of(report.trace->kernels, communicates)).key("profiled");
  if (report.prediction.reference) {
    write_descriptor(json.begin_object(), *report.prediction.reference);
    json.end_object();
  } else {
    json.null();
  }
  json.key("origin_titles").begin_array();
  for (const auto& [title, path] : key_figures) json.value(title);
  json.end_array().objects("resources", all_resources, [&](Resource resource) {
    json.field("id", name_of(resource)).field("label", label_of(resource));
  });
}

}  // namespace

std::string report_data(const Report& report) {
  JsonWriter json(0);
  SentencePool pool;
  write_page_basis(json.begin_object(), report);
  write_report_summary(json, report);
  std::size_t rank = 0;
  json.objects("devices", ranked_devices(report.prediction), [&](const DevicePrediction* device) {
    write_page_device(json.field("index", rank++), report, *device, pool);
  });
  write_page_kernels(json, report);
  write_rest(json, report);
  return json.field("sentences", pool.sentences()).end_object().take();
}

}  // namespace portent
