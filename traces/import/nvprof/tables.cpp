#include "traces/import/nvprof/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/limits.hpp"
#include "base/measurement.hpp"
#include "base/text.hpp"
#include "traces/import/counters/cells.hpp"
#include "traces/import/counters/shape.hpp"
#include "traces/import/counters/vocabulary.hpp"
#include "traces/import/merge/merge_kernels.hpp"
#include "traces/import/merge/profiled_gpu.hpp"

namespace portent {
namespace {

std::string_view nvprof_cell(const NvprofRow& row, std::optional<std::size_t> column) {
  return column && *column < row.cells.size() ? row.cells[*column] : std::string_view();
}

bool starts_with_digit(std::string_view text) { return !text.empty() && is_digit(text[0]); }

/// nvprof's KB, MB and GB are powers of 1024.
std::string binary_unit(std::string_view unit) {
  std::string binary(unit);
  if (unit.size() >= 2 && unit[1] == 'B') binary.insert(1, "i");
  return binary;
}

/// Text traces end a name with the launch's correlation id: "saxpy(int, float*) [124]".
std::string_view without_correlation(std::string_view name) {
  const std::size_t open = name.ends_with(']') ? name.rfind(" [") : std::string_view::npos;
  const bool has_id = open != std::string_view::npos && parse_integer(name.substr(open + 2, name.size() - open - 3));
  return has_id ? name.substr(0, open) : name;
}

/// "(32768 1 1)".
std::optional<Dim3> spaced_shape(std::string_view cell) {
  std::string text(cell);
  std::ranges::replace(text, ' ', ',');
  return parse_shape(text);
}

std::int64_t nanoseconds_of(double seconds) { return std::llround(std::min(seconds, 1e9) * 1e9); }

}  // namespace

std::optional<NvprofTable> kind_of_nvprof_table(const Header& header) {
  if (header.has_all({"Time", "Calls", "Avg", "Name"})) return NvprofTable::summary;
  if (header.has_all({"Start", "Duration", "Name"}) && header.find_any({"Grid X", "Grid Size"}))
    return NvprofTable::trace;
  if (header.has_all({"Invocations", "Avg"}) && header.find_any({"Metric Name", "Event Name"}))
    return NvprofTable::metrics;
  if (header.has_all({"Device", "Context", "Stream", "Kernel"})) return NvprofTable::metrics_traced;
  return std::nullopt;
}

void NvprofTables::read_message(std::string_view line) {
  const auto says = [line](std::string_view words) { return contains_ignoring_case(line, words); };
  if (says("Warning")) return;
  kind_.reset();
  if (says("Profiling result")) is_about_gpu_ = true;
  if (says("API calls:") || says("NVTX result")) is_about_gpu_ = false;
  process_ = parse_integer(line.substr(2, line.find('=', 2) - 2)).value_or(process_);
}

void NvprofTables::begin_table(const Header& header) {
  kind_ = kind_of_nvprof_table(header);
  header_ = header;
  units_.clear();
  launches_.clear();
  columns_ = {header.find("Type"),
              header.find("Time"),
              header.find_any({"Calls", "Invocations"}),
              header.find_any({"Name", "Kernel"}),
              header.find("Start"),
              header.find("Duration"),
              header.find_any({"Grid Size", "Grid X"}),
              header.find("Block Size"),
              header.find("Size"),
              header.find("SrcMemType"),
              header.find("DstMemType"),
              header.find("Device"),
              header.find("Stream"),
              header.find_any({"Metric Name", "Event Name"}),
              header.find("Avg")};
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::optional<CounterId> id = find_counter(header.cell(column));
    const bool is_shape = id == counter::grid_blocks || id == counter::block_threads;
    if (id && !is_shape && column != columns_.duration) columns_.counters.emplace_back(column, *id);
  }
}

