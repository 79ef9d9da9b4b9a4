#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/text.hpp"
#include "report/predict/prediction_view.hpp"
#include "report/show/trace_summary.hpp"
#include "traces/coverage.hpp"

namespace portent {
namespace {

/// Fills a table a row at a time, with each column named beside its cell.
class RowBuilder {
 public:
  explicit RowBuilder(Table& table) : table_(table) { table_.rows.emplace_back(); }

  void add(Column column, Cell cell) {
    if (table_.rows.size() == 1) table_.columns.push_back(std::move(column));
    table_.rows.back().push_back(std::move(cell));
  }

  /// People get the value and one interval; CSV gets three numbers.
  void add_range(const Column& value, const std::string& interval_title, const std::optional<Range>& range,
                 Dimension dimension) {
    const std::size_t unit_start = value.key.rfind('_');
    add(value, quantity_cell(value_of(range), dimension));
    add({interval_title, ""}, interval_cell(low_of(range), high_of(range), dimension));
    add({"", std::string(value.key).insert(unit_start, "_low")}, quantity_cell(low_of(range), dimension));
    add({"", std::string(value.key).insert(unit_start, "_high")}, quantity_cell(high_of(range), dimension));
  }

 private:
  Table& table_;
};

Cell bound_cell(std::optional<Resource> bound, bool cannot_launch) {
  if (bound) return label_cell(label_of(*bound), name_of(*bound));
  return label_cell(cannot_launch ? "cannot launch" : "no prediction", "");
}

void add_wall_time(RowBuilder& row, const Prediction& prediction, const DevicePrediction& device) {
  row.add_range({"Wall time", "wall_time_s"}, "80% interval", device.wall_s, Dimension::seconds);
  row.add({"Speed-up", "wall_speedup"}, ratio_cell(speedup_of(prediction.baseline_wall_s, device.wall_s)));
  const auto add_part = [&](const char* title, const char* key, double ApplicationTime::* part) {
    const auto part_s = device.application ? std::optional((*device.application).*part) : std::nullopt;
    row.add({title, ""}, share_cell(part_s > 0.0 ? part_s : std::nullopt, value_of(device.wall_s)));
    row.add({"", key}, quantity_cell(part_s, Dimension::seconds));
  };
  add_part("Kernels", "critical_kernels_s", &ApplicationTime::kernels_s);
  add_part("Comms", "critical_communication_s", &ApplicationTime::communication_s);
  add_part("Copies", "critical_copies_s", &ApplicationTime::copies_s);
  add_part("Host", "critical_host_s", &ApplicationTime::host_s);
}

void add_device_row(Table& table, const Trace& trace, const Prediction& prediction, const DevicePrediction& device) {
  RowBuilder row(table);
  const bool is_ranked = device.time_s && prediction.devices.size() > 1;
  row.add({"#", ""}, is_ranked ? count_cell(std::ssize(table.rows)) : text_cell(""));
  row.add({"Device", "device"}, text_cell(device.device.spec));
  if (trace.timeline) {
    add_wall_time(row, prediction, device);
    row.add_range({"Kernel time", "time_s"}, "", device.time_s, Dimension::seconds);
  } else {
    row.add_range({"Time", "time_s"}, "80% interval", device.time_s, Dimension::seconds);
  }
  row.add({trace.timeline ? "Kernel speed-up" : "Speed-up", "speedup"}, ratio_cell(device.speedup));
  row.add_range({trace.timeline ? "Kernel energy" : "Energy", "energy_j"}, "", device.energy_j, Dimension::joules);
  if (prediction.tokens) {
    row.add({"Tokens/s", "tokens_per_s"}, quantity_cell(tokens_per_s(prediction, device), Dimension::count));
  }
  row.add({"Bound", "bound"}, bound_cell(device.bound, device.missing && device.missing->any_cannot_launch));
  row.add({"", "failure"}, text_cell(failure_of(trace, device)));
  row.add({"Checked", ""}, checked_cell(device.checked_share, device.checked_error));
  row.add({"", "checked_share"}, quantity_cell(device.checked_share, Dimension::fraction));
  row.add({"", "checked_error"}, quantity_cell(device.checked_error, Dimension::fraction));
  row.add({"If grids follow", "regridded_time_s"}, quantity_cell(device.regridded_time_s, Dimension::seconds));
}

void add_demands(RowBuilder& row, const KernelPrediction& result, std::int64_t launches) {
  for (const Resource resource : all_resources) {
    const double demand_s = result.launch.demand_s[resource] * static_cast<double>(launches);
    row.add({"", fmt::format("{}_demand_s", name_of(resource))},
            quantity_cell(demand_s > 0 ? std::optional(demand_s) : std::nullopt, Dimension::seconds));
  }
}

void add_kernel_row(Table& table, const Trace& trace, const DevicePrediction& device, std::size_t index) {
  const Kernel& kernel = trace.kernels[index];
  const KernelPrediction& result = device.kernels[index];
  RowBuilder row(table);
  row.add({"", "device"}, text_cell(device.device.spec));
  row.add({"Kernel", "name"}, kernel_cell(kernel.name));
  row.add({"Grid", "grid"}, text_cell(shape_text(kernel.shape.grid)));
  row.add({"Launches", "launches"}, count_cell(kernel.launches));
  row.add_range({"Time", "time_s"}, "80% interval", result.time_s, Dimension::seconds);
  row.add({"Speed-up", "speedup"}, ratio_cell(speedup_of(result.baseline_s, result.time_s)));
  row.add_range({"Energy", "energy_j"}, "", result.energy_j, Dimension::joules);
  if (trace.timeline) {
    const auto critical_s = device.application ? std::optional(device.application->critical_s[index]) : std::nullopt;
    row.add({"On critical path", "critical_s"}, quantity_cell(critical_s, Dimension::seconds));
  }
  row.add({"Bound", "bound"}, bound_cell(bound_of(result), result.launch.cannot_launch));
  row.add({"Reason", "failure"}, text_cell(result.launch.failure));
  if (result.explanation) add_demands(row, result, kernel.launches);
}

std::string basis_lines(const Trace& trace, const Prediction& prediction, const TextStyle& style) {
  std::string place = prediction.reference ? " on " + prediction.reference->spec : "";
  // Profilers often lower the clock, which is why a GPU can be predicted to beat its own profile.
  if (const auto clock_hz = profiled_clock_hz(trace)) place += fmt::format(" at {:.0f} MHz", *clock_hz / 1e6);
  const std::string wall = prediction.reference_wall_s
                               ? ", wall time " + format_quantity(*prediction.reference_wall_s, Dimension::seconds)
                               : "";
  const std::string further =
      trace.also.empty() ? "" : ", with " + counted(std::ssize(trace.also), "further profile", "further profiles");
  const std::string title =
      fmt::format("{}{}{}{}; model {}", trace_headline(trace), place, wall, further, prediction.model);
  const auto coverage = coverage_of(trace);
  const bool is_all_counted = !coverage || coverage->counters >= 1;
  return fmt::format("{}\n{}\n", heading(title, style), is_all_counted ? "" : coverage_sentence(trace) + '\n');
}

/// Devices that fail for one reason share a line.
std::string failure_lines(const Trace& trace, const std::vector<const DevicePrediction*>& devices) {
  std::map<std::string, std::vector<std::string>> specs_by_reason;
  for (const DevicePrediction* device : devices) {
    if (!device->time_s) specs_by_reason[failure_of(trace, *device)].push_back(device->device.spec);
  }
  std::string text = specs_by_reason.empty() ? "" : "\n";
  for (const auto& [reason, specs] : specs_by_reason) {
    text += fmt::format("On {}, {}\n", printable(join(specs, ", ")), printable(reason));
  }
  return text;
}

std::string critical_path_lines(const Trace& trace, const DevicePrediction& device, const TextStyle& style) {
  if (!device.application) return "";
  constexpr std::size_t shown = 5;
  constexpr double least_share = 0.005;
  const ApplicationTime& run = *device.application;
  std::vector<std::string> parts{"host", "copies"};
  std::vector<std::optional<double>> times_s{run.host_s, run.copies_s};
  for (const Kernel& kernel : trace.kernels) parts.push_back(kernel.name);
  times_s.insert(times_s.end(), run.critical_s.begin(), run.critical_s.end());

  Table table{.columns = {{"Critical path on " + device.device.spec, ""}, {"Time", ""}, {"Share", ""}}};
  for (const std::size_t i : longest_first(times_s)) {
    if (table.rows.size() == shown || times_s[i] < least_share * run.wall_s) break;
    table.rows.push_back(
        {kernel_cell(parts[i]), quantity_cell(times_s[i], Dimension::seconds), share_cell(times_s[i], run.wall_s)});
  }
  return '\n' + render_table(table, style);
}

/// Kernels without a time come first, so that a cut list still names them.
std::vector<std::size_t> listed_kernels(const DevicePrediction& device, std::size_t top) {
  std::vector<std::optional<double>> times_s;
  times_s.reserve(device.kernels.size());
  for (const KernelPrediction& kernel : device.kernels) {
    times_s.emplace_back(value_of(kernel.time_s).value_or(std::numeric_limits<double>::infinity()));
  }
  std::vector<std::size_t> order = longest_first(times_s);
  order.resize(std::min(order.size(), top));
  return order;
}

std::string kernel_section(const Trace& trace, const Prediction& prediction, const DevicePrediction& device,
                           const PredictionView& view) {
  const std::vector<std::size_t> listed = listed_kernels(device, view.top);
  Table table;
  for (const std::size_t i : listed) add_kernel_row(table, trace, device, i);
  std::string text = fmt::format("\n{}\n{}", heading("Kernels on " + device.device.spec, view.style),
                                 render_table(without_blank_columns(std::move(table)), view.style));
  if (const auto rest = std::ssize(device.kernels) - std::ssize(listed); rest > 0) {
    text += fmt::format("and {}\n", counted(rest, "more kernel", "more kernels"));
  }
  const std::string reference = prediction.reference ? prediction.reference->id : "";
  const std::vector<std::string> labels = kernel_labels(trace, listed);
  for (std::size_t place = 0; place < listed.size(); ++place) {
    const KernelPrediction& kernel = device.kernels[listed[place]];
    if (!kernel.explanation || !kernel.time_s) continue;
    text += fmt::format("\n{}\n{}", heading(labels[place] + ", one launch", view.style),
                        explanation_text(kernel, reference, device.device.id, view.style));
  }
  return text;
}

}  // namespace

void write_prediction_text(const Trace& trace, const Prediction& prediction, const PredictionView& view,
                           const TextSink& sink) {
  const auto ranked = ranked_devices(prediction);
  Table table;
  for (const DevicePrediction* device : ranked) add_device_row(table, trace, prediction, *device);
  sink(basis_lines(trace, prediction, view.style));
  sink(render_table(without_blank_columns(std::move(table)), view.style));
  sink(failure_lines(trace, ranked));
  if (!ranked.empty()) sink(critical_path_lines(trace, *ranked.front(), view.style));
  if (!view.kernels) return;
  for (const DevicePrediction* device : ranked) {
    with_kernels(*device, view.kernel_source,
                 [&](const DevicePrediction& whole) { sink(kernel_section(trace, prediction, whole, view)); });
  }
}

void write_prediction_csv(const Trace& trace, const Prediction& prediction, const PredictionView& view,
                          const TextSink& sink) {
  constexpr std::size_t rows_at_once = 1000;
  bool has_header = false;
  Table table;
  const auto flush = [&] {
    const std::string text = render_csv(std::exchange(table, {}));
    sink(std::string_view(text).substr(std::exchange(has_header, true) ? text.find('\n') + 1 : 0));
  };
  const auto write_kernels = [&](const DevicePrediction& device) {
    for (std::size_t i = 0; i < device.kernels.size(); ++i) {
      if (table.rows.size() == rows_at_once) flush();
      add_kernel_row(table, trace, device, i);
    }
  };
  for (const DevicePrediction& device : prediction.devices) {
    if (view.kernels) {
      with_kernels(device, view.kernel_source, write_kernels);
    } else {
      add_device_row(table, trace, prediction, device);
    }
    flush();
  }
}

}  // namespace portent
