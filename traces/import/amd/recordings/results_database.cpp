#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "traces/import/amd/recordings/database_cells.hpp"
#include "traces/import/amd/recordings/recording.hpp"
#include "traces/import/counters/vocabulary.hpp"

// The results.db that rocprof's tblextr.py writes.
namespace portent::amd {
namespace {

// Names keep the quotes that they have in the CSV.
std::string_view without_quotes(std::string_view name) {
  return name.size() > 1 && name.starts_with('"') && name.ends_with('"') ? name.substr(1, name.size() - 2) : name;
}

/// The processes of one database on a timeline.
class TracedProcesses {
 public:
  explicit TracedProcesses(RunTimeline& timeline) : timeline_(timeline) {}

  std::int64_t of(std::optional<std::int64_t> pid) {
    const auto [entry, is_new] = numbers_.try_emplace(pid.value_or(0));
    if (is_new) entry->second = timeline_.new_process();
    return entry->second;
  }

 private:
  RunTimeline& timeline_;
  std::map<std::int64_t, std::int64_t> numbers_;
};

// By row, and empty if the table has no counter that Portent knows. Each counter is a column.
std::vector<std::vector<Reading>> counters_by_row(const Database& database, std::string_view table,
                                                  Recording& process) {
  constexpr std::size_t at_once = 8;
  std::vector<CounterName> names = amd_counter_names();
  for (std::size_t i = 0; i < names.size(); ++i)
    process.define_counter(static_cast<std::int64_t>(i), names[i].name, "");
  names.resize(names.size() + at_once);
  std::vector<std::vector<Reading>> rows;
  for (std::size_t first = 0; first + at_once < names.size(); first += at_once) {
    const auto name = [&](std::size_t i) -> std::string_view { return names[first + i].name; };
    std::size_t number = 0;
    database.for_each_row(table, {name(0), name(1), name(2), name(3), name(4), name(5), name(6), name(7)},
                          [&](const DatabaseRow& row) {
                            for (std::size_t i = 0; i < at_once; ++i) {
                              const auto column = static_cast<int>(i);
                              if (!row.integer(column)) continue;
                              const auto value = number_in_row(row, column, name(i), process.file());
                              rows.resize(std::max(rows.size(), number + 1));
                              if (value)
                                process.read_counter(static_cast<std::int64_t>(first + i), *value, rows[number]);
                            }
                            ++number;
                          });
  }
  return rows;
}

void read_kernel_row(const DatabaseRow& row, const std::string& file, Dispatch& dispatch) {
  dispatch.id = row.integer(0).value_or(0);
  dispatch.name = without_quotes(row.text(1));
  dispatch.stream = {0, row.integer(3).value_or(0), stream_or_queue(0, row.integer(4).value_or(0))};
  set_geometry(dispatch.shape, Dim3{row.integer(5).value_or(0), 1, 1}, Dim3{row.integer(6).value_or(0), 1, 1});
  dispatch.shape.shared_bytes = figure_in_row(row, 7, "lds", file);
  const Quantity registers = figure_in_row(row, row.integer(8) ? 8 : 9, "vgpr", file);
  const double accumulating = figure_in_row(row, 10, "accum_vgpr", file).value_or(0);
  dispatch.shape.registers = registers ? Quantity::measured(*registers + accumulating) : Quantity();
  dispatch.wave_size = wave_size_of(row.positive(11));
  set_times(dispatch, row.integer(12), row.integer(13));
}

// The table of --stats, --hsa-trace and counters, with the columns of results.csv.
void read_kernel_table(const Database& database, std::string_view table, Recording& process, Recordings& recordings) {
  const std::vector<std::vector<Reading>> counters = counters_by_row(database, table, process);
  TracedProcesses processes(recordings.timeline);
  Dispatch dispatch;
  std::size_t number = 0;
  database.for_each_row(table,
                        {"Index", "KernelName", "pid", "gpu-id", "queue-id", "grd", "wgr", "lds", "arch_vgpr", "vgpr",
                         "accum_vgpr", "wave_size", "BeginNs", "EndNs"},
                        [&](const DatabaseRow& row) {
                          read_kernel_row(row, process.file(), dispatch);
                          dispatch.counters = number < counters.size() ? counters[number] : std::vector<Reading>();
                          ++number;
                          process.see(dispatch);
                          if (!counters.empty() && recordings.wants_counted) process.add_counted(dispatch);
                          if (counters.empty() && recordings.wants_timeline)
                            recordings.timeline.add_launch(processes.of(row.integer(2)), dispatch);
                        });
}

// The tables of --hip-trace. They have no shapes, and `Index` is the correlation.
void read_hip_tables(const Database& database, Recording& process, RunTimeline& timeline) {
  TracedProcesses processes(timeline);
  const auto for_each_event = [&](std::string_view table, const auto& visit) {
    database.for_each_row(table, {"Name", "BeginNs", "EndNs", "pid", "Index", "dev-id", "queue-id", "tid"},
                          [&](const DatabaseRow& row) {
                            Dispatch event{.name = std::string(without_quotes(row.text(0))),
                                           .stream = {processes.of(row.integer(3)), row.integer(5).value_or(0),
                                                      stream_or_queue(0, row.integer(6).value_or(0))},
                                           .correlation = row.integer(4)};
                            set_times(event, row.integer(1), row.integer(2));
                            visit(event, row.integer(7).value_or(0));
                          });
  };
  for_each_event("OPS", [&](const Dispatch& launch, std::int64_t /*thread*/) {
    if (launch.name.starts_with("<barrier")) return;
    process.see(launch);
    timeline.add_launch(launch.stream.process, launch);
  });
  for_each_event("COPY", [&](const Dispatch& copy, std::int64_t /*thread*/) {
    const auto kind = copy.name.starts_with("Fill") ? EventKind::fill : transfer_kind("MEMORY_COPY_" + copy.name);
    if (kind && copy.span) timeline.add_transfer({*kind, *copy.span, copy.stream, copy.correlation});
  });
  for_each_event("HIP", [&](const Dispatch& call, std::int64_t thread) {
    if (call.span) timeline.add_host_call({call.name, *call.span, call.stream.process, thread, call.correlation});
  });
}

}  // namespace

void read_results_database(Source& source, Recordings& recordings) {
  const Database database(source);
  Recording& process = recordings.processes.emplace_back(source.name());
  // Early releases call the table of kernels A.
  read_kernel_table(database, database.has_table("KERN") ? "KERN" : "A", process, recordings);
  if (process.gpus.empty() && recordings.wants_timeline) read_hip_tables(database, process, recordings.timeline);
}

}  // namespace portent::amd
