// The database of `nsys export --type sqlite`.

#include "traces/import/nsys/nsys_sqlite_reader.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <tuple>
#include <unordered_map>

#include "base/text.hpp"
#include "base/units.hpp"
#include "traces/import/nsys/nccl_calls.hpp"
#include "traces/import/reader.hpp"
#include "traces/import/sqlite/cupti_rows.hpp"
#include "traces/import/sqlite/database.hpp"
#include "traces/import/timeline/timeline_builder.hpp"

namespace portent {
namespace {

constexpr std::int64_t nsys_no_id = 0xFFFFFFFF;
constexpr std::int64_t nsys_pageable_memory = 0;

/// From the columns start, end, globalPid, deviceId, streamId and correlationId.
GpuActivity nsys_activity(EventKind kind, const DatabaseRow& row) {
  return {kind,
          cupti_span(row),
          {nsys_process(row.integer(2)), row.integer(3).value_or(0), row.integer(4).value_or(0)},
          row.integer(5)};
}

void refuse_other_database(const std::vector<std::string>& tables, const std::string& file) {
  constexpr std::size_t most_named = 4;
  const auto has = [&](std::string_view start) {
    return std::ranges::any_of(tables, [start](const std::string& table) { return table.starts_with(start); });
  };
  if (tables.empty() || has("StringIds") || has("CUPTI_") || has("TARGET_INFO_")) return;
  std::vector<std::string> named(tables.size());
  std::ranges::transform(tables, named.begin(), quote);
  const std::string listed = join_first(std::move(named), most_named);
  if (has("rocpd_")) {
    throw Error({file}, "this is a database of AMD's profilers in a layout that is not known: its tables are " + listed,
                "profile with `rocprofv3 --kernel-trace --output-format csv`");
  }
  throw Error({file}, "this SQLite database is of no known GPU profiler: its tables are " + listed,
              "give the file that the profiler wrote, or its export");
}

class NsysDatabaseReader {
 public:
  NsysDatabaseReader(Source& source, const std::string& name, DemangledNames& names)
      : name_(name), database_(source, name), names_(names) {}

  Trace read() {
    refuse_other_database(database_.tables(), name_);
    database_.for_each_row("StringIds", {"id", "value"},
                           [this](const DatabaseRow& row) { strings_[row.integer(0).value_or(-1)] = row.text(1); });
    read_if_sound("the sizes of collectives", &NsysDatabaseReader::read_collectives);
    read_kernels();
    if (gpus_.empty()) {
      throw Error({name_}, "the profile holds no CUDA kernel of Nsight Systems (table CUPTI_ACTIVITY_KIND_KERNEL)",
                  "profile with `nsys profile --trace=cuda --cuda-graph-trace=node`, then `nsys export --type sqlite`");
    }
    read_if_sound("the launches of graphs", &NsysDatabaseReader::note_whole_graphs);
    read_if_sound("the GPU's description", &NsysDatabaseReader::read_gpus);
    read_if_sound("copies and fills", &NsysDatabaseReader::read_transfers);
    read_if_sound("the host's calls", &NsysDatabaseReader::read_calls);
    read_if_sound("synchronisations", &NsysDatabaseReader::read_synchronisations);
    read_if_sound("NVTX ranges", &NsysDatabaseReader::read_ranges);
    read_if_sound("allocations", &NsysDatabaseReader::read_peak_memory);
    builder_.finish(trace_);
    return std::move(trace_);
  }

 private:
  void note(std::string_view text) { trace_.notes.push_back(fmt::format("{}: {}", name_, text)); }

  /// The kernels are of use without these tables.
  void read_if_sound(std::string_view what, void (NsysDatabaseReader::*read_table)()) {
    try {
      (this->*read_table)();
    } catch (const DamagedDatabase&) {
      note(fmt::format("the database is damaged, and {} could not all be read", what));
    }
  }

  void read_collectives() { collectives_ = read_nccl_calls(database_, strings_); }

  /// The table may be there and empty.
  void note_whole_graphs() {
    bool has_rows = false;
    database_.for_each_row("CUPTI_ACTIVITY_KIND_GRAPH_TRACE", {"start"}, [&](const DatabaseRow&) { has_rows = true; });
    if (has_rows)
      note("kernels within CUDA graphs were not recorded and count as host time; profile with --cuda-graph-trace=node");
  }

