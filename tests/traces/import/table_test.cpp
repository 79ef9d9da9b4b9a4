#include <fmt/format.h>
#include <rapidcheck.h>

#include <map>

#include "tests/traces/timeline/reading.hpp"
#include "traces/complete.hpp"
#include "traces/import/counters/vocabulary.hpp"
#include "traces/import/kernels/kernel_list.hpp"
#include "traces/import/table/metric_table.hpp"

// The tables here are made up, and the expected figures are worked out by hand.
namespace portent::test {
namespace {

/// The kernel of a table with one row: a device, then counters as a header and their values.
Kernel counted_kernel(std::string_view device, std::string_view counters, std::string_view values) {
  return read_text(fmt::format("Kernel Name,Device,{}\nk,{},{}\n", counters, device, values)).kernels.at(0);
}

TEST_CASE("a metric table gives time, clocks, shape and operation in any unit") {
  const Trace trace = read_text(
      "Case,Kernel Name,Device,Duration [us],Core Clock [GHz],Memory Clock,Power [mW],Grid Size,Block Size,L2 Traffic "
      "[MiB],"
      "Operation,Precision,M,N,K,Launches,my own column\n"
      "a,_Z5saxpyifPfS_,t4,250,1.5,5001,70000,\"(64, 2, 1)\",\"1,024\",2,GEMM,half,8,16,32,3,ignored\n");
  const Kernel& kernel = trace.kernels.at(0);
  CHECK(trace.reference.name == "t4");
  CHECK(kernel.name == "saxpy(int, float, float*, float*)");
  CHECK(kernel.launches == 3);
  CHECK(*kernel.observed.duration_s == near(250e-6));
  CHECK(*kernel.observed.core_mhz == near(1500));
  CHECK(*kernel.observed.mem_mhz == near(5001));
  CHECK(*kernel.observed.power_w == near(70));
  CHECK(kernel.shape.grid == Dim3{64, 2, 1});
  CHECK(kernel.shape.block == Dim3{1024, 1, 1});
  CHECK(kernel.work.l2_bytes == Quantity::measured(2097152));
  CHECK(kernel.operation->precision == Precision::fp16);
  CHECK(*kernel.operation->k == 32);
  CHECK_FALSE(kernel.work.fp32_flops);
  CHECK_FALSE(kernel.work.dram_bytes);
}

TEST_CASE("a table reads the same however a spreadsheet saved it") {
  const Trace clean = read_text("Kernel Name,Duration [ms],flop_count_sp\nk,1.5,2000000\n");
  CHECK(read_text("My run\r\n\r\nkernel name;DURATION (ms);FLOP_COUNT_SP\r\nk;1,5;2.000.000\r\n;;\r\n") == clean);
  CHECK(read_text("Kernel Name\tDuration\tflop_count_sp\nk\t1.5 ms\t2e6") == clean);
  CHECK(read_text("Kernel Name,Duration,flop_count_sp\n,ms,\nk,1.5,\"2,000,000\"\n") == clean);
}

TEST_CASE("a bad table is refused with its line and value") {
  const std::map<std::string, std::string> messages{
      {"Duration [ns]\nk,-5\n", "input:2: '-5' in column 'Duration [ns]' is negative"},
      {"flop_count_sp\nk,1\nk,inf\n", "input:3: 'inf' in column 'flop_count_sp' is not a finite number"},
      {"flop_count_sp\nk,1e300\n", "too large"},
      {"Duration\nk,5\n", "'Duration' has no unit"},
      {"Duration [MB]\nk,5\n", "'MB' is not a unit of 'Duration'"},
      {"Duration [ns]\nk,0\n", "input:2: the duration is '0'"},
      {"Duration [ns],Duration [us]\nk,1000,1\n", "twice"},
      {"Duration [ns]\n,5\n", "no kernel name"},
      {"Grid Size\nk,many\n", "'many' in column 'Grid Size' is not a shape"},
      {"Launches\nk,1.5\n", "'1.5' in column 'Launches'"},
      {"Operation\nk,sort\n", "'sort' is not an operation"},
      {"Operation,Precision\nk,gemm,fp7\n", "'fp7' is not a precision"},
      {"Device\na,t4\nb,l4\n", "input:3: the device is 'l4'"},
      {"Duration [ns],Power\nk,51", "cut short"},
  };
  for (const auto& entry : messages) {
    const std::string message = error_reading("Kernel Name," + entry.first);
    CHECK_MESSAGE(contains(message, entry.second), message);
  }
}

TEST_CASE("rows for validation stay apart and keep their case") {
  Source source = Source::from_memory("t", "Case,Group,Kernel Name,Duration [ns]\na,g,k,5\nb,g,k,5\n");
  const std::vector<TableRow> rows = read_table_rows(source);
  REQUIRE(rows.size() == 2);
  CHECK(rows[1].case_id == "b");
  CHECK(rows[1].group == "g");
  CHECK(rows[1].line == 3);
}

TEST_CASE("no name stands for two counters") {
  for (const auto& names : {nvidia_counter_names(), amd_counter_names()}) {
    for (const CounterName& name : names) {
      CHECK_MESSAGE(find_counter(name.name) == name.id, name.name);
    }
  }
}

TEST_CASE("FLOPs count a multiply-add twice and a packed instruction's two halves") {
  const Work work =
      counted_kernel(
          "v100-pcie",
          "sm__sass_thread_inst_executed_op_fadd_pred_on.sum,smsp__sass_thread_inst_executed_op_fmul_pred_on.sum,"
          "sm__sass_thread_inst_executed_op_ffma_pred_on.sum,sm__sass_thread_inst_executed_op_ffma2_pred_on.sum,"
          "sm__sass_thread_inst_executed_op_hfma_pred_on.sum,flop_count_dp,inst_fp_64",
          "1,10,100,1000,7,30,20")
          .work;
  CHECK(*work.fp32_flops == 1 + 10 + 200 + 4000);
  CHECK(*work.fp16_flops == 28);
  CHECK(work.fp64_fmas == Quantity::derived(10));
}

TEST_CASE("stalls become shares of a warp's time, and active cycles shares of the whole launch") {
  const Observation observed = counted_kernel("a10",
                                              "smsp__average_warp_latency_per_inst_issued.ratio,smsp__average_warps_"
                                              "issue_stalled_long_scoreboard_per_issue_active.ratio,"
                                              "smsp__cycles_active.avg.pct_of_peak_sustained_elapsed,sm__inst_executed_"
                                              "pipe_fp64.avg.pct_of_peak_sustained_active,"
                                              "lts__t_sector_hit_rate.pct,achieved_occupancy,dram_utilization",
                                              "40,30,50,80,0.5,0.5,High (9)")
                                   .observed;
  CHECK(*observed.stalls.memory == near(0.75));
  CHECK_FALSE(observed.stalls.barrier);
  CHECK(*observed.utilisation.fp64 == near(0.4));
  CHECK(*observed.l2_hit_rate == near(0.005));
  CHECK(*observed.occupancy == near(0.5));
  CHECK(*observed.utilisation.dram == near(0.85));
}

TEST_CASE("some counters mean different things on different generations") {
  CHECK(*counted_kernel("a10", "launch__shared_mem_per_block", "5120").shape.shared_bytes == 4096);
  CHECK(*counted_kernel("t4", "launch__shared_mem_per_block", "5120").shape.shared_bytes == 5120);
  // 100 coalesced loads of a word a lane touch 400 sectors.
  constexpr std::string_view loads = "gld_transactions,gld_transactions_per_request,l2_read_transactions";
  for (const auto& [device, values] :
       {std::pair{"tesla-k40", "100,1,400"}, {"gtx-980", "800,8,400"}, {"v100-pcie", "400,4,400"}}) {
    const Work work = counted_kernel(device, loads, values).work;
    CHECK(*work.global_load_requests == 100);
    CHECK(*work.global_load_sectors == 400);
  }
  CHECK(*counted_kernel("v100-pcie", "lts__t_bytes.sum,dram__bytes.sum", "2000,1000").work.l2_bytes == 2000);
  CHECK(*counted_kernel("a100-sxm4-40gb", "lts__t_bytes.sum,dram__bytes.sum", "2000,1000").work.l2_bytes == 1000);
}

TEST_CASE("tensor operations come from their own counters, whose totals and parts are not added") {
  const Work work =
      counted_kernel("h100-sxm",
                     "sm__ops_path_tensor_src_fp16.sum,sm__ops_path_tensor_op_hgmma_src_fp16_sparsity_off.sum,"
                     "sm__ops_path_tensor_src_bf16_dst_fp32.sum",
                     "900,900,0")
          .work;
  CHECK(*work.matrix_ops[Precision::fp16] == 900);
  CHECK(*work.matrix_ops[Precision::bf16] == 0);
  CHECK(*counted_kernel("v100-pcie", "sm__inst_executed_pipe_tensor.sum", "10").work.matrix_ops[Precision::fp16] ==
        5120);
}

TEST_CASE("a tensor pipe's utilisation is not taken for a share of the peak rate") {
  const Kernel kernel = counted_kernel(
      "rtx-4090", "Duration [us],sm__pipe_tensor_cycles_active_v2.avg.pct_of_peak_sustained_elapsed", "10,50");
  CHECK(*kernel.observed.utilisation.matrix == near(0.5));
  CHECK(kernel.work.matrix_ops == ByPrecision<Quantity>{});
}

TEST_CASE("half-precision moves on an A100's tensor pipe are not matrix work") {
  const Work work =
      counted_kernel("a100-sxm4-40gb",
                     "sm__inst_executed_pipe_tensor.sum,sm__sass_thread_inst_executed_op_hfma_pred_on.sum", "10,320")
          .work;
  CHECK(*work.matrix_ops[Precision::fp16] == 0);
}

TEST_CASE("the descriptor turns shares into amounts, once") {
  // 4096 bits at 500 MHz move 512 GB/s; 2 instructions a cycle of 16 cycles each need 32 of 64 warps.
  Kernel kernel =
      counted_kernel("v100-pcie", "Duration [ms],Memory Clock,DRAM Throughput,ipc,Warp Cycles Per Issued Instruction",
                     "2,500,50,2,16");
  const Device v100 = find_device(builtin_catalog(), "v100-pcie");
  complete_kernel(kernel, v100);
  CHECK(relative_error(*kernel.work.dram_bytes, 512e6) < 0.005);
  CHECK(kernel.work.dram_bytes.is_derived());
  CHECK(*kernel.observed.occupancy == near(0.5));
  Kernel again = kernel;
  complete_kernel(again, v100);
  CHECK(again == kernel);
}

TEST_CASE("launches of equal work count once, and others stay distinct") {
  const Trace trace = read_text(
      "Kernel Name,Duration [us],Grid Size,flop_count_sp\n"
      "k,10,8,1000\nk,20,8,2000\nk,30,8,1000\nk,10,16,1000\nj,10,8,1000\nt,100,8,\nt,104,8,\nt,200,8,\n");
  REQUIRE(trace.kernels.size() == 6);
  CHECK(trace.kernels[0].launches == 2);
  CHECK(*trace.kernels[0].observed.duration_s == near(20e-6));
  CHECK(trace.kernels[4].launches == 2);
}

TEST_CASE("grouping keeps the launches, the time and the work") {
  CHECK(rc::check([] {
    KernelList list;
    double time_s = 0, flops = 0;
    const auto sizes = *rc::gen::nonEmpty(rc::gen::container<std::vector<int>>(rc::gen::inRange(1, 300)));
    for (const int size : sizes) {
      Kernel kernel{.name = size % 2 == 0 ? "a" : "a.kd"};
      kernel.observed.duration_s = Quantity::measured(1e-6 * size);
      if (size % 3 == 0) kernel.work.fp32_flops = Quantity::measured(1000.0 + size);
      time_s += *kernel.observed.duration_s;
      flops += kernel.work.fp32_flops.value_or(0);
      list.add(kernel);
    }
    const Trace trace{.kernels = list.take()};
    for (const Kernel& kernel : trace.kernels)
      flops -= kernel.work.fp32_flops.value_or(0) * static_cast<double>(kernel.launches);
    RC_ASSERT(launches_of(trace) == std::ssize(sizes));
    RC_ASSERT(relative_error(kernel_time_s(trace), time_s) < 1e-9);
    RC_ASSERT(std::abs(flops) < 1e-6);
  }));
}

TEST_CASE("times under another title are not dropped silently") {
  CHECK(contains(error_reading("Kernel Name,Elapsed (ms),flop_count_sp\nk,1,2\n"), "'Elapsed (ms)' is not known"));
  CHECK(contains(error_reading("Step,Kernel Name,Start Timestamp,End Timestamp\n0,k,1,2\n"), "Start Timestamp"));
  CHECK(kernel_time_s(read_text("Kernel Name,Setup [s],Duration [s]\nk,1,2\n")) == near(2));
}

TEST_CASE("stalls come from the samples of warps where they were not counted") {
  const Kernel kernel =
      counted_kernel("t4", "smsp__pcsamp_sample_count,smsp__pcsamp_warps_issue_stalled_long_scoreboard", "400,100");
  CHECK(*kernel.observed.stalls.memory == near(0.25));
}

TEST_CASE("the L1 hit rate of Maxwell and Pascal, 50% on a stream, is left out") {
  CHECK_FALSE(counted_kernel("gtx-980", "tex_cache_hit_rate", "50").observed.l1_hit_rate);
  CHECK(*counted_kernel("v100-pcie", "tex_cache_hit_rate", "50").observed.l1_hit_rate == near(0.5));
}

TEST_CASE("a counter may be typed with spaces") {
  CHECK(*counted_kernel("t4", "Flop Count SP", "50").work.fp32_flops == 50);
}

TEST_CASE("a reference that contradicts the profile is pointed out") {
  const TempDir folder;
  const std::string file = folder.write("t.csv", "Kernel Name,Device,Duration [us]\nk,Tesla V100-SXM2-16GB,1\n");
  CHECK(contains(import_trace({file}, {.reference = "t4"}).notes.at(0), "the profile is from v100-sxm2"));
  CHECK(import_trace({file}, {.reference = "v100-sxm2:core_mhz=1000"}).notes.empty());
}

TEST_CASE("GPUs that differ in their memory alone must be told apart only if the kernels used it") {
  const TempDir folder;
  const auto reference_at = [&](int dram_gb) {
    const std::string table = fmt::format(
        "Kernel Name,Duration [s],SM Frequency [MHz],launch__sm_count,dram__bytes.sum [GB]\nk,1,1000,108,{}\n",
        dram_gb);
    return import_trace({folder.write("t.csv", table)}, {}).reference.spec;
  };
  CHECK(reference_at(50).starts_with("a100"));
  CHECK(reference_at(1200).empty());
}

TEST_CASE("launches may be called by the profilers' words") {
  for (const std::string_view title :
       {"Calls", "Count", "Instances", "Invocations", "num_calls", "# Launches", "Launch Count"}) {
    const Trace trace = read_text(fmt::format("Kernel Name,Duration [us],{}\na,20,300\nb,500,2\n", title));
    CHECK_MESSAGE(kernel_time_s(trace) == near(7e-3), title);
    CHECK(trace.notes.empty());
  }
}

TEST_CASE("FLOPs and bytes may stand under plain titles, and columns without a use are named") {
  CHECK(*counted_kernel("t4", "FLOPs", "800").work.fp32_flops == 800);
  CHECK(*counted_kernel("t4", "FLOPs [GFLOP],Precision", "2,fp64").work.fp64_flops == 2e9);
  CHECK(*counted_kernel("t4", "FLOPs,Precision", "800,bf16").work.matrix_ops[Precision::bf16] == 800);
  CHECK(*counted_kernel("t4", "FLOPs,Operation", "800,gemm").operation->flops == 800);
  CHECK(*counted_kernel("t4", "DRAM Bytes [MB]", "3").work.dram_bytes == 3e6);
  const Trace trace = read_text("Kernel Name,Duration [us],flop_cuont_sp,FLOPS,Launches,Calls\nk,1,5,5,2,3\n");
  CHECK(trace.notes ==
        std::vector<std::string>{"input: these columns are not used: 'flop_cuont_sp', 'FLOPS', 'Calls'"});
  CHECK(read_text("Kernel Name,Duration [us],Bytes,M\nk,1,5,5\n").notes ==
        std::vector<std::string>{"input: these columns are not used: 'Bytes', 'M'"});
}

TEST_CASE("a row of totals is no kernel, and a kernel may be called total") {
  const std::string rows = "Kernel Name,Duration [us],Launches\na,10,2\nb,30,1\n";
  for (const std::string_view total :
       {"Total,40,3", "TOTAL:,50,", "sum,40,3", "Grand Total,,3", "Subtotal,40,3\nTotal,40,3"})
    CHECK_MESSAGE(kernel_time_s(read_text(fmt::format("{}{}\n", rows, total))) == near(50e-6), total);
  CHECK(read_text(rows + "total,7,1\n").kernels.size() == 3);
  CHECK(contains(read_text(rows + "Total,7,1\n").notes.at(0), "input:4: 'Total' is taken for a kernel"));
}

TEST_CASE("a grid that may be a total or dimensions is not guessed") {
  CHECK(contains(error_reading("Kernel Name,Grid Size\nk,\"128,128\"\n"),
                 "'128,128' in column 'Grid Size' is ambiguous"));
  CHECK(counted_kernel("t4", "Grid Size", "\"(128,128)\"").shape.grid == Dim3{128, 128, 1});
  CHECK(counted_kernel("t4", "Grid Size", "\"65,536\"").shape.grid == Dim3{65536, 1, 1});
  CHECK(counted_kernel("t4", "Grid Size", "\"16,16\"").shape.grid == Dim3{16, 16, 1});
}

TEST_CASE("FP6 counts as matrix work at the rate of FP8") {
  CHECK(*counted_kernel("rtx-5090", "sm__ops_path_tensor_src_fp4_fp6_dst_fp32.sum", "4096")
             .work.matrix_ops[Precision::fp8] == 4096);
}

TEST_CASE("traffic to the system's memory is DRAM's only on a GPU without memory of its own") {
  const std::string_view counters =
      "device__attribute_compute_capability_major,device__attribute_compute_capability_minor,"
      "lts__d_sectors_fill_sysmem.sum,lts__t_sectors_aperture_sysmem_lookup_miss.sum";
  const Work work = counted_kernel("", counters, "12,1,100,150").work;
  CHECK(*work.dram_read_bytes == 3200);
  CHECK(*work.dram_bytes == 4800);
  CHECK(!counted_kernel("", counters, "12,0,100,150").work.dram_bytes);
}

}  // namespace
}  // namespace portent::test
