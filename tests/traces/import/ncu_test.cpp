#include <fmt/format.h>

#include "tests/traces/timeline/reading.hpp"
#include "traces/import/ncu/metrics.hpp"

// The pages here are made up, in the layouts of Nsight Compute.
namespace portent::test {
namespace {

const std::string details_header =
    R"("ID","Process ID","Process Name","Host Name","Kernel Name","Context","Stream","Block Size","Grid Size","Device",)"
    R"("CC","Section Name","Metric Name","Metric Unit","Metric Value","Rule Name","Rule Type","Rule Description")"
    "\n";

std::string details_row(int id, std::string_view metric, std::string_view unit, std::string_view value,
                        int process = 9) {
  return fmt::format(
      R"x("{}","{}","app","host","k(int, float)","1","7","(256, 1, 1)","(80, 2, 1)","0","8.0","Section","{}","{}","{}",)x"
      "\n",
      id, process, metric, unit, value);
}

Kernel kernel_of_advice(std::string_view text) {
  Counters counters;
  read_rule_text(text, counters);
  Kernel kernel;
  DeviceClues gpu;
  apply_counters(counters, kernel, gpu);
  return kernel;
}

TEST_CASE("a details page has a unit in each row, and two meanings for Memory Throughput") {
  const Trace trace =
      read_text(details_header + details_row(0, "Duration", "usecond", "1,500.00") +
                details_row(0, "Memory Throughput", "%", "50") + details_row(0, "DRAM Throughput", "%", "40") +
                details_row(0, "Memory Throughput", "Gbyte/s", "800") +
                details_row(0, "SM Frequency", "cycle/nsecond", "1.1") + details_row(0, "# SMs", "SM", "108") +
                details_row(0, "Cache Configuration", "", "PreferNone") + details_row(1, "Duration", "ms", "2.5"));
  const Kernel& kernel = trace.kernels.at(0);
  CHECK(kernel_time_s(trace) == near(4e-3));
  CHECK(kernel.shape.grid == Dim3{80, 2, 1});
  CHECK(*kernel.observed.utilisation.memory == near(0.5));
  CHECK(*kernel.work.dram_bytes == near(1.2e9));
  CHECK(*kernel.observed.core_mhz == near(1100));
  CHECK(kernel.observed.cold_caches);
  CHECK_FALSE(kernel.work.fp32_flops);
  CHECK(trace.reference.architecture == "sm_80");
  CHECK(trace.reference.sms == 108);
  CHECK(*trace.reference.bandwidth_gbs == near(2000));
}

TEST_CASE("columns are taken by name, so the 12 of old versions serve as well as the 15 of later ones") {
  const Trace trace = read_text(
      "ID,Process ID,Process Name,Host Name,Kernel Name,Kernel Time,Context,Stream,Section Name,Metric Name,Metric "
      "Unit,Metric Value\n"
      "0,9,app,host,k,2020-Oct-25 20:27:10,1,7,Command line profiler metrics,sm__cycles_elapsed.avg,cycle,3000\n"
      "0,9,app,host,k,2020-Oct-25 20:27:10,1,7,Command line profiler "
      "metrics,sm__cycles_elapsed.avg.per_second,cycle/second,1500000000\n");
  CHECK(kernel_time_s(trace) == near(2e-6));
}

TEST_CASE("the header is found after warnings and the program's output, however long") {
  const std::string page = details_header + details_row(0, "Duration", "us", "5");
  std::string progress;
  for (int id = 0; progress.size() < 600'000; ++id)
    progress += fmt::format("==PROF== Profiling \"{:k<500}\" - {}: 0%....100%\n", "", id);
  const Trace clean = read_text(page);
  CHECK(read_text("==PROF== Disconnected from process 9\nresult, \"ok\n" + page + "done, 1, 2\n") == clean);
  CHECK(read_text("==WARNING== Unable to access metrics:\nID, a, b\n" + page) == clean);
  CHECK(read_text(progress + page) == clean);
}

TEST_CASE("launches are told apart by process and ID, in whatever order their rows come") {
  const Trace trace =
      read_text(details_header + details_row(0, "Duration", "us", "1") + details_row(0, "Duration", "us", "2", 10) +
                details_row(1, "Duration", "us", "4") + details_row(0, "Executed Instructions", "inst", "10") +
                details_header + details_row(0, "Duration", "us", "8"));
  CHECK(launches_of(trace) == 4);
  CHECK(kernel_time_s(trace) == near(15e-6));
  CHECK(*trace.kernels.at(0).work.issued_lanes == 320);
}

TEST_CASE("the file decides the decimal mark") {
  const Trace trace = read_text(details_header + details_row(0, "Executed Instructions", "inst", "1.024") +
                                details_row(0, "Duration", "us", "1,35"));
  CHECK(*trace.kernels.at(0).work.issued_lanes == 1024 * 32);
  CHECK(kernel_time_s(trace) == near(1.35e-6));
}

TEST_CASE("a bad or failed page is explained") {
  const std::string row = details_row(0, "Duration", "us", "5");
  CHECK(contains(error_reading(details_header), "no kernel launch"));
  CHECK(contains(error_reading(details_header + row + row.substr(0, 28)), "cut short"));
  CHECK(contains(error_reading(details_header + row + "1,9,app,host,k,1,7"), "cut short"));
  CHECK(contains(error_reading(details_header + details_row(0, "Duration", "us", "-5")), "input:2: '-5'"));
  CHECK(contains(error_reading(details_header + details_row(0, "Duration", "weeks", "5")), "'weeks' is not a unit"));
  CHECK(contains(error_reading(details_header + details_row(0, "SQ_INSTS_VALU", "inst", "5")), "AMD counter"));
  CHECK(
      contains(error_reading("==PROF== Connected\n==ERROR== ERR_NVGPUCTRPERM - no permission\n"), "ERR_NVGPUCTRPERM"));

  CHECK(contains(read_text(details_header + row + details_row(1, "SM Frequency", "Ghz", "1")).notes.at(0),
                 "may be cut short"));
  const Trace failed = read_text(details_header + details_row(0, "Duration", "ns", "(!) nan") +
                                 details_row(0, "Executed Instructions", "inst", "0"));
  CHECK(failed.kernels.at(0).work == Work{});
  CHECK_FALSE(failed.kernels.at(0).observed.duration_s);
  CHECK(contains(failed.notes.at(0), "failed to measure 1 launch"));
}

TEST_CASE("a raw page gives the same from the command line and from the graphical program") {
  // 100 FFMA a cycle for 2 ms at 1 GHz are 4e8 FLOPs.
  const std::string command_line =
      "ID,Process ID,Kernel Name,Block Size,Grid Size,device__attribute_display_name,gpu__time_duration.sum,"
      "smsp__cycles_elapsed.avg.per_second,smsp__sass_thread_inst_executed_op_ffma_pred_on.sum.per_cycle_elapsed,dram__"
      "bytes.sum\n"
      ",,,,,,ms,Ghz,inst/cycle,Mbyte\n0,9,k,\"(128, 1, 1)\",\"(1024, 1, 1)\",Tesla T4,2,1,100,3 (0: 3)\n";
  const std::string graphical =
      "ID,Function Name,Device Name,Grid Size,Block Size [block],gpu__time_duration.sum "
      "[usecond],smsp__cycles_elapsed.avg.per_second [Mhz],"
      "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum.per_cycle_elapsed [inst/cycle],dram__bytes.sum [Kbyte]\n"
      "0,k,Tesla T4,\"1024,    1,    1\",\" 128,    1,    1\",\"2,000.00\",1000,100,\"3,000 {1}\"\n";
  const std::string single_result =
      "ID,0\nFunction Name,k\nDevice Name,Tesla T4\nGrid Size,\"1024, 1, 1\"\ngpu__time_duration.sum [ms],2\n"
      "smsp__cycles_elapsed.avg.per_second [Ghz],1\ndram__bytes.sum [Mbyte],3\n"
      "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum.per_cycle_elapsed [inst/cycle],100\n";
  for (const std::string& page : {command_line, graphical, single_result}) {
    const Trace trace = read_text(page);
    const Kernel& kernel = trace.kernels.at(0);
    CHECK(trace.reference.name == "Tesla T4");
    CHECK(launches_of(trace) == 1);
    CHECK(kernel.name == "k");
    CHECK(kernel.shape.grid == Dim3{1024, 1, 1});
    CHECK(*kernel.work.fp32_flops == near(4e8));
    CHECK(*kernel.work.dram_bytes == near(3e6));
  }
}

TEST_CASE("listed opcodes count the same in every style of number") {
  for (const char* value :
       {"1205 (MUFU: 1200; MOV: 5)", "1,205.00 (MUFU: 1,200.00; MOV: 5.00)", "1.205 (MUFU: 1.200; MOV: 5)"}) {
    const Trace trace = read_text(details_header + details_row(0, opcode_metric, "", value));
    CHECK(*trace.kernels.at(0).work.special_ops == 1200);
  }
}

TEST_CASE("text is cut by its rule, and its advice is read across lines") {
  const Trace trace = read_text(R"x([9] app@127.0.0.1
  f<1, 2>(int) (80, 2, 1)x(256, 1, 1), Context 1, Stream 7, Device 0, CC 8.6
    Section: GPU Speed Of Light Throughput
    --------------------- ----------- ------------
    Metric Name           Metric Unit Metric Value
    --------------------- ----------- ------------
    Executed Instructions        inst 1,000,000.00
    Duration                       us       250.50
    --------------------- ----------- ------------

    OPT   Est. Speedup: 40%
          FP64 is the highest-utilized
          pipeline (80.0%) based on active cycles, taking into account the rates of its different instructions.
)x");
  const Kernel& kernel = trace.kernels.at(0);
  CHECK(kernel.name == "f<1, 2>(int)");
  CHECK(kernel.shape.block == Dim3{256, 1, 1});
  CHECK(trace.reference.architecture == "sm_86");
  CHECK(*kernel.work.issued_lanes == 32e6);
  CHECK(kernel_time_s(trace) == near(250.5e-6));
  CHECK(*kernel.observed.utilisation.fp64 == near(0.8));
}

TEST_CASE("old text has a date, other labels, no titles, and perhaps a decimal comma") {
  const std::string text = R"x(  axpy, 2020-Oct-30 17:40:42, Context 1, Stream 7
    Section: GPU Speed Of Light
    ----------------------------------------- ------- ------------
    Executed Instructions                        inst    3 200 000
    Avg. Executed Instructions Per Scheduler     inst       10 000
    SOL FB                                          %        84,50
    Grid Size                                                1.024
    Duration                                  msecond        10,55
)x";
  const Trace trace = read_text(text);
  const Kernel& kernel = trace.kernels.at(0);
  CHECK(kernel.name == "axpy");
  CHECK(kernel.shape.grid == Dim3{1024, 1, 1});
  CHECK(*kernel.observed.utilisation.dram == near(0.845));
  CHECK(kernel_time_s(trace) == near(10.55e-3));
  CHECK(trace.reference.sms == 80);
  CHECK(contains(error_reading(text.substr(0, text.size() - 3)), "cut short"));
}

TEST_CASE("advice gives the figures that a details page lacks") {
  const Utilisation roofline = kernel_of_advice(
                                   "The kernel achieved close to 0% of this device's fp32 peak performance and 20% of "
                                   "its fp64 peak performance.")
                                   .observed.utilisation;
  CHECK(*roofline.fp32 == near(0.0025));
  CHECK(roofline.fp64 == Quantity::derived(0.2));
  CHECK(*kernel_of_advice("Shared is the highest-utilized pipeline (60.0%) based on active cycles. It's dominated by "
                          "its Tensor (FP) sub-pipeline.")
             .observed.utilisation.matrix == near(0.6));
  const Stalls stalls = kernel_of_advice(
                            "Each warp spends 9.0 cycles being stalled waiting for a scoreboard dependency on a MIO "
                            "(memory input/output) "
                            "operation (not to L1TEX). This stall type represents about 45.0% of the total.")
                            .observed.stalls;
  CHECK(stalls == Stalls{.short_wait = Quantity::measured(0.45)});
  CHECK(*kernel_of_advice("This kernel executes 100 fused and 50 non-fused FP64 instructions.").work.fp64_flops ==
        250 * 32);
  CHECK(*kernel_of_advice("It has uncoalesced global accesses resulting in a total of 300 excessive sectors (75% of "
                          "the total 400 sectors).")
             .work.load_efficiency == near(0.25));
  CHECK(*kernel_of_advice("It has uncoalesced shared accesses resulting in a total of 31 excessive wavefronts (97% of "
                          "the total 32 wavefronts).")
             .work.shared_conflicts == 31);
}

TEST_CASE("a launcher's rank before each line is not part of the page") {
  const Trace trace = read_text(R"(0: "ID","Process ID","Kernel Name","Metric Name","Metric Unit","Metric Value"
0: "0","7","k","Duration","us","2"
1: "0","8","k","Duration","us","3"
)");
  CHECK(launches_of(trace) == 2);
  CHECK(kernel_time_s(trace) == near(5e-6));
}

TEST_CASE("a raw page that lost its row of units is not read as nanoseconds") {
  const std::string header = "ID,Process ID,Kernel Name,gpu__time_duration.sum\n";
  CHECK(contains(error_reading(header + "0,7,k,651.74\n"), "row of units"));
  CHECK(kernel_time_s(read_text(header + "0,7,k,651740\n")) == near(651.74e-6));
}

}  // namespace
}  // namespace portent::test