  void read_kernels() {
    Kernel kernel;
    std::set<std::int64_t> mangled_ids;
    database_.for_each_row("CUPTI_ACTIVITY_KIND_KERNEL",
                           {"start", "end", "globalPid", "deviceId", "streamId", "correlationId", "demangledName",
                            "shortName", "gridX", "gridY", "gridZ", "blockX", "blockY", "blockZ", "registersPerThread",
                            "staticSharedMemory", "dynamicSharedMemory", "mangledName"},
                           [&](const DatabaseRow& row) {
                             kernel.name = string_in(strings_, row, 6);
                             if (!kernel.name.empty() && row.integer(17) && mangled_ids.insert(*row.integer(17)).second)
                               names_.emplace(string_in(strings_, row, 17), kernel.name);
                             if (kernel.name.empty()) kernel.name = string_in(strings_, row, 7);
                             if (kernel.name.empty())
                               kernel.name = fmt::format("unnamed kernel {}", row.integer(6).value_or(0));
                             kernel.shape = {cupti_dim3(row, 8), cupti_dim3(row, 11), cupti_quantity(row.integer(14)),
                                             cupti_quantity(row.integer(15), row.integer(16))};
                             const GpuActivity activity = nsys_activity(EventKind::kernel, row);
                             gpus_.insert(activity.stream.gpu);
                             const auto call =
                                 collectives_.find({activity.stream.process, activity.correlation.value_or(-2)});
                             kernel.operation.reset();
                             if (call != collectives_.end() && kernel.name.starts_with("nccl"))
                               kernel.operation = call->second;
                             builder_.add_launch(kernel, activity);
                           });
  }

  void read_transfers() {
    database_.for_each_row("CUPTI_ACTIVITY_KIND_MEMCPY",
                           {"start", "end", "globalPid", "deviceId", "streamId", "correlationId", "bytes", "copyKind",
                            "srcKind", "dstKind"},
                           [this](const DatabaseRow& row) {
                             const std::optional<EventKind> kind = cupti_copy_kind(row.integer(7).value_or(0));
                             if (!kind) return;
                             GpuActivity copy = nsys_activity(*kind, row);
                             copy.bytes = row.positive(6).value_or(0);
                             copy.pageable =
                                 row.integer(8) == nsys_pageable_memory || row.integer(9) == nsys_pageable_memory;
                             builder_.add_transfer(copy);
                           });
    database_.for_each_row("CUPTI_ACTIVITY_KIND_MEMSET",
                           {"start", "end", "globalPid", "deviceId", "streamId", "correlationId", "bytes"},
                           [this](const DatabaseRow& row) {
                             GpuActivity fill = nsys_activity(EventKind::fill, row);
                             fill.bytes = row.positive(6).value_or(0);
                             builder_.add_transfer(fill);
                           });
  }

  void read_calls() {
    database_.for_each_row("CUPTI_ACTIVITY_KIND_RUNTIME", {"start", "end", "globalTid", "correlationId", "nameId"},
                           [this](const DatabaseRow& row) {
                             const auto thread = row.integer(2);
                             builder_.add_host_call({string_in(strings_, row, 4), cupti_span(row), nsys_process(thread),
                                                     thread.value_or(0), row.integer(3)});
                           });
  }

  /// A mark has no end, so the builder leaves it out. PyTorch numbers each range, which would make all names differ.
  void read_ranges() {
    database_.for_each_row(
        "NVTX_EVENTS", {"start", "end", "globalTid", "text", "textId"}, [this](const DatabaseRow& row) {
          const std::string_view name = row.text(3).empty() ? string_in(strings_, row, 4) : row.text(3);
          builder_.add_range(name.substr(0, std::min(name.find(", op_id = "), name.find(", seq = "))), cupti_span(row),
                             nsys_process(row.integer(2)));
        });
  }

  /// The numbering of `syncType` differs between versions, so the kind is told from the ids that a row has.
  void read_synchronisations() {
    std::map<std::tuple<std::int64_t, std::int64_t, std::int64_t>, StreamId> recordings;  // By process, event and call.
    const auto stream_of = [](const DatabaseRow& row) {
      return StreamId{nsys_process(row.integer(0)), row.integer(1).value_or(0), row.integer(2).value_or(nsys_no_id)};
    };
    const std::initializer_list<std::string_view> columns{"globalPid", "deviceId", "streamId", "correlationId",
                                                          "eventId"};
    database_.for_each_row("CUPTI_ACTIVITY_KIND_CUDA_EVENT", columns, [&](const DatabaseRow& row) {
      recordings[{nsys_process(row.integer(0)), row.integer(4).value_or(0), row.integer(3).value_or(0)}] =
          stream_of(row);
    });
    database_.for_each_row("CUPTI_ACTIVITY_KIND_SYNCHRONIZATION", columns, [&](const DatabaseRow& row) {
      const StreamId stream = stream_of(row);
      const auto own = stream.stream == nsys_no_id ? std::nullopt : std::optional(stream);
      Synchronisation wait{.process = stream.process, .correlation = row.integer(3).value_or(-1)};
      const std::int64_t event = row.integer(4).value_or(nsys_no_id);
      auto recording = recordings.lower_bound({wait.process, event, wait.correlation});
      if (event == nsys_no_id) {
        wait.awaited = own;
      } else if (recording != recordings.begin()) {
        --recording;
        const auto [process, recorded_event, call] = recording->first;
        if (process == wait.process && recorded_event == event)
          wait = {process, wait.correlation, recording->second, call, own};
      }
      builder_.add_synchronisation(wait);
    });
  }

