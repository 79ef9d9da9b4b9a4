#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sys/resource.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "traces/file/trace_file.hpp"
#include "traces/import/import.hpp"
#include "traces/import/merge/merge.hpp"

namespace {

/// The text that a made-up export has for launch `id`.
using LaunchText = std::string (*)(std::int64_t id);

constexpr std::string_view ncu_columns =
    R"("ID","Process ID","Process Name","Host Name","Kernel Name","Context","Stream","Block Size","Grid Size","Device","CC")";

/// Fifty kernels in turn.
std::string ncu_cells(std::int64_t id) {
  return fmt::format(
      R"x("{}","4242","solver","127.0.0.1","void stencil<double, {}>(const double *, double *, int)","1","7","(256, 1, 1)","(4096, 1, 1)","0","8.0")x",
      id, id % 50);
}

std::string details_launch(std::int64_t id) {
  constexpr std::array<std::string_view, 12> rows{R"("DRAM Frequency","Ghz","1.59")",
                                                  R"("SM Frequency","Ghz","1.13")",
                                                  R"("Elapsed Cycles","cycle","63,779")",
                                                  R"("Memory Throughput","%","23.97")",
                                                  R"("DRAM Throughput","%","23.97")",
                                                  R"("Duration","us","56.16")",
                                                  R"("L2 Cache Throughput","%","27.52")",
                                                  R"("SM Active Cycles","cycle","57,217.85")",
                                                  R"("Executed Instructions","inst","14,103,472")",
                                                  R"("Block Limit SM","block","32")",
                                                  R"("Function Cache Configuration","","CachePreferNone")",
                                                  R"("Achieved Occupancy","%","46.51")"};
  std::string text =
      id > 0 ? "" : fmt::format("{},{}\n", ncu_columns, R"("Section Name","Metric Name","Metric Unit","Metric Value")");
  const std::string cells = ncu_cells(id);
  for (const std::string_view row : rows) text += fmt::format("{},\"GPU Speed Of Light Throughput\",{}\n", cells, row);
  return text;
}

/// As on a real raw page, most of the 400 columns are of no use.
std::string raw_launch(std::int64_t id) {
  constexpr int other_columns = 396;
  std::string text;
  if (id == 0) {
    text = fmt::format("{},gpu__time_duration.sum [ns],dram__bytes.sum,lts__t_bytes.sum,smsp__inst_executed.sum",
                       ncu_columns);
    for (int column = 0; column < other_columns; ++column) text += fmt::format(",other__{}.sum", column);
    text += '\n';
  }
  text += fmt::format(R"({},"{}","27,690,112","52,113,920","14,103,472")", ncu_cells(id), 56'000 + id % 97);
  for (int column = 0; column < other_columns; ++column) text += R"(,"1234.56")";
  return text + '\n';
}

std::string nvprof_launch(std::int64_t id) {
  constexpr std::string_view header =
      "Start,Duration,Grid X,Grid Y,Grid Z,Block X,Block Y,Block Z,Registers Per Thread,Static SMem,Dynamic "
      "SMem,Device,"
      "Context,Stream,Name\nus,us,,,,,,,,B,B,,,,\n";
  return fmt::format(
      R"x({}{}.500000,33.567000,4096,1,1,256,1,1,38,0,0,"Tesla P100-PCIE-16GB (0)","1","7","void stencil<double, {}>(const double *, double *, int)")x"
      "\n",
      id == 0 ? header : "", 40 * id, id % 50);
}

std::string nsys_launch(std::int64_t id) {
  constexpr std::string_view header =
      "Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,StcSMem (MB),DymSMem (MB),Bytes (MB),"
      "Throughput (MBps),SrcMemKd,DstMemKd,Device,Ctx,Strm,Name\n";
  return fmt::format(
      R"x({}{},{},{},4096,1,1,256,1,1,38,0.000,0.000,,,,,NVIDIA A100-SXM4-80GB (0),1,7,"void stencil<double, {}>(const double *, double *, int)")x"
      "\n",
      id == 0 ? header : "", 1'000'000'000 + 40'000 * id, 33'000 + id % 997, 100 + id, id % 50);
}

std::string table_launch(std::int64_t id) {
  return fmt::format("{}stencil_{},t4,33.{:03},4096,256\n",
                     id == 0 ? "Kernel Name,Device,Duration [us],Grid Size,Block Size\n" : "", id % 50, id % 997);
}

/// From a file, so that the peak memory is the reader's. Run one benchmark at a time to see its own.
void import_export(benchmark::State& state, LaunchText launch_text) {
  const std::filesystem::path path = std::filesystem::temp_directory_path() / "portent-import-bench.csv";
  std::ofstream file(path);
  std::int64_t launches = 0;
  for (std::int64_t bytes = 0; bytes < state.range(0) * 1'000'000; ++launches) {
    const std::string text = launch_text(launches);
    file << text;
    bytes += std::ssize(text);
  }
  file.close();
  while (state.KeepRunning()) {
    portent::Source source = portent::Source::open(path.string());
    benchmark::DoNotOptimize(portent::read_input(source));
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(std::filesystem::file_size(path)));
  state.counters["a_launch"] = {static_cast<double>(launches),
                                benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
  std::filesystem::remove(path);
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  state.counters["peak_MB"] = static_cast<double>(usage.ru_maxrss) / 1e3;
}

/// Times and counters for one kernel in many shapes.
void merge_shapes(benchmark::State& state) {
  std::vector<portent::Trace> parts(2);
  for (std::int64_t blocks = 1; blocks <= state.range(0); ++blocks) {
    portent::Kernel kernel{.name = "stencil", .shape = {portent::Dim3{blocks, 1, 1}}};
    kernel.observed.duration_s = portent::Quantity::measured(1e-8 * static_cast<double>(blocks));
    parts[0].kernels.push_back(kernel);
    kernel.work.dram_bytes = portent::Quantity::measured(1e3 * static_cast<double>(blocks));
    parts[1].kernels.push_back(kernel);
  }
  portent::builtin_catalog();
  while (state.KeepRunning()) benchmark::DoNotOptimize(portent::merge_traces(parts));
}

portent::Trace long_timeline(std::int64_t events) {
  portent::Trace trace;
  trace.kernels.emplace_back().launches = events;
  trace.timeline.emplace().events.reserve(events);
  for (std::int64_t i = 0; i < events; ++i) {
    trace.timeline->events.push_back(
        {.start_s = static_cast<double>(i * 40'123) / 1e9, .duration_s = 33'567 / 1e9, .kernel = 0});
  }
  return trace;
}

void write_trace_file(benchmark::State& state) {
  const portent::Trace trace = long_timeline(state.range(0));
  std::int64_t bytes = 0;
  while (state.KeepRunning()) bytes += std::ssize(portent::trace_to_json(trace));
  state.SetBytesProcessed(bytes);
}

void read_trace_file(benchmark::State& state) {
  const std::string json = portent::trace_to_json(long_timeline(state.range(0)));
  while (state.KeepRunning()) {
    portent::Source source = portent::Source::from_memory("trace", json);
    benchmark::DoNotOptimize(portent::read_input(source));
  }
  state.SetBytesProcessed(state.iterations() * std::ssize(json));
}

BENCHMARK_CAPTURE(import_export, ncu_details_MB, details_launch)->Arg(100)->Arg(1000)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(import_export, ncu_raw_MB, raw_launch)->Arg(10)->Arg(100)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(import_export, nvprof_trace_MB, nvprof_launch)->Arg(10)->Arg(100)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(import_export, nsys_trace_MB, nsys_launch)->Arg(10)->Arg(100)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(import_export, metric_table_MB, table_launch)->Arg(30)->Unit(benchmark::kMillisecond);
BENCHMARK(merge_shapes)->Arg(2'000)->Arg(20'000)->Unit(benchmark::kMillisecond);
BENCHMARK(write_trace_file)->Arg(1'000'000)->Unit(benchmark::kMillisecond);
BENCHMARK(read_trace_file)->Arg(100'000)->Arg(1'000'000)->Unit(benchmark::kMillisecond);

}  // namespace
