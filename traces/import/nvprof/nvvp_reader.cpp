// The database of `nvprof --export-profile`, which the Visual Profiler opens: CUPTI's records of one process.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <span>
#include <unordered_map>

#include "base/units.hpp"
#include "traces/import/reader.hpp"
#include "traces/import/sqlite/cupti_rows.hpp"

namespace portent {
namespace {

/// Callback ids from `first` to `last`, and one of their names.
struct CallbackIds {
  std::int64_t first, last;
  std::string_view name;
};

/// The calls that can block, by cupti_runtime_cbid.h and cupti_driver_cbid.h.
constexpr auto runtime_callbacks = std::to_array<CallbackIds>({
    {22, 22, "cudaFree"},
    {24, 24, "cudaFreeArray"},
    {26, 26, "cudaFreeHost"},
    {31, 40, "cudaMemcpy"},
    {126, 126, "cudaThreadSynchronize"},
    {131, 131, "cudaStreamSynchronize"},
    {132, 132, "cudaStreamQuery"},
    {137, 137, "cudaEventSynchronize"},
    {138, 138, "cudaEventQuery"},
    {144, 144, "cudaMemcpy3D"},
    {160, 160, "cudaMemcpyPeer"},
    {164, 164, "cudaDeviceReset"},
    {165, 165, "cudaDeviceSynchronize"},
    {215, 224, "cudaMemcpy_ptds"},
    {239, 239, "cudaStreamSynchronize_ptsz"},
    {240, 240, "cudaStreamQuery_ptsz"},
});
constexpr auto driver_callbacks = std::to_array<CallbackIds>({
    {17, 17, "cuCtxSynchronize"},
    {120, 120, "cuEventQuery"},
    {121, 121, "cuEventSynchronize"},
    {125, 125, "cuStreamQuery"},
    {126, 126, "cuStreamSynchronize"},
    {245, 245, "cuMemFree_v2"},
    {276, 276, "cuMemcpyHtoD_v2"},
    {278, 278, "cuMemcpyDtoH_v2"},
    {280, 280, "cuMemcpyDtoD_v2"},
    {305, 305, "cuMemcpy"},
    {397, 410, "cuMemcpy_ptds"},
    {440, 440, "cuStreamSynchronize_ptsz"},
});

/// From the columns start, end, deviceId, streamId and correlationId.
GpuActivity nvvp_activity(EventKind kind, const DatabaseRow& row) {
  return {kind, cupti_span(row), {0, row.integer(2).value_or(0), row.integer(3).value_or(0)}, row.integer(4)};
}

class NvvpReader {
 public:
  explicit NvvpReader(Source& source) : name_(source.name()), database_(source) {}

  Trace read() {
    database_.for_each_row("StringTable", {"_id_", "value"},
                           [this](const DatabaseRow& row) { strings_[row.integer(0).value_or(-1)] = row.text(1); });
    // The second holds the launches of a run in which nvprof serialised them.
    read_kernels("CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL");
    read_kernels("CUPTI_ACTIVITY_KIND_KERNEL");
    if (gpus_.empty()) {
      throw Error({name_}, "this database of nvprof holds no kernel launch",
                  "check that the program launched one and ran to its end");
    }
    read_gpus();
    read_copies("CUPTI_ACTIVITY_KIND_MEMCPY");
    read_copies("CUPTI_ACTIVITY_KIND_MEMCPY2");
    read_fills();
    read_calls("CUPTI_ACTIVITY_KIND_RUNTIME", runtime_callbacks);
    read_calls("CUPTI_ACTIVITY_KIND_DRIVER", driver_callbacks);
    read_ranges();
    note_counters();
    builder_.finish(trace_);
    return std::move(trace_);
  }

 private:
  void read_kernels(std::string_view table) {
    Kernel kernel;
    const auto read_row = [&](const DatabaseRow& row) {
      kernel.name = string_in(strings_, row, 5);
      if (kernel.name.empty()) kernel.name = fmt::format("unnamed kernel {}", row.integer(5).value_or(0));
      kernel.shape = {cupti_dim3(row, 6), cupti_dim3(row, 9), cupti_quantity(row.integer(12)),
                      cupti_quantity(row.integer(13), row.integer(14))};
      const GpuActivity activity = nvvp_activity(EventKind::kernel, row);
      gpus_.insert(activity.stream.gpu);
      builder_.add_launch(kernel, activity);
    };
    database_.for_each_row(
        table,
        {"start", "end", "deviceId", "streamId", "correlationId", "name", "gridX", "gridY", "gridZ", "blockX", "blockY",
         "blockZ", "registersPerThread", "staticSharedMemory", "dynamicSharedMemory"},
        read_row);
  }

