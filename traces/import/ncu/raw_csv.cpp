#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "base/text.hpp"
#include "traces/import/counters/cells.hpp"
#include "traces/import/ncu/launches.hpp"
#include "traces/import/ncu/metrics.hpp"
#include "traces/import/ncu/pages.hpp"
#include "traces/import/nvidia/counter_ids.hpp"

namespace portent {
namespace {

/// A metric table may have an ID and ncu's counters too, but none of these other columns. rocprofv3's tables
/// have a process, beside an agent.
bool is_raw_header(const Header& header) {
  if (header.find_any({"Metric Name", "Agent_Id"})) return false;
  if (header.find_any({"Function Name", "Demangled Name"}))
    return header.find_any({"ID", "gpu__time_duration.sum"}).has_value();
  return header.find("Kernel Name") && header.find_any({"Process ID", "Context", "CC", gpu_name_metric});
}

/// The graphical program exports a single result as rows of a name and a value, starting with "ID".
bool is_pairs_header(const Header& header) {
  return header.size() == 2 && equals_ignoring_case(header.cell(0), "ID") && parse_integer(header.cell(1));
}

bool has_raw_pairs(std::string_view head) {
  return contains_ignoring_case(head, "Function Name") && has_header(head, is_pairs_header);
}

struct MetricColumn {
  std::size_t column;
  CounterId id;
  std::string unit;
};

struct RawColumns {
  std::optional<std::size_t> id, kernel, grid, block, capability, gpu_name, opcodes;
  std::vector<MetricColumn> metrics;
};

/// `units` is the row under the header; empty where the units are in the header.
RawColumns raw_columns(const Header& header, const std::vector<std::string_view>& units) {
  RawColumns columns{header.find("ID"),         header.find_any({"Kernel Name", "Demangled Name", "Function Name"}),
                     header.find("Grid Size"),  header.find("Block Size"),
                     header.find("CC"),         header.find_any({gpu_name_metric, "Device Name"}),
                     header.find(opcode_metric)};
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::string_view unit = column < units.size() ? units[column] : header.unit(column);
    const std::optional<CounterId> id = find_ncu_metric({header.name(column), unit});
    if (id && column != columns.grid && column != columns.block)
      columns.metrics.push_back({column, *id, std::string(unit)});
  }
  return columns;
}

/// Without units, values must be in base units, and then a duration is whole nanoseconds.
void refuse_lost_units(const CsvReader& csv, const MetricColumn& metric) {
  if (metric.id != nv::gpu_time || !metric.unit.empty()) return;
  const std::string_view cell = csv.text(metric.column);
  if (is_missing_value(cell) || !split_value(cell).unit.empty()) return;
  const double duration = csv.number_in(metric.column, split_value(cell).number);
  if (duration == std::floor(duration)) return;
  throw Error(csv.location(), "the duration " + quote(cell) + " has no unit",
              "keep the row of units that ncu writes under the header");
}

NcuLaunch launch_of_raw_row(const CsvReader& csv, const RawColumns& columns) {
  NcuLaunch launch{.capability = std::string(csv.text(columns.capability))};
  launch.kernel = {.name = std::string(csv.text(columns.kernel)),
                   .shape = {shape_in_cell(csv, columns.grid), shape_in_cell(csv, columns.block)}};
  launch.set_text(gpu_name_metric, csv.text(columns.gpu_name));
  launch.set_text(opcode_metric, csv.text(columns.opcodes));
  for (const MetricColumn& metric : columns.metrics) {
    refuse_lost_units(csv, metric);
    launch.set(metric.id, counter_in_cell(csv, metric.column, metric.id, metric.unit));
  }
  return launch;
}

Trace read_raw_table(Source& source) {
  CsvReader csv(source);
  csv.find_header(is_raw_header);
  RawColumns columns = raw_columns(csv.header(), {});
  NcuLaunches launches;
  for (bool follows_header = true; csv.next_row();) {
    const bool has_name = !csv.text(columns.kernel).empty();
    const bool is_full =
        csv.row().size() == csv.header().size() && !equals_ignoring_case(csv.text(0), csv.header().cell(0));
    if (has_name && (is_full || parse_number(csv.text(columns.id)))) {
      refuse_cut_row(csv, source, csv.header().size());
      launches.add(launch_of_raw_row(csv, columns));
      follows_header = false;
    } else if (!has_name && follows_header && csv.row().size() > *columns.kernel) {
      columns = raw_columns(csv.header(), csv.row());
    } else if (is_raw_header(Header({csv.row().begin(), csv.row().end()}))) {
      csv.use_row_as_header();
      columns = raw_columns(csv.header(), {});
      follows_header = true;
    }
  }
  return launches.finish(source.name());
}

void read_raw_pair(const CsvReader& csv, NcuLaunch& launch) {
  const Header title({std::string(csv.text(0))});
  const std::string_view value = csv.text(1);
  NcuKernel& kernel = launch.kernel;
  if (title.find("Demangled Name") || (kernel.name.empty() && title.find("Function Name"))) {
    kernel.name = value;
  } else if (title.find_any({"Grid Size", "Block Size"})) {
    (title.find("Grid Size") ? kernel.shape.grid : kernel.shape.block) = shape_in_cell(csv, 1);
  } else if (const std::optional<CounterId> id = find_ncu_metric({title.name(0), title.unit(0)})) {
    launch.set(*id, counter_in_cell(csv, 1, *id, title.unit(0)));
  } else {
    launch.set_text(title.find("Device Name") ? gpu_name_metric : title.name(0), value);
  }
}

Trace read_raw_pairs(Source& source) {
  CsvReader csv(source);
  csv.find_header(is_pairs_header);
  NcuLaunches launches;
  NcuLaunch launch;
  while (csv.next_row()) {
    if (equals_ignoring_case(csv.text(0), "ID")) launches.add(std::exchange(launch, {}));
    read_raw_pair(csv, launch);
  }
  launches.add(launch);
  return launches.finish(source.name());
}

}  // namespace

bool has_ncu_raw_csv(std::string_view head) { return has_header(head, is_raw_header) || has_raw_pairs(head); }

Trace read_ncu_raw_csv(Source& source) {
  return has_raw_pairs(source.head()) ? read_raw_pairs(source) : read_raw_table(source);
}

}  // namespace portent
