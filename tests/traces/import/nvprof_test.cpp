#include "sim/model.hpp"
#include "tests/traces/timeline/reading.hpp"

// The exports here are made up, in nvprof's layouts.
namespace portent::test {
namespace {

const std::string nvprof_summary = R"x(==7== NVPROF is profiling process 7, command: ./app
the program says "hello
==7== Profiling result:
"Type","Time(%)","Time","Calls","Avg","Min","Max","Name"
,%,ms,,us,us,ms,
"GPU activities",80.0,2.0,4,500.0,400.0,0.6,"scale(float*, int)"
"GPU activities",20.0,0.5,1,500.0,500.0,0.5,"[CUDA memcpy HtoD]"
"API calls",100.0,90.0,2,45000.0,1.0,89.9,"cudaMalloc"
)x";

const std::string nvprof_metrics = R"x(==8== Event result:
"Device","Kernel","Invocations","Event Name","Min","Max","Avg","Total"
"Tesla P100-PCIE-16GB (0)","scale(float*, int)",4,"inst_executed",9,11,10,40

==8== Metric result:
"Device","Kernel","Invocations","Metric Name","Metric Description","Min","Max","Avg"
"Tesla P100-PCIE-16GB (0)","scale(float*, int)",4,"flop_count_sp","Floating Point Operations",100,100,100
"Tesla P100-PCIE-16GB (0)","scale(float*, int)",4,"dram_read_transactions","Reads",10,30,20
"Tesla P100-PCIE-16GB (0)","scale(float*, int)",4,"dram_write_transactions","Writes",5,5,5
"Tesla P100-PCIE-16GB (0)","scale(float*, int)",4,"stall_sync","Stalls",1.0%,3.0%,2.5%
"Tesla P100-PCIE-16GB (0)","scale(float*, int)",4,"l2_utilization","L2","Low (1)","Mid (5)","Low (3)"
"Tesla P100-PCIE-16GB (0)","scale(float*, int)",4,"inst_integer","Integer",<OVERFLOW>,<OVERFLOW>,<OVERFLOW>
)x";

TEST_CASE("a summary counts kernels, not copies or API calls") {
  const std::string text = R"x(==7== Profiling result:
            Type  Time(%)      Time     Calls       Avg       Min       Max  Name
 GPU activities:   20.00%  500.00us         1  500.00us  500.00us  500.00us  [CUDA memcpy HtoD]
                   80.00%  2.0000ms         4  500.00us  400.00us  600.00us  scale(float*, int)
      API calls:   99.00%  90.000ms         2  45.000ms  1.0000us  89.999ms  cudaMalloc
                    1.00%  1.0000ms         2  500.00us  1.0000us  999.00us  cudaFree

==7== NVTX result:
==7==       Range "step"
            Type  Time(%)      Time     Calls       Avg       Min       Max  Name
 GPU activities:  100.00%  2.0000ms         4  500.00us  400.00us  600.00us  scale(float*, int)
)x";
  const std::string old_text = R"x(======== Profiling result:
Time(%)      Time     Calls       Avg       Min       Max  Name
100.00%  2.0000ms         4  500.00us  400.00us  600.00us  scale(float*, int)

======== API calls:
Time(%)      Time     Calls       Avg       Min       Max  Name
100.00%  90.000ms         2  45.000ms  1.0000us  89.999ms  cudaMalloc
)x";
  for (const std::string& summary : {nvprof_summary, text, old_text}) {
    const Trace trace = read_text(summary);
    REQUIRE(trace.kernels.size() == 1);
    CHECK(trace.kernels[0].name == "scale(float*, int)");
    CHECK(launches_of(trace) == 4);
    CHECK(kernel_time_s(trace) == near(2e-3));
  }
}

TEST_CASE("metrics and events are means per launch, with units in their cells") {
  const Trace trace = read_text(nvprof_metrics);
  const Kernel& kernel = trace.kernels.at(0);
  CHECK(trace.reference.name == "Tesla P100-PCIE-16GB");
  CHECK(launches_of(trace) == 4);
  CHECK_FALSE(kernel.observed.duration_s);
  CHECK(*kernel.work.issued_lanes == 320);
  CHECK(*kernel.work.dram_bytes == 800);
  CHECK(*kernel.observed.stalls.barrier == near(0.025));
  CHECK(*kernel.observed.utilisation.l2 == near(0.25));
  CHECK_FALSE(kernel.work.integer_ops);
}

TEST_CASE("metrics join their summary by kernel name, in one file or two") {
  const TempDir folder;
  const Trace two = import_trace({folder.write("m.csv", nvprof_metrics), folder.write("s.csv", nvprof_summary)});
  for (const Trace& trace : {two, read_text(nvprof_summary + nvprof_metrics)}) {
    REQUIRE(trace.kernels.size() == 1);
    CHECK(launches_of(trace) == 4);
    CHECK(kernel_time_s(trace) == near(2e-3));
    CHECK(*trace.kernels[0].work.fp32_flops == 100);
  }
}

