#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "base/formats/json.hpp"
#include "traces/import/amd/recordings/database_cells.hpp"
#include "traces/import/amd/recordings/recording.hpp"
#include "traces/import/amd/registers.hpp"

// Schema 3 of rocprofiler-sdk's rocpd_tables.sql, filled as its generateRocpd.cpp fills it.
namespace portent::amd {
namespace {

std::int64_t number_at(const DatabaseRow& row, int column) { return row.integer(column).value_or(0); }

Dim3 sizes_at(const DatabaseRow& row, int first) {
  return {number_at(row, first), number_at(row, first + 1), number_at(row, first + 2)};
}

/// The tables of one process, whose names all end in its UUID.
class RocpdProcess {
 public:
  RocpdProcess(const Database& database, std::string suffix, Recording& process)
      : database_(database), suffix_(std::move(suffix)), process_(process) {}

  void read(Recordings& recordings) {
    read_gpus();
    read_symbols();
    read_counters();
    // Without --kernel-trace only the counted launches are listed, and they are no timeline.
    const bool is_traced = std::ranges::any_of(launches_, [](const auto& launch) { return !launch.second; });
    RunTimeline* timeline = is_traced ? recordings.timeline_for(process_) : nullptr;
    const std::int64_t number = timeline != nullptr ? timeline->new_process() : 0;
    if (timeline != nullptr) read_names_and_correlations();
    for_each_launch([&](const Dispatch& dispatch, bool is_counted) {
      if (is_counted && recordings.wants_counted) process_.add_counted(dispatch);
      if (timeline != nullptr) timeline->add_launch(number, dispatch);
    });
    if (timeline == nullptr) return;
    read_copies(*timeline, number);
    read_host_calls(*timeline, number);
  }

 private:
  void rows(std::string_view table, std::initializer_list<std::string_view> columns,
            const std::function<void(const DatabaseRow&)>& visit) const {
    database_.for_each_row(fmt::format("rocpd_{}{}", table, suffix_), columns, visit);
  }

  void read_gpus() {
    rows("info_agent", {"id", "type", "name", "product_name", "extdata"}, [&](const DatabaseRow& row) {
      if (row.text(1) != "GPU") return;
      DeviceClues gpu;
      if (!row.text(4).empty()) {
        Source details = Source::from_memory(process_.file() + " (extdata of an agent)", std::string(row.text(4)));
        gpu = clues_of_json_agent(JsonValue::parse(details));
      }
      if (gpu.architecture.empty()) gpu.architecture = row.text(2);
      if (gpu.name.empty()) gpu.name = model_name(row.text(3), std::nullopt);
      process_.agents.push_back({row.integer(0), {}, gpu});
    });
  }

  void read_symbols() {
    rows("info_kernel_symbol", {"id", "display_name", "kernel_name", "arch_vgpr_count", "accum_vgpr_count"},
         [&](const DatabaseRow& row) {
           KernelSymbol& symbol = symbols_[number_at(row, 0)] = {std::string(row.text(row.text(1).empty() ? 2 : 1))};
           if (const Quantity registers = figure_in_row(row, 3, "arch_vgpr_count", process_.file())) {
             symbol.registers = Quantity::measured(
                 *registers + figure_in_row(row, 4, "accum_vgpr_count", process_.file()).value_or(0));
             process_.has_halved_registers |= is_halved_register_count(*symbol.registers);
           }
         });
  }

  // The table of values also holds samples of sensors, which belong to no launch.
  void read_counters() {
    rows("info_pmc", {"id", "name", "expression"},
         [&](const DatabaseRow& row) { process_.define_counter(number_at(row, 0), row.text(1), row.text(2)); });
    rows("kernel_dispatch", {"event_id"}, [&](const DatabaseRow& row) { launches_.try_emplace(number_at(row, 0)); });
    rows("pmc_event", {"event_id", "pmc_id", "value"}, [&](const DatabaseRow& row) {
      const auto launch = row.integer(0) ? launches_.find(number_at(row, 0)) : launches_.end();
      if (launch == launches_.end()) return;
      if (!launch->second) launch->second.emplace();
      if (const auto value = number_in_row(row, 2, "a counter", process_.file()))
        process_.read_counter(number_at(row, 1), *value, *launch->second);
    });
  }

  // What other formats call the correlation is an event's stack_id; its correlation_id is the user's own.
  void read_names_and_correlations() {
    rows("string", {"id", "string"}, [&](const DatabaseRow& row) { names_[number_at(row, 0)] = row.text(1); });
    rows("event", {"id", "stack_id"}, [&](const DatabaseRow& row) {
      if (row.integer(1) > 0) correlations_[number_at(row, 0)] = number_at(row, 1);
    });
  }