  /// From `--cuda-memory-usage=true`: the most that was allocated on one GPU at once.
  void read_peak_memory() {
    constexpr std::int64_t first_kind_on_device = 2;                      // After pageable and pinned.
    std::vector<std::tuple<std::int64_t, std::int64_t, double>> changes;  // Time, GPU, bytes.
    database_.for_each_row("CUDA_GPU_MEMORY_USAGE_EVENTS",
                           {"start", "deviceId", "bytes", "memKind", "memoryOperationType"},
                           [&](const DatabaseRow& row) {
                             if (row.integer(3) < first_kind_on_device) return;
                             changes.emplace_back(row.integer(0).value_or(0), row.integer(1).value_or(0),
                                                  row.positive(2).value_or(0) * (row.integer(4) == 0 ? 1 : -1));
                           });
    std::ranges::sort(changes);
    std::map<std::int64_t, double> allocated;
    for (const auto& [time, gpu, bytes] : changes) {
      allocated[gpu] += bytes;
      if (allocated[gpu] > trace_.peak_memory_bytes.value_or(0))
        trace_.peak_memory_bytes = Quantity::measured(allocated[gpu]);
    }
  }

  void read_gpus() {
    std::map<std::int64_t, DeviceClues> described;
    database_.for_each_row(
        "TARGET_INFO_GPU",
        {"id", "name", "smCount", "clockRate", "memoryBandwidth", "l2CacheSize", "totalMemory", "computeMajor",
         "computeMinor"},
        [&](const DatabaseRow& row) { described.emplace(row.integer(0).value_or(0), cupti_clues(row, 1e6, gibi)); });
    // The old table has the clock in kHz and the memory in MiB; its bandwidth is not filled in.
    database_.for_each_row(
        "TARGET_INFO_CUDA_GPU",
        {"deviceId", "name", "numMultiprocessors", "coreClockRate", "", "l2CacheSize", "globalMemorySize",
         "computeCapabilityMajor", "computeCapabilityMinor"},
        [&](const DatabaseRow& row) { described.emplace(row.integer(0).value_or(0), cupti_clues(row, 1e3, kibi)); });
    // CUDA_VISIBLE_DEVICES numbers the GPUs otherwise than the system does.
    std::map<std::int64_t, std::int64_t> system_ids;
    database_.for_each_row("TARGET_INFO_CUDA_DEVICE", {"cudaId", "gpuId"}, [&](const DatabaseRow& row) {
      if (row.integer(0) && row.integer(1)) system_ids.emplace(*row.integer(0), *row.integer(1));
    });
    for (const std::int64_t gpu : gpus_) {
      const auto found = described.find(system_ids.contains(gpu) ? system_ids[gpu] : gpu);
      if (found == described.end()) continue;
      if (trace_.reference.name.empty()) trace_.reference = found->second;
      if (trace_.reference.name != found->second.name) note(mixed_gpus_note(trace_.reference.name, found->second.name));
    }
    if (trace_.reference.name.empty() && !described.empty()) trace_.reference = described.begin()->second;
  }

  std::string name_;
  Database database_;
  DemangledNames& names_;
  StringTable strings_;
  std::set<std::int64_t> gpus_;
  NcclCalls collectives_;
  TimelineBuilder builder_;
  Trace trace_{.tools = {"nsys"}, .reference = {.vendor = "nvidia"}};
};

/// A reader that finds its own tables in the head is surer. This one takes the rest, and names what it is.
int recognise_nsys_database(std::string_view head) { return head.starts_with("SQLite format 3") ? 2 : 0; }

Trace read_named_nsys_database(Source& source, DemangledNames& names) {
  return read_nsys_database(source, source.name(), names);
}

}  // namespace

Trace read_nsys_database(Source& source, const std::string& name, DemangledNames& names) {
  return NsysDatabaseReader(source, name, names).read();
}

Reader nsys_sqlite_reader() {
  return {"Nsight Systems SQLite", recognise_nsys_database, without_names<read_named_nsys_database>,
          read_named_nsys_database};
}

}  // namespace portent