void NvprofTables::set_device(std::string_view name) {
  if (name == device_cell_ || is_missing(name)) return;
  device_cell_ = name;
  const std::size_t open = name.rfind(" (");
  const auto index = name.ends_with(')') && open != std::string_view::npos
                         ? parse_integer(name.substr(open + 2, name.size() - open - 3))
                         : std::nullopt;
  gpu_ = index.value_or(0);
  if (index) name = name.substr(0, open);
  gpu_names_.emplace(name);
  // Text traces cut the name short.
  DeviceClues& gpu = trace_.reference;
  if (name == gpu.name || !name.starts_with(gpu.name)) return;
  gpu.name = name;
  gpu.architecture = architecture_of_gpu(gpu.name);
}

std::optional<double> NvprofTables::amount(const NvprofRow& row, Column column, std::optional<CounterId> id) const {
  const std::string_view cell = nvprof_cell(row, column);
  if (is_missing_value(cell)) return std::nullopt;
  const ValueText text = split_value(cell);
  const double value = row.number(*column, text.number);
  if (!fault_of_measurement(value).empty()) {
    throw Error(row.location(),
                fmt::format("{} is not a possible value of {}", quote(cell), quote(header_.cell(*column))),
                "correct it, or export the profile again");
  }
  if (!id) return value;
  const std::string unit = binary_unit(text.unit.empty() && *column < units_.size() ? units_[*column] : text.unit);
  const std::optional<double> factor = base_unit_factor(*id, unit);
  return value * (factor ? *factor : unit_factor(*id, header_.cell(*column), unit, row.location()));
}

std::int64_t NvprofTables::launches_of(const NvprofRow& row) const {
  const double calls = amount(row, columns_.calls).value_or(0);
  if (calls >= 1 && calls <= limits::launches && calls == std::floor(calls)) return std::llround(calls);
  throw Error(row.location(), quote(nvprof_cell(row, columns_.calls)) + " is not a number of launches",
              "correct it, or export the profile again");
}

Kernel NvprofTables::launch_of(const NvprofRow& row) {
  Kernel kernel{.name = std::string(without_correlation(nvprof_cell(row, columns_.name)))};
  if (columns_.block) {
    kernel.shape = {spaced_shape(nvprof_cell(row, columns_.grid)), spaced_shape(nvprof_cell(row, columns_.block))};
  }
  Counters counters;
  for (const auto& [column, id] : columns_.counters) {
    if (const std::optional<double> value = amount(row, column, id)) counters.set(id, *value);
  }
  apply_counters(counters, kernel, trace_.reference);
  return kernel;
}

/// A long trace repeats a few launches, so each is worked out once.
Kernel& NvprofTables::remembered_launch(const NvprofRow& row) {
  constexpr std::size_t most_remembered = 10'000;
  launch_key_ = without_correlation(nvprof_cell(row, columns_.name));
  for (const Column column : {columns_.grid, columns_.block})
    launch_key_.append(1, '|').append(nvprof_cell(row, column));
  for (const auto& counter : columns_.counters) launch_key_.append(1, '|').append(nvprof_cell(row, counter.first));
  if (const auto found = launches_.find(launch_key_); found != launches_.end()) return found->second;
  if (launches_.size() == most_remembered) launches_.clear();
  return launches_.emplace(launch_key_, launch_of(row)).first->second;
}

void NvprofTables::read_summary_row(const NvprofRow& row) {
  const std::string_view name = nvprof_cell(row, columns_.name);
  const bool is_on_gpu = !columns_.type || contains_ignoring_case(nvprof_cell(row, columns_.type), "GPU activities");
  if (!is_on_gpu || name.starts_with('[')) return;
  Kernel kernel{.name = std::string(name), .launches = launches_of(row)};
  const double total_s = amount(row, columns_.time, counter::duration).value_or(0);
  if (total_s > 0) kernel.observed.duration_s = Quantity::measured(total_s / static_cast<double>(kernel.launches));
  summarised_.add(kernel);
}