  void read_copies(std::string_view table) {
    constexpr std::int64_t pageable = 1;
    const auto read_row = [&](const DatabaseRow& row) {
      const std::optional<EventKind> kind = cupti_copy_kind(row.integer(6).value_or(0));
      if (!kind) return;
      GpuActivity copy = nvvp_activity(*kind, row);
      // A copy that the runtime asked for has the id of that call too, beside the driver's.
      if (row.positive(9)) copy.correlation = row.integer(9);
      copy.bytes = row.positive(5).value_or(0);
      copy.pageable = row.integer(7) == pageable || row.integer(8) == pageable;
      builder_.add_transfer(copy);
    };
    database_.for_each_row(table,
                           {"start", "end", "deviceId", "streamId", "correlationId", "bytes", "copyKind", "srcKind",
                            "dstKind", "runtimeCorrelationId"},
                           read_row);
  }

  void read_fills() {
    const auto read_row = [this](const DatabaseRow& row) {
      GpuActivity fill = nvvp_activity(EventKind::fill, row);
      fill.bytes = row.positive(5).value_or(0);
      builder_.add_transfer(fill);
    };
    database_.for_each_row("CUPTI_ACTIVITY_KIND_MEMSET",
                           {"start", "end", "deviceId", "streamId", "correlationId", "bytes"}, read_row);
  }

  void read_calls(std::string_view table, std::span<const CallbackIds> callbacks) {
    database_.for_each_row(table, {"start", "end", "threadId", "correlationId", "cbid"}, [&](const DatabaseRow& row) {
      const std::int64_t id = row.integer(4).value_or(0);
      const auto known =
          std::ranges::find_if(callbacks, [id](const CallbackIds& ids) { return ids.first <= id && id <= ids.last; });
      builder_.add_host_call({known == callbacks.end() ? "call" : known->name, cupti_span(row), 0,
                              row.integer(2).value_or(0), row.integer(3)});
    });
  }

  /// An NVTX range is two markers with one id, of which the first has the name.
  void read_ranges() {
    std::map<std::int64_t, std::pair<std::string_view, Span>> ranges;
    database_.for_each_row("CUPTI_ACTIVITY_KIND_MARKER", {"id", "timestamp", "name"}, [&](const DatabaseRow& row) {
      const std::int64_t time_ns = row.integer(1).value_or(0);
      auto& [name, span] = ranges.try_emplace(row.integer(0).value_or(0), "", Span{time_ns, time_ns}).first->second;
      if (name.empty()) name = string_in(strings_, row, 2);
      span = {std::min(span.start_ns, time_ns), std::max(span.end_ns, time_ns)};
    });
    for (const auto& [id, range] : ranges) {
      if (range.second.end_ns > range.second.start_ns) builder_.add_range(range.first, range.second, 0);
    }
  }

  /// The clock is in kHz. The bandwidth is left out, since the name gives it.
  void read_gpus() {
    const auto read_row = [this](const DatabaseRow& row) {
      if (!gpus_.contains(row.integer(0).value_or(0))) return;
      DeviceClues clues = cupti_clues(row, 1e3, gibi);
      clues.name = string_in(strings_, row, 1);
      if (trace_.reference.name.empty()) trace_.reference = clues;
      if (trace_.reference.name != clues.name) note(mixed_gpus_note(trace_.reference.name, clues.name));
    };
    database_.for_each_row("CUPTI_ACTIVITY_KIND_DEVICE",
                           {"id", "name", "numMultiprocessors", "coreClockRate", "", "l2CacheSize", "globalMemorySize",
                            "computeCapabilityMajor", "computeCapabilityMinor"},
                           read_row);
  }

  void note_counters() {
    bool has_rows = false;
    for (const std::string_view table : {"CUPTI_ACTIVITY_KIND_METRIC", "CUPTI_ACTIVITY_KIND_EVENT"})
      database_.for_each_row(table, {"id"}, [&](const DatabaseRow&) { has_rows = true; });
    if (!has_rows) return;
    note(
        "its counters have numbers for names and are not read, and collecting them slowed the run; export them with "
        "`nvprof --import-profile FILE --csv`, and take the times from a run without counters");
  }

  void note(std::string_view text) { trace_.notes.push_back(fmt::format("{}: {}", name_, text)); }

  std::string name_;
  Database database_;
  StringTable strings_;
  std::set<std::int64_t> gpus_;
  TimelineBuilder builder_;
  Trace trace_{.tools = {"nvprof"}, .reference = {.vendor = "nvidia"}};
};

int recognise_nvvp(std::string_view head) {
  return head.starts_with("SQLite format 3") && head.find("CREATE TABLE StringTable") != std::string_view::npos &&
                 head.find("CUPTI_ACTIVITY_KIND_") != std::string_view::npos
             ? 3
             : 0;
}

}  // namespace

Reader nvvp_reader() {
  return {"nvprof database", recognise_nvvp, [](Source& source) { return NvvpReader(source).read(); }};
}

}  // namespace portent
