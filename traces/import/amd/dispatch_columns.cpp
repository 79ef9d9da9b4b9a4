#include "traces/import/amd/dispatch_columns.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "base/text.hpp"

namespace portent::amd {
namespace {

// Those that add_reading() could keep, since a table may have thousands. Repeats from later passes, NAME_1, match
// nothing.
std::vector<std::pair<std::size_t, NamedCounter>> counter_columns(const Header& header) {
  std::vector<std::pair<std::size_t, NamedCounter>> columns;
  std::map<CounterId, Extent> widest;
  std::set<std::string_view> seen;
  for (std::size_t column = 0; column < header.size(); ++column) {
    const auto counter = find_amd_counter(with_underscores(header.cell(column)));
    if (!counter || !seen.insert(header.cell(column)).second) continue;
    columns.emplace_back(column, *counter);
    Extent& extent = widest.try_emplace(counter->id, counter->extent).first->second;
    extent = std::min(extent, counter->extent);
  }
  std::erase_if(columns, [&](const auto& column) { return column.second.extent != widest[column.second.id]; });
  return columns;
}

bool names_hardware_counter(const Header& header) {
  constexpr std::array<std::string_view, 10> prefixes{"sq",   "grbm_", "tc",   "ta_", "td_",
                                                      "spi_", "cp",    "gl2c", "mem", "lds_bank"};
  for (std::size_t column = 0; column < header.size(); ++column) {
    const std::string name = to_lower(header.cell(column));
    if (std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); })) return true;
  }
  return false;
}

}  // namespace

DispatchColumns dispatch_columns(const Header& header) {
  DispatchColumns columns{.name = header.find_any({"Kernel_Name", "KernelName"}),
                          .id = header.find_any({"Dispatch_ID", "Index", "Correlation_Id"}),
                          .process = header.find_any({"Process_Id", "pid"}),
                          .gpu = header.find_any({"Agent_Id", "GPU_ID", "gpu-id"}),
                          .queue = header.find_any({"Queue_Id", "queue-id"}),
                          .stream = header.find("Stream_Id"),
                          .correlation = header.find("Correlation_Id"),
                          .grid = {header.find_any({"Grid_Size_X", "Grid_Size", "grd"}), header.find("Grid_Size_Y"),
                                   header.find("Grid_Size_Z")},
                          .block = {header.find_any({"Workgroup_Size_X", "Workgroup_Size", "wgr"}),
                                    header.find("Workgroup_Size_Y"), header.find("Workgroup_Size_Z")},
                          .lds = header.find_any({"LDS_Block_Size", "LDS_Per_Workgroup", "Group_Segment_Size", "lds"}),
                          .registers = header.find_any({"VGPR_Count", "Arch_VGPR", "vgpr"}),
                          .accumulation_registers = header.find_any({"Accum_VGPR_Count", "Accum_VGPR"}),
                          .wave_size = header.find("Wave_Size"),
                          .lds_is_static = header.find("LDS_Block_Size").has_value(),
                          .start = header.find_any({"Start_Timestamp", "BeginNs"}),
                          .end = header.find_any({"End_Timestamp", "EndNs"}),
                          .duration = header.find("DurationNs"),
                          .counter_name = header.find("Counter_Name"),
                          .counter_value = header.find("Counter_Value"),
                          .counters = counter_columns(header),
                          .count = header.size()};
  columns.has_counters = columns.counter_name || !columns.counters.empty() || names_hardware_counter(header);
  while (columns.count > 0 && header.cell(columns.count - 1).empty()) --columns.count;
  return columns;
}

Header header_for_rows(const Header& header, std::size_t row_length) {
  if (row_length + 2 != header.size() || !header.has_all({"sig", "obj", "BeginNs"})) return header;
  std::vector<std::string> cells;
  for (std::size_t column = 0; column < header.size(); ++column) {
    if (column != header.find("sig") && column != header.find("obj")) cells.push_back(header.cell(column));
  }
  return Header(cells);
}

}  // namespace portent::amd
