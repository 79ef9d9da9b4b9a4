#include "traces/import/nsys/stats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "devices/identify/gpu_names.hpp"
#include "traces/import/counters/shape.hpp"
#include "traces/import/kernels/kernel_list.hpp"
#include "traces/import/timeline/timeline_builder.hpp"

namespace portent {
namespace {

using StatsColumn = std::optional<std::size_t>;

bool is_gpu_trace(const Header& header) { return header.has_all({"Start", "Duration", "GrdX", "Name"}); }

bool is_kernel_summary(const Header& header) {
  return header.has_all({"Total Time", "Instances"}) && !header.find("Range") &&
         (header.find_any({"Name", "Kernel Name"}) || header.has_all({"Category", "Operation"}));
}

/// A column with the factor that takes its values to nanoseconds or bytes, which a header without a unit means.
struct ScaledColumn {
  StatsColumn column;
  double factor = 1;
};

ScaledColumn scaled_column(const Header& header, std::string_view name, Dimension dimension, const Source& source) {
  const StatsColumn column = header.find(name);
  if (!column || header.unit(*column).empty()) return {column};
  const auto unit = parse_unit(header.unit(*column));
  if (!unit || unit->dimension != dimension) {
    throw Error(source.location(), fmt::format("the column {} has an unknown unit", quote(header.cell(*column))),
                "export it again without --timeunit or --memunit");
  }
  return {column, dimension == Dimension::seconds ? unit->factor * 1e9 : unit->factor};
}

/// False for a last row that the end of the file cut.
bool is_whole_row(const StatsTables& table, StatsColumn name, const Source& source, Trace& trace) {
  if (!table.text(name).empty()) return true;
  if (source.line_was_ended()) throw Error(source.location(), "the row has no name", "export the table again");
  trace.notes.push_back(fmt::format("{}: it is cut short; its last row is lost", source.name()));
  return false;
}

double required_amount(const StatsTables& table, const ScaledColumn& column, double most, const Source& source) {
  const auto value = table.amount(column.column);
  if (value && *value * column.factor <= most) return *value * column.factor;
  throw Error(source.location(),
              fmt::format("{} is {}", quote(table.header().cell(*column.column)), value ? "too large" : "missing"),
              "export the table again");
}

class GpuTraceRows {
 public:
  GpuTraceRows(const StatsTables& table, const Source& source) : table_(table), source_(source) {}

  void add_row(TimelineBuilder& builder, Trace& trace) {
    if (!is_whole_row(table_, name_, source_, trace)) return;
    const std::int64_t start_ns = std::llround(required_amount(table_, start_, 4e18, source_));
    has_rounded_starts_ =
        has_rounded_starts_ || table_.text(start_.column).find_first_of("eE") != std::string_view::npos;
    GpuActivity activity{.span = {start_ns, start_ns + std::llround(required_amount(table_, duration_, 4e18, source_))},
                         .stream = {.gpu = gpu_of_row(trace), .stream = whole(stream_)}};
    if (const auto grid = dim3(grid_)) {
      kernel_.name = table_.text(name_);
      const auto registers = table_.amount(registers_);
      kernel_.shape = {grid, dim3(block_), registers ? Quantity::measured(*registers) : Quantity(), shared_bytes()};
      builder.add_launch(kernel_, activity);
    } else if (const auto kind = transfer_kind(table_.text(name_))) {
      activity.kind = *kind;
      activity.bytes = table_.amount(bytes_.column).value_or(0) * bytes_.factor;
      activity.pageable =
          equals_ignoring_case(table_.text(from_), "Pageable") || equals_ignoring_case(table_.text(to_), "Pageable");
      builder.add_transfer(activity);
    } else if (!table_.text(name_).starts_with('[')) {
      kernel_.name = table_.text(name_);
      kernel_.shape = {};
      builder.add_launch(kernel_, activity);
    }
  }

  /// A spreadsheet has written them as 1.36E+08.
  bool has_rounded_starts() const { return has_rounded_starts_; }

 private:
  std::int64_t whole(StatsColumn column) const {
    return std::llround(std::min(table_.amount(column).value_or(0), 1e15));
  }

  std::optional<Dim3> dim3(const std::array<StatsColumn, 3>& columns) const {
    const auto size = [&](std::size_t axis) { return table_.amount(columns[axis]).value_or(0); };
    return shape_of(size(0), size(1), size(2));
  }

  /// Megabytes come with three decimals. The low end of that rounding is taken, so that a block that ran still fits.
  Quantity shared_bytes() const {
    Quantity total;
    for (const ScaledColumn& part : shared_) {
      const auto value = table_.text(part.column) == "0.000" ? 0 : table_.amount(part.column);
      if (value)
        total = Quantity::derived(total.value_or(0) + std::round(std::max(*value - 0.0005, 0.0) * part.factor));
    }
    return total;
  }

