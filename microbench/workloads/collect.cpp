#include "microbench/workloads/collect.hpp"

#include <algorithm>
#include <optional>
#include <sstream>
#include <stdexcept>

#include "microbench/measure/architecture.hpp"
#include "microbench/measure/timing.hpp"
#include "microbench/workloads/table.hpp"
#include "microbench/workloads/workloads.hpp"

namespace portent::microbench {
namespace {

std::string number_cell(std::optional<double> value) {
  std::ostringstream text;
  text.precision(7);
  if (value) text << *value;
  return text.str();
}

std::string shape_cell(Shape shape) {
  return "(" + std::to_string(shape.x) + ", " + std::to_string(shape.y) + ", " + std::to_string(shape.z) + ")";
}

void check_rung(Gpu& gpu, const Workload& workload, const Rung& rung) {
  gpu.start_afresh();
  for (const Bytes& content : workload.buffers) allocate_copy(gpu, content);
  for (const Launch& launch : rung.launches) gpu.execute(launch);
  const std::string fault = mismatch(workload.expected, read_back(gpu, {0}, workload.buffers[0].size()));
  if (!fault.empty()) throw std::runtime_error(fault);
}

const Row table_header{"Case",          "Group",  "Kernel Name", "Device",           "Grid Size",          "Block Size",
                       "Duration [ns]", "Spread", "Power [W]",   "Core Clock [MHz]", "Memory Clock [MHz]", "Throttled"};

std::string timed_rows(Gpu& gpu, const Sensor& sensor, const std::string& group, const std::string& name,
                       const Rung& rung) {
  std::string rows;
  int number = 0;
  for (const Launch& launch : rung.launches) {
    const auto [seconds, reading] = time_launch(gpu, sensor, launch, Power::measure);
    std::string case_id = name;
    if (rung.launches.size() > 1) case_id.append("/").append(std::to_string(++number));
    rows += csv_line({case_id, group, launch.kernel, gpu.info().name, shape_cell(launch.grid), shape_cell(launch.block),
                      number_cell(seconds.median * 1e9), number_cell(seconds.spread), number_cell(reading.power_w),
                      number_cell(reading.core_mhz), number_cell(reading.mem_mhz), reading.throttled ? "yes" : ""});
  }
  return rows;
}

/// Adds the rows of the rungs that pass, and returns whether all did.
bool collect_kind(Gpu& gpu, const Sensor& sensor, const WorkloadKind& kind, const CollectOptions& options,
                  std::ostream& progress, std::string& table) {
  const Workload workload = kind.make(options.small ? kind.small_size : kind.full_size);
  bool all_passed = true;
  for (const Rung& rung : workload.rungs) {
    // Another size is another case, so that it is never compared with the full one.
    std::string name = std::string(kind.name).append(options.small ? "-small" : "");
    if (!rung.name.empty()) name.append("/").append(rung.name);
    progress << name << ": " << std::flush;
    try {
      check_rung(gpu, workload, rung);
      if (options.timed) table += timed_rows(gpu, sensor, kind.name, name, rung);
      progress << "agrees with the CPU\n";
    } catch (const std::exception& failure) {
      progress << "failed: " << failure.what() << '\n';
      all_passed = false;
    }
  }
  return all_passed;
}

}  // namespace

std::vector<std::string> workload_names() {
  std::vector<std::string> names;
  names.reserve(workload_kinds.size());
  for (const WorkloadKind& kind : workload_kinds) names.emplace_back(kind.name);
  return names;
}

bool collect_workloads(Gpu& gpu, const Sensor& sensor, const CollectOptions& options, std::ostream& progress,
                       const std::function<void(const std::string&)>& save) {
  const bool has_matrix_units = sm_version(gpu.info()) >= 70 || cdna_generation(gpu.info()) >= 1;
  const std::vector<std::string>& names = options.names;
  std::string table = csv_line(table_header);
  bool all_passed = true;
  for (const WorkloadKind& kind : workload_kinds) {
    if (!names.empty() && std::find(names.begin(), names.end(), kind.name) == names.end()) continue;
    if (kind.needs_matrix_units && !has_matrix_units) {
      progress << kind.name << ": skipped: it has no code for " << gpu.info().architecture << '\n';
      continue;
    }
    all_passed = collect_kind(gpu, sensor, kind, options, progress, table) && all_passed;
    if (options.timed) save(table);
  }
  return all_passed;
}

}  // namespace portent::microbench
