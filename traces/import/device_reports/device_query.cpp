#include "base/text.hpp"
#include "base/units.hpp"
#include "traces/import/device_reports/tool_output.hpp"

namespace portent {
namespace {

void read_device_query_line(const ToolLine& line, DeviceReport& report) {
  DeviceClues& gpu = report.clues;
  if (contains_ignoring_case(line.key, "Capability Major/Minor")) {
    gpu.architecture = line.value;
  } else if (line.key.starts_with('(') && contains_ignoring_case(line.key, "Multiprocessors")) {
    gpu.sms = ToolLine{"Multiprocessors", trim(line.key.substr(1)), line.where}.number();
  } else if (line.is("Total amount of global memory")) {
    gpu.memory_gib = line.number() / (contains_ignoring_case(line.value, "MBytes") ? kibi : gibi);
  } else if (line.is("GPU Max Clock rate") || line.is("GPU Clock rate") || line.is("GPU Clock Speed")) {
    gpu.max_core_mhz = line.megahertz();
  } else if (line.is("Memory Clock rate")) {
    gpu.max_mem_mhz = line.megahertz();
  } else if (line.is("Memory Bus Width")) {
    gpu.bus_bits = line.number();
  } else if (line.is("L2 Cache Size")) {
    gpu.l2_mib = line.number() / mebi;
  } else if (line.is("Device has ECC support") && equals_ignoring_case(line.value, "Disabled")) {
    state(report.descriptor, "ecc_traffic", 0, {Origin::datasheet, "deviceQuery: ECC is off"}, line.where);
  }
}

}  // namespace

std::vector<DeviceReport> read_device_query(const ToolOutput& output) {
  std::vector<DeviceReport> reports;
  for (const ToolLine& line : lines_of(output)) {
    if (matches_glob("Device *", line.key) && line.value.starts_with('"')) {
      const std::string_view name = line.value.substr(1, line.value.find('"', 1) - 1);
      reports.push_back(
          {.clues = {.name = std::string(name), .vendor = "nvidia"}, .descriptor = {.where = line.where}});
    } else if (!reports.empty()) {
      read_device_query_line(line, reports.back());
    }
  }
  for (const DeviceReport& report : reports) {
    if (report.clues.sms) continue;
    throw Error(report.descriptor.where, quote(report.clues.name) + " has no count of multiprocessors",
                "save all of deviceQuery's output");
  }
  return reports;
}

}  // namespace portent