  std::optional<std::int64_t> correlation_of(std::int64_t event) const {
    const auto found = correlations_.find(event);
    return found == correlations_.end() ? std::nullopt : std::optional(found->second);
  }

  std::string_view name_of(std::int64_t id) const {
    const auto found = names_.find(id);
    return found == names_.end() ? std::string_view() : found->second;
  }

  void for_each_launch(const std::function<void(const Dispatch&, bool is_counted)>& visit) {
    Dispatch dispatch;
    rows("kernel_dispatch",
         {"dispatch_id", "kernel_id", "agent_id", "stream_id", "queue_id", "event_id", "start", "end",
          "group_segment_size", "grid_size_x", "grid_size_y", "grid_size_z", "workgroup_size_x", "workgroup_size_y",
          "workgroup_size_z"},
         [&](const DatabaseRow& row) {
           dispatch.id = number_at(row, 0);
           take_symbol(symbols_, number_at(row, 1), process_, dispatch);
           dispatch.stream = {0, number_at(row, 2), stream_or_queue(number_at(row, 3), number_at(row, 4))};
           dispatch.correlation = correlation_of(number_at(row, 5));
           set_times(dispatch, row.integer(6), row.integer(7));
           dispatch.shape.shared_bytes = figure_in_row(row, 8, "group_segment_size", process_.file());
           set_geometry(dispatch.shape, sizes_at(row, 9), sizes_at(row, 12));
           const std::optional<std::vector<Reading>>& readings = launches_[number_at(row, 5)];
           dispatch.counters = readings.value_or(std::vector<Reading>());
           process_.see(dispatch);
           visit(dispatch, readings.has_value());
         });
  }

  void read_copies(RunTimeline& timeline, std::int64_t process) const {
    rows("memory_copy", {"name_id", "start", "end", "src_agent_id", "dst_agent_id", "stream_id", "event_id", "size"},
         [&](const DatabaseRow& row) {
           if (!row.integer(1) || !row.integer(2)) return;
           timeline.add_copy(process, {.direction = name_of(number_at(row, 0)),
                                       .span = {number_at(row, 1), number_at(row, 2)},
                                       .from_agent = number_at(row, 3),
                                       .to_agent = number_at(row, 4),
                                       .stream = number_at(row, 5),
                                       .correlation = correlation_of(number_at(row, 6)),
                                       .bytes = figure_in_row(row, 7, "size", process_.file()).value_or(0)});
         });
  }

  void read_host_calls(RunTimeline& timeline, std::int64_t process) const {
    rows("region", {"name_id", "start", "end", "tid", "event_id"}, [&](const DatabaseRow& row) {
      if (!row.integer(1) || !row.integer(2)) return;
      timeline.add_host_call({name_of(number_at(row, 0)),
                              {number_at(row, 1), number_at(row, 2)},
                              process,
                              number_at(row, 3),
                              correlation_of(number_at(row, 4))});
    });
  }

  const Database& database_;
  std::string suffix_;
  Recording& process_;
  std::map<std::int64_t, KernelSymbol> symbols_;
  std::unordered_map<std::int64_t, std::optional<std::vector<Reading>>> launches_;  ///< Their counters, by event.
  std::unordered_map<std::int64_t, std::string> names_;
  std::unordered_map<std::int64_t, std::int64_t> correlations_;  ///< By event.
};

// The names without a UUID are views, which are not read. SQLite lists every table that numbers its rows, as these do.
std::set<std::string> rocpd_suffixes(const Database& database) {
  constexpr std::string_view stem = "rocpd_info_agent";
  std::set<std::string> suffixes;
  if (database.has_table(stem)) suffixes.emplace();
  database.for_each_row("sqlite_sequence", {"name"}, [&](const DatabaseRow& row) {
    const std::string_view table = row.text(0);
    const bool is_plain = table.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEF0123456789_") == table.npos;
    if (table.starts_with(stem) && is_plain) suffixes.emplace(table.substr(stem.size()));
  });
  return suffixes;
}

}  // namespace

void read_rocpd(Source& source, Recordings& recordings) {
  const Database database(source);
  const std::set<std::string> suffixes = rocpd_suffixes(database);
  if (suffixes.empty()) {
    throw Error({source.name()}, "this rocpd database describes no GPU",
                "check that rocprofv3 ran to its end, or give what `rocpd convert --output-format csv` makes of it");
  }
  for (const std::string& suffix : suffixes) {
    RocpdProcess(database, suffix, recordings.processes.emplace_back(source.name())).read(recordings);
  }
}

}  // namespace portent::amd