  /// The cell reads "Tesla V100-SXM2-16GB (0)".
  std::int64_t gpu_of_row(Trace& trace) {
    const std::string_view cell = table_.text(device_);
    const auto known = gpus_.find(cell);
    if (known != gpus_.end()) return known->second;
    const std::string name(trim(without_device_number(cell)));
    if (trace.reference.name.empty()) trace.reference.name = name;
    if (!name.empty() && name != trace.reference.name)
      trace.notes.push_back(mixed_gpus_note(trace.reference.name, name));
    return gpus_.emplace(cell, static_cast<std::int64_t>(gpus_.size())).first->second;
  }

  const StatsTables& table_;
  const Source& source_;
  const Header& header_ = table_.header();
  ScaledColumn start_ = scaled_column(header_, "Start", Dimension::seconds, source_);
  ScaledColumn duration_ = scaled_column(header_, "Duration", Dimension::seconds, source_);
  ScaledColumn bytes_ = scaled_column(header_, "Bytes", Dimension::bytes, source_);
  std::array<ScaledColumn, 2> shared_{scaled_column(header_, "StcSMem", Dimension::bytes, source_),
                                      scaled_column(header_, "DymSMem", Dimension::bytes, source_)};
  std::array<StatsColumn, 3> grid_{header_.find("GrdX"), header_.find("GrdY"), header_.find("GrdZ")};
  std::array<StatsColumn, 3> block_{header_.find("BlkX"), header_.find("BlkY"), header_.find("BlkZ")};
  StatsColumn registers_ = header_.find("Reg/Trd");
  StatsColumn from_ = header_.find("SrcMemKd");
  StatsColumn to_ = header_.find("DstMemKd");
  StatsColumn device_ = header_.find("Device");
  StatsColumn stream_ = header_.find("Strm");
  StatsColumn name_ = header_.find("Name");
  std::map<std::string, std::int64_t, std::less<>> gpus_;
  Kernel kernel_;
  bool has_rounded_starts_ = false;
};

void read_gpu_trace(StatsTables& table, const Source& source, Trace& trace) {
  TimelineBuilder builder;
  GpuTraceRows rows(table, source);
  while (table.next_row()) rows.add_row(builder, trace);
  builder.finish(trace);
  if (!rows.has_rounded_starts()) return;
  trace.timeline.reset();
  trace.notes.push_back(
      fmt::format("{}: a spreadsheet has rounded the start times, so the timeline is lost", source.name()));
}

/// The cell of cuda_gpu_kern_gb_sum reads "4096    1    1".
std::optional<Dim3> spaced_dim3(std::string_view cell) {
  std::vector<std::string_view> parts = split(cell, ' ');
  std::erase(parts, "");
  if (parts.size() != 3) return std::nullopt;
  const auto size = [&](std::size_t axis) { return parse_number(parts[axis]).value_or(0); };
  return shape_of(size(0), size(1), size(2));
}

void read_kernel_summary(StatsTables& table, const Source& source, Trace& trace) {
  const Header& header = table.header();
  const ScaledColumn total = scaled_column(header, "Total Time", Dimension::seconds, source);
  const ScaledColumn instances{header.find("Instances")};
  const StatsColumn name = header.find_any({"Name", "Kernel Name", "Operation"});
  const StatsColumn category = header.find("Category");
  const StatsColumn grid = header.find("GridXYZ");
  const StatsColumn block = header.find("BlockXYZ");
  KernelList kernels;
  while (table.next_row() && is_whole_row(table, name, source, trace)) {
    if ((category && !equals_ignoring_case(table.text(category), "CUDA_KERNEL")) || transfer_kind(table.text(name)))
      continue;
    const double launches = required_amount(table, instances, static_cast<double>(limits::launches), source);
    if (launches < 1 || launches != std::floor(launches)) {
      throw Error(source.location(), fmt::format("{} is not a count of launches", quote(table.text(instances.column))),
                  "export the table again");
    }
    kernels.add(
        {.name = std::string(table.text(name)),
         .launches = std::llround(launches),
         .shape = {spaced_dim3(table.text(grid)), spaced_dim3(table.text(block))},
         .observed = {.duration_s = Quantity::measured(required_amount(table, total, 4e18, source) / 1e9 / launches)}});
  }
  trace.kernels = kernels.take();
}

}  // namespace

bool is_nsys_gpu_table(const Header& header) { return is_gpu_trace(header) || is_kernel_summary(header); }

Trace read_nsys_stats(StatsTables& tables, const Source& source) {
  Trace trace{.tools = {"nsys"}, .reference = {.vendor = "nvidia"}};
  while (!trace.timeline && tables.next_table()) {
    if (is_gpu_trace(tables.header())) {
      read_gpu_trace(tables, source, trace);
    } else if (trace.kernels.empty()) {
      read_kernel_summary(tables, source, trace);
    }
  }
  if (trace.kernels.empty()) {
    throw Error({source.name()}, "these statistics of Nsight Systems list no kernel",
                "profile with --trace=cuda, and run `nsys stats --report cuda_gpu_trace --format csv`");
  }
  return trace;
}

}  // namespace portent
