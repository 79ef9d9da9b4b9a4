// Whole commands as a user runs them, start-up included, on one core.

#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "base/io/process.hpp"

namespace portent {
namespace {

using Words = std::vector<std::string>;
/// The text that a made-up export has for one kernel, with the header before the first.
using KernelText = std::string (*)(std::int64_t kernel);

/// From bandwidth bound to compute bound, and no two alike.
std::string counted_kernel(std::int64_t i) {
  constexpr std::string_view header =
      "Kernel Name,Device,Duration [us],Grid Size,Block Size,launch__registers_per_thread,"
      "launch__shared_mem_per_block [byte],flop_count_sp,flop_count_dp,smsp__inst_executed.sum,"
      "dram__bytes_read.sum [MB],dram__bytes_write.sum [MB],L2 Traffic [MB],"
      "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum,l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum\n";
  return fmt::format(
      "{}\"void solver::stencil<double, {}>(const double*, double*, int)\",a100-sxm4-40gb,{},{},256,{},2048,{}e7,{}e6,"
      "{}e6,{},{},900,{}e5,{}e4\n",
      i == 0 ? header : "", i, 700 + i % 997, 2000 + i, 24 + i % 41, 1 + i % 307, i % 5 * 200, 90 + i % 101,
      5 + i % 401, 1 + i % 199, 20 + i % 211, i % 89);
}

/// As Nsight Systems' GPU trace.
std::string timed_kernel(std::int64_t i) {
  constexpr std::string_view header =
      "Start (ns),Duration (ns),CorrId,GrdX,GrdY,GrdZ,BlkX,BlkY,BlkZ,Reg/Trd,StcSMem (MB),DymSMem (MB),Bytes (MB),"
      "Throughput (MBps),SrcMemKd,DstMemKd,Device,Ctx,Strm,Name\n";
  return fmt::format("{}{},{},{},{},1,1,256,1,1,32,0.000,0.000,,,,,NVIDIA A100-SXM4-40GB (0),1,7,fused_add_mul_{}\n",
                     i == 0 ? header : "", 100'000 * i, 20'000 + 61 * (i % 997), i, 2000 + i, i);
}

/// Children inherit it.
void keep_to_one_core() {
  cpu_set_t cores{};
  CPU_SET(sched_getcpu(), &cores);
  sched_setaffinity(0, sizeof cores, &cores);
}

rusage usage_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return usage;
}

double cpu_seconds(const rusage& usage) {
  return static_cast<double>(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * static_cast<double>(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

/// The time is the command's CPU time. The peak is that of all commands so far: run one case at a time to see its own.
void run_command(benchmark::State& state, Words words, KernelText kernel_text) {
  namespace fs = std::filesystem;
  keep_to_one_core();
  const fs::path input = fs::temp_directory_path() / fmt::format("portent-command-bench-{}.csv", getpid());
  std::ofstream file(input);
  for (std::int64_t i = 0; i < state.range(0); ++i) file << kernel_text(i);
  file.close();
  words.insert(words.begin(), fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "portent");
  words.push_back(input);

  double output_bytes = 0;
  const auto count_output = [&](std::string_view text) { output_bytes += static_cast<double>(text.size()); };
  while (state.KeepRunning()) {
    const double before_s = cpu_seconds(usage_of_children());
    if (run_process(words, {.on_out = count_output, .collect = false}).status != 0)
      state.SkipWithError("the command failed");
    state.SetIterationTime(cpu_seconds(usage_of_children()) - before_s);
  }
  fs::remove(input);
  state.counters["peak_MB"] = static_cast<double>(usage_of_children().ru_maxrss) * 1024 / 1e6;
  state.counters["output_MB"] = {output_bytes / 1e6, benchmark::Counter::kAvgIterations};
}

void add_case(const std::string& name, const Words& words, KernelText kernel_text, std::int64_t kernels) {
  benchmark::RegisterBenchmark(name.c_str(), run_command, words, kernel_text)
      ->Arg(kernels)
      ->UseManualTime()
      ->Unit(benchmark::kMillisecond);
}

bool add_cases() {
  add_case("predict", {"predict"}, counted_kernel, 100);
  add_case("predict_json", {"predict", "--format", "json"}, counted_kernel, 100);
  for (const auto& [input, text] : {std::pair{"counters", &counted_kernel}, {"timeline", &timed_kernel}}) {
    add_case(fmt::format("report_{}", input), {"report", "-o", "-"}, text, 10'000);
    add_case(fmt::format("predict_{}", input), {"predict"}, text, 100'000);
    add_case(fmt::format("compare_{}", input), {"compare"}, text, 100'000);
  }
  return true;
}

[[maybe_unused]] const bool has_cases = add_cases();

}  // namespace
}  // namespace portent