void NvprofTables::read_trace_row(const NvprofRow& row) {
  const std::string_view name = nvprof_cell(row, columns_.name);
  const bool is_kernel = !name.starts_with('[') && !is_missing(nvprof_cell(row, columns_.grid));
  const std::optional<EventKind> kind = is_kernel               ? EventKind::kernel
                                        : name.starts_with('[') ? transfer_kind(name)
                                                                : std::nullopt;
  if (!kind) return;
  const std::optional<double> start_s = amount(row, columns_.start, counter::duration);
  const std::optional<double> duration_s = amount(row, columns_.duration, counter::duration);
  if (!start_s || !duration_s) {
    if (!is_kernel) return;
    throw Error(row.location(), fmt::format("the launch of {} has no time", quote(name)),
                "remove the row, or export the profile again");
  }
  const std::int64_t start_ns = nanoseconds_of(*start_s);
  const std::int64_t duration_ns = nanoseconds_of(*duration_s);
  GpuActivity activity{*kind,
                       {start_ns, start_ns + duration_ns},
                       {process_, gpu_, parse_integer(nvprof_cell(row, columns_.stream)).value_or(-1)}};
  if (is_kernel) return timeline_.add_launch(remembered_launch(row), activity);
  activity.bytes = amount(row, columns_.bytes, counter::l2_traffic).value_or(0);
  activity.pageable = equals_ignoring_case(nvprof_cell(row, columns_.source_memory), "Pageable") ||
                      equals_ignoring_case(nvprof_cell(row, columns_.target_memory), "Pageable");
  timeline_.add_transfer(activity);
}

void NvprofTables::read_metric_row(const NvprofRow& row) {
  if (columns_.name) kernel_ = nvprof_cell(row, columns_.name);
  const auto [entry, is_new] = metrics_of_kernel_.try_emplace({gpu_, kernel_}, metrics_.size());
  if (is_new) metrics_.emplace_back(Kernel{.name = kernel_, .launches = launches_of(row)}, Counters());
  const std::optional<CounterId> id = find_counter(nvprof_cell(row, columns_.metric));
  const std::optional<double> value = id ? amount(row, columns_.average, id) : std::nullopt;
  if (value) metrics_[entry->second].second.set(*id, *value);
}

void NvprofTables::read_row(const NvprofRow& row) {
  if (!kind_ || !is_about_gpu_ || row.cells.size() < 2) return;
  const bool is_whole = row.cells.size() > columns_.name.value_or(0) && row.cells.size() > columns_.average.value_or(0);
  if (columns_.name && nvprof_cell(row, columns_.name).empty()) {
    if (units_.empty()) units_.assign(row.cells.begin(), row.cells.end());
    return;
  }
  const bool has_numbers =
      starts_with_digit(nvprof_cell(row, columns_.calls)) || std::ranges::count_if(row.cells, starts_with_digit) >= 2;
  if (!is_whole || !has_numbers) return;
  if (columns_.device) set_device(nvprof_cell(row, columns_.device));
  switch (*kind_) {
    case NvprofTable::summary:
      return read_summary_row(row);
    case NvprofTable::trace:
      return read_trace_row(row);
    case NvprofTable::metrics:
      return read_metric_row(row);
    case NvprofTable::metrics_traced:
      counted_.add(launch_of(row));
  }
}

std::vector<Kernel> NvprofTables::take_counted_kernels() {
  for (auto& [kernel, counters] : metrics_) {
    apply_counters(counters, kernel, trace_.reference);
    counted_.add(kernel);
  }
  return counted_.take();
}

Trace NvprofTables::finish(const std::string& file) {
  timeline_.finish(trace_);
  // A summary beside a trace only repeats it.
  if (trace_.kernels.empty()) trace_.kernels = summarised_.take();
  merge_kernels(trace_, take_counted_kernels(), std::nullopt);
  if (trace_.kernels.empty()) {
    throw Error({file}, "nvprof's output lists no kernel launch",
                "check that it is whole, and that the program launched a kernel");
  }
  DeviceClues& gpu = trace_.reference;
  gpu.vendor = "nvidia";
  // The name is the clue; the architecture was only looked up from it.
  gpu.architecture.clear();
  const auto other =
      std::ranges::find_if(gpu_names_, [&](const std::string& name) { return !gpu.name.starts_with(name); });
  if (other != gpu_names_.end()) trace_.notes.push_back(mixed_gpus_note(gpu.name, *other));
  return std::move(trace_);
}

}  // namespace portent
