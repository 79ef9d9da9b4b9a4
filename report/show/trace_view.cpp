#include "report/show/trace_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/formats/json_writer.hpp"
#include "base/text.hpp"
#include "report/operation_words.hpp"
#include "report/show/trace_summary.hpp"
#include "sim/operations/operation.hpp"
#include "sim/timeline/application.hpp"
#include "traces/coverage.hpp"
#include "traces/ranges.hpp"

namespace portent {
namespace {

Quantity all_matrix_ops(const Work& work) {
  Quantity sum;
  for (const Quantity& ops : work.matrix_ops.values) {
    if (ops) sum = Quantity::derived(sum.value_or(0) + *ops);
  }
  return sum;
}

/// A count that `show` totals over a kernel's launches.
struct ShownCount {
  const char* title;
  const char* key;
  Dimension dimension;
  Quantity (*of)(const Work&);
};

constexpr auto shown_counts = std::to_array<ShownCount>({
    {"FP16 FLOPs", "fp16_flops", Dimension::count, [](const Work& work) { return work.fp16_flops; }},
    {"FP32 FLOPs", "fp32_flops", Dimension::count, [](const Work& work) { return work.fp32_flops; }},
    {"FP64 FLOPs", "fp64_flops", Dimension::count, [](const Work& work) { return work.fp64_flops; }},
    {"Matrix ops", "matrix_ops", Dimension::count, all_matrix_ops},
    {"", "l2_bytes", Dimension::bytes, [](const Work& work) { return work.l2_bytes; }},
    {"DRAM", "dram_bytes", Dimension::bytes, [](const Work& work) { return work.dram_bytes; }},
});

std::optional<double> wall_time_of(const Trace& trace) {
  return trace.timeline && !trace.timeline->is_modelled ? std::optional(measured_wall_s(*trace.timeline))
                                                        : std::nullopt;
}

/// A table leaves out the columns that would say nothing; CSV always has the same ones.
std::vector<Column> trace_columns(const Trace& trace) {
  const auto title_if = [&](const char* title, const auto& has) {
    return std::ranges::any_of(trace.kernels, has) ? title : "";
  };
  std::vector<Column> columns{
      {"Kernel", "name"},
      {"Launches", "launches"},
      {"Time", "time_s"},
      {"Share", ""},
      {title_if("Grid", [](const Kernel& kernel) { return kernel.shape.grid.has_value(); }), "grid"},
      {title_if("Block", [](const Kernel& kernel) { return kernel.shape.block.has_value(); }), "block"}};
  for (const ShownCount& count : shown_counts) {
    const auto is_counted = [&](const Kernel& kernel) { return count.of(kernel.work).value_or(0) > 0; };
    columns.push_back({title_if(count.title, is_counted), count.key});
  }
  columns.push_back(
      {title_if("Operation", [](const Kernel& kernel) { return kernel.operation.has_value(); }), "operation"});
  return columns;
}

std::vector<Cell> trace_row(const Kernel& kernel, std::optional<double> all_kernels_s, Format format) {
  const auto time_s = total_of(kernel, kernel.observed.duration_s);
  std::vector<Cell> row{kernel_cell(kernel.name),
                        count_cell(kernel.launches),
                        quantity_cell(time_s, Dimension::seconds),
                        share_cell(time_s, all_kernels_s),
                        text_cell(shape_text(kernel.shape.grid)),
                        text_cell(shape_text(kernel.shape.block))};
  for (const ShownCount& count : shown_counts) {
    row.push_back(quantity_cell(total_of(kernel, count.of(kernel.work)), count.dimension));
  }
  row.push_back(text_cell(format == Format::table ? described_operation(kernel) : operation_text(kernel)));
  return row;
}

/// People get the longest kernels first; CSV keeps the order of the first launches, as JSON does.
Table trace_table(const Trace& trace, Format format) {
  std::vector<std::optional<double>> times_s;
  times_s.reserve(trace.kernels.size());
  for (const Kernel& kernel : trace.kernels) {
    times_s.push_back(format == Format::table ? total_of(kernel, kernel.observed.duration_s) : std::nullopt);
  }
  const auto all_kernels_s = measured_kernel_time_s(trace);
  Table table{.columns = trace_columns(trace)};
  for (const std::size_t i : longest_first(times_s))
    table.rows.push_back(trace_row(trace.kernels[i], all_kernels_s, format));
  return table;
}

std::string ranges_text(const Trace& trace, const TextStyle& style) {
  constexpr std::size_t listed = 15;
  const std::vector<RangeTotal> totals = range_totals(trace);
  if (totals.empty()) return "";
  Table table{{{"Range"}, {"Count"}, {"Host time"}}};
  for (std::size_t i = 0; i < std::min(totals.size(), listed); ++i) {
    table.rows.push_back(
        {text_cell(totals[i].name), count_cell(totals[i].count), quantity_cell(totals[i].time_s, Dimension::seconds)});
  }
  return '\n' + render_table(table, style) +
         (totals.size() > listed ? fmt::format("{} shorter ones are listed by --format json\n", totals.size() - listed)
                                 : "");
}

std::string trace_text(const Trace& trace, const std::optional<std::string>& gpu, const TextStyle& style) {
  const std::string place = gpu.value_or(trace.reference.name);
  std::string text = heading(fmt::format("{}{}{} ({})", trace_headline(trace), place.empty() ? "" : " on ", place,
                                         join(trace.tools, ", ")),
                             style) +
                     '\n';
  if (const auto wall_s = wall_time_of(trace)) {
    text += fmt::format("Wall time {}\n", format_quantity(*wall_s, Dimension::seconds));
  }
  if (trace.peak_memory_bytes.is_derived()) {
    text += fmt::format("Weights of at least {}\n", format_quantity(*trace.peak_memory_bytes, Dimension::bytes));
  }
  if (const std::string coverage = coverage_sentence(trace); !coverage.empty()) text += coverage + '\n';
  return text + '\n' + render_table(trace_table(trace, Format::table), style) + ranges_text(trace, style);
}

void write_dimensions(JsonWriter& json, std::string_view name, const std::optional<Dim3>& shape) {
  json.field(name, shape ? std::optional(std::vector(shape->begin(), shape->end())) : std::nullopt);
}

void write_shown_kernel(JsonWriter& json, const Kernel& kernel) {
  json.begin_object().field("name", kernel.name).field("launches", kernel.launches);
  json.field("time_s", total_of(kernel, kernel.observed.duration_s));
  for (const ShownCount& count : shown_counts) json.field(count.key, total_of(kernel, count.of(kernel.work)));
  write_dimensions(json, "grid", kernel.shape.grid);
  write_dimensions(json, "block", kernel.shape.block);
  json.field("registers", kernel.shape.registers.optional())
      .field("shared_bytes", kernel.shape.shared_bytes.optional());
  json.field("operation", kernel.operation ? std::optional(operation_text(kernel)) : std::nullopt);
  json.field("has_shape", kernel.operation ? std::optional(has_known_size(*kernel.operation)) : std::nullopt)
      .end_object();
}

std::string trace_json(const Trace& trace, const std::optional<std::string>& gpu) {
  JsonWriter json(3);
  json.begin_object().field("tools", trace.tools).field("device", gpu);
  json.field("launches", launch_count(trace)).field("kernel_time_s", measured_kernel_time_s(trace));
  json.field("wall_time_s", wall_time_of(trace)).field("peak_memory_bytes", trace.peak_memory_bytes.optional());
  json.field("peak_memory_is_lower_bound", trace.peak_memory_bytes.is_derived());
  write_coverage(json, trace);
  json.objects("ranges", range_totals(trace), [&](const RangeTotal& range) {
    json.field("name", range.name).field("count", range.count).field("time_s", range.time_s);
  });
  json.field("notes", trace.notes).key("kernels").begin_array();
  for (const Kernel& kernel : trace.kernels) write_shown_kernel(json, kernel);
  return json.end_array().end_object().take();
}

}  // namespace

std::string render_trace(const Trace& trace, const std::optional<std::string>& gpu, Format format,
                         const TextStyle& style) {
  if (format == Format::json) return trace_json(trace, gpu);
  return format == Format::csv ? render_csv(trace_table(trace, format)) : trace_text(trace, gpu, style);
}

}  // namespace portent