TEST_CASE("a trace gives shapes, copies and a timeline, and its KB are 1024 bytes") {
  const std::string csv =
      R"x("Start","Duration","Grid X","Grid Y","Grid Z","Block X","Block Y","Block Z","Registers Per Thread","Static SMem","Dynamic SMem","Size","Throughput","Device","Context","Stream","Name"
ms,us,,,,,,,,KB,B,MB,GB/s,,,,
100.0,500.0,,,,,,,,,,2.0,3.9,"Tesla P100-PCIE-16GB (0)","1","7","[CUDA memcpy HtoD]"
101.0,250.0,64,2,1,128,1,1,21,4.0,16,,,"Tesla P100-PCIE-16GB (0)","1","7","scale(float*, int) [124]"
)x";
  const std::string text =
      R"x(   Start  Duration            Grid Size      Block Size     Regs*    SSMem*    DSMem*      Size  Throughput           Device   Context    Stream  Name
100.00ms  500.00us                    -               -         -         -         -  2.0000MB  3.9000GB/s  Tesla P100-PCIE         1         7  [CUDA memcpy HtoD]
101.00ms  250.00us             (64 2 1)       (128 1 1)        21  4.0000KB       16B         -           -  Tesla P100-PCIE         1         7  scale(float*, int) [124]

Regs: Number of registers used per CUDA thread.
==8== Metric result:
Invocations          Metric Name       Metric Description         Min         Max         Avg
Device "Tesla P100-PCIE-16GB (0)"
    Kernel: scale(float*, int)
          1        flop_count_sp    Floating Point Operations  1.0000e+10  1.0000e+10  1.0000e+10
)x";
  for (const Trace& trace : {read_text(csv), read_text(text)}) {
    const Kernel& kernel = trace.kernels.at(0);
    CHECK(trace.reference.name == "Tesla P100-PCIE-16GB");
    CHECK(trace.notes.empty());
    CHECK(kernel.name == "scale(float*, int)");
    CHECK(kernel.shape ==
          LaunchShape{Dim3{64, 2, 1}, Dim3{128, 1, 1}, Quantity::measured(21), Quantity::measured(4112)});
    CHECK(kernel_time_s(trace) == near(250e-6));
    CHECK(trace.timeline->events.at(0).bytes == 2097152);
    CHECK(trace.timeline->events.at(1).start_s == near(1e-3));
  }
  CHECK(*read_text(text).kernels.at(0).work.fp32_flops == 1e10);
}

TEST_CASE("a trace with metrics has a row for each launch") {
  const Trace trace = read_text(
      "\"Device\",\"Context\",\"Stream\",\"Kernel\",\"flop_count_sp\",\"sm_efficiency\"\n,,,,,%\n"
      "\"Tesla K40c (0)\",\"1\",\"7\",\"a\",100,50.0\n\"Tesla K40c (0)\",\"1\",\"7\",\"a\",900,50.0\n");
  REQUIRE(trace.kernels.size() == 2);
  CHECK(*trace.kernels[1].work.fp32_flops == 900);
  CHECK(*trace.kernels[1].observed.active_share == near(0.5));
}

TEST_CASE("bad nvprof output is explained") {
  CHECK(contains(error_reading("==7== NVPROF is profiling process 7\nNo kernels were profiled.\n"),
                 "input:2: this output of nvprof holds no results"));
  const std::string header = "Time(%),Time,Calls,Avg,Min,Max,Name\n%,ms,,ms,ms,ms,\n";
  CHECK(contains(error_reading(header + "100,-2,4,1,1,1,k\n"), "input:3: '-2'"));
  CHECK(contains(error_reading(header + "100,2,n/a,1,1,1,k\n"), "'n/a' is not a number of launches"));
  CHECK(contains(error_reading(header + "50,2,4,1,1,1,k\n50,2,4,1"), "cut short"));
  CHECK(contains(error_reading("Time(%)  Time  Calls  Avg  Min  Max  Name\n50%  2ms  2  1ms  1ms  1ms  k\n50%  2ms  2"),
                 "input:3: the row lacks columns"));
}

TEST_CASE("gpuroofperf's parameters for matrixMul give its published prediction") {
  // The figures of the toolkit's README, which predicts 5.21397 ms on a GTX 660; here as totals over two launches.
  const Trace trace = read_text(R"({"app": "matrixMul", "device": "GeForce GTX 960", "data": {"matrixMulCUDA": {
    "dominant_op": "fp_32", "compute_ops": 2097152000, "dram_bytes": 145432320, "l2_bytes": 0, "opmix_efficiency": 1.0,
    "mix_compute": 0.3473, "mix_ldst": 0.4780, "reference_time": 5.8302, "count": 2,
    "utilizations": {"dram_utilization": 3}}}})");
  const Kernel& kernel = trace.kernels.at(0);
  CHECK(*kernel.observed.duration_s == near(2.9151e-3));
  CHECK(*kernel.work.fp32_fmas == near(524288000));
  CHECK(*kernel.observed.utilisation.dram == near(0.25));
  const Device target = find_device(builtin_catalog(), "gtx-660");
  const Estimate estimate =
      find_model("quantitative-roofline").estimate({kernel, nullptr, target, builtin_constants()}, nullptr);
  CHECK(relative_error(estimate.time_s, 5.21397e-3) < 1e-3);
  CHECK(contains(error_reading(R"({"data": {"k": {"dominant_op": "fp_8", "compute_ops": 1, "opmix_efficiency": 1}}})"),
                 "is not a type"));
}

}  // namespace
}  // namespace portent::test
