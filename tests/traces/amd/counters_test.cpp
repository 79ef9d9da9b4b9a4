#include "devices/catalog.hpp"
#include "tests/traces/amd/fixtures.hpp"
#include "traces/import/import.hpp"

namespace portent::test {
namespace {

const std::string mi210 = sysinfo("MI200", "gfx90a", 104, 1700);
const std::string mi300x = sysinfo("MI300X_A1", "gfx942", 304, 2100);
const std::string mi355x = sysinfo("MI355X", "gfx950", 256, 2400);

Trace counted_on(const std::string& gpu, const Values& counters, std::int64_t duration_ns = 1'000'000) {
  return read_amd_files({{"pmc_perf.csv", wide_launch(counters, duration_ns)}, {"sysinfo.csv", gpu}});
}

Kernel kernel_on(const std::string& gpu, const Values& counters, std::int64_t duration_ns = 1'000'000) {
  return counted_on(gpu, counters, duration_ns).kernels.at(0);
}

TEST_CASE("arithmetic counts once per wave, times its active lanes") {
  const Trace trace = counted_on(mi210, {{"SQ_INSTS_VALU", 1000},
                                         {"SQ_INSTS_SALU", 100},
                                         {"SQ_INSTS_VMEM_RD", 40},
                                         {"SQ_INSTS_VMEM_WR", 10},
                                         {"SQ_INSTS_LDS", 50},
                                         {"SQ_INSTS_VALU_ADD_F32", 100},
                                         {"SQ_INSTS_VALU_MUL_F32", 50},
                                         {"SQ_INSTS_VALU_FMA_F32", 300},
                                         {"SQ_INSTS_VALU_TRANS_F32", 10},
                                         {"SQ_INSTS_VALU_INT32", 70},
                                         {"SQ_INSTS_VALU_INT64", 30},
                                         {"SQ_ACTIVE_INST_VALU", 1000},
                                         {"SQ_THREAD_CYCLES_VALU", 32000}});
  const Work& work = trace.kernels.at(0).work;
  CHECK(is_near(work.lane_utilisation, 0.5));
  CHECK(is_near(work.fp32_flops, 32 * (100 + 50 + 10 + 2 * 300)));
  CHECK(is_near(work.integer_ops, 32 * 100));
  CHECK(is_near(work.special_ops, 32 * 10));
  CHECK(is_near(work.load_store_ops, 32 * 100));
  CHECK(is_near(work.issued_lanes, 64 * 1200));
  CHECK_FALSE(work.fp64_flops);
  CHECK(has_note(trace, "packed"));
}

TEST_CASE("rocprof v1's averages per wave become totals") {
  const Kernel kernel = kernel_on(mi210, {{"VALUInsts", 20}, {"SALUInsts", 5}, {"VALUBusy", 40}, {"L2CacheHit", 75}});
  CHECK(is_near(kernel.work.issued_lanes, 25.0 * 1048576));
  CHECK(is_near(kernel.observed.utilisation.compute, 0.4));
  CHECK(is_near(kernel.observed.l2_hit_rate, 0.75));
}

TEST_CASE("the number of waves tells an RDNA kernel's width") {
  const std::string radeon = sysinfo("RX 7900 XTX", "gfx1100", 96, 2500);
  CHECK(is_near(kernel_on(radeon, {{"SQ_INSTS_VALU", 10}}).work.issued_lanes, 320));
  CHECK(is_near(kernel_on(radeon, {{"SQ_INSTS_VALU", 10}, {"SQ_WAVES", 16384}}).work.issued_lanes, 640));
}

TEST_CASE("a read from L2 is 64 bytes before MI300 and 128 since, whoever names the GPU") {
  const Values requests{{"TCP_TCC_READ_REQ_sum", 100}, {"TCP_TCC_WRITE_REQ_sum", 10}};
  CHECK(is_near(kernel_on(mi210, requests).work.l2_bytes, 6400 + 640));
  CHECK(is_near(kernel_on(mi300x, requests).work.l2_bytes, 12800 + 640));
  const TempDir folder;
  const std::string file = folder.write("counters.csv", wide_launch(requests));
  CHECK(is_near(import_trace({file}, {.reference = "mi300x"}).kernels.at(0).work.l2_bytes, 12800 + 640));
}

TEST_CASE("a metric table takes rocprof's counters") {
  Source table =
      Source::from_memory("table.csv",
                          "Kernel Name,Device,Duration [us],FETCH_SIZE,WRITE_SIZE [byte],TCP_TCC_READ_REQ_sum,"
                          "TCP_TCC_WRITE_REQ_sum\ncopy,mi300x,10,8,100,100,10\n");
  const Work work = read_input(table).kernels.at(0).work;
  CHECK(is_near(work.dram_bytes, 8192 + 100));
  CHECK(is_near(work.l2_bytes, 12800 + 640));
}

TEST_CASE("channels add up unless their total is there, and repeats from later passes do not") {
  const Kernel kernel = kernel_on(mi210, {{"TCC_HIT[0]", 10},
                                          {"TCC_HIT[1]", 20},
                                          {"TCC_HIT[0]_1", 999},
                                          {"TCC_MISS[0]", 5},
                                          {"TCC_MISS_sum", 10},
                                          {"TCC_MISS_sum_1", 999}});
  CHECK(is_near(kernel.observed.l2_hit_rate, 0.75));
}

TEST_CASE("occupancy, utilisation and stalls follow from the waves' cycles") {
  // 104 units for 1.6 million cycles, half of the time busy, with 8 of 32 waves.
  const double unit_cycles = 104 * 1.6e6;
  const double quads = unit_cycles / 2 * 8 / 4;
  const Observation observed = kernel_on(mi210, {{"GRBM_GUI_ACTIVE", 1.6e6},
                                                 {"SQ_BUSY_CU_CYCLES", unit_cycles / 2},
                                                 {"SQ_WAVE_CYCLES", quads},
                                                 {"SQ_WAIT_ANY", 0.6 * quads},
                                                 {"SQ_WAIT_INST_ANY", 0.2 * quads},
                                                 {"SQ_ACTIVE_INST_ANY", 0.2 * quads},
                                                 {"SQ_ACTIVE_INST_VALU", unit_cycles / 8}})
                                   .observed;
  CHECK(is_near(observed.core_mhz, 1600));
  CHECK(is_near(observed.active_share, 0.5));
  CHECK(is_near(observed.occupancy, 0.25));
  CHECK(is_near(observed.utilisation.compute, 0.125));
  CHECK(is_near(observed.stalls.memory, 0.6));
  CHECK(is_near(observed.stalls.math_pipe, 0.05));
  CHECK(is_near(observed.stalls.memory_queue, 0.15));
}

TEST_CASE("an MI300's cycles are summed over its dies, even where sysinfo.csv says that it has one") {
  CHECK(is_near(kernel_on(mi300x, {{"GRBM_GUI_ACTIVE", 8 * 1.8e6}}).observed.core_mhz, 1800));
  CHECK(is_near(kernel_on(sysinfo("MI300A", "gfx942", 228, 2100), {{"GRBM_GUI_ACTIVE", 6 * 1.8e6}}).observed.core_mhz,
                1800));
}

TEST_CASE("cycles spent in the profiler do not raise the clock") {
  CHECK(is_near(kernel_on(mi210, {{"GRBM_GUI_ACTIVE", 40000}}, 10'000).observed.core_mhz, 1700));
  const Values padded{{"GRBM_GUI_ACTIVE", 8 * 500'000}, {"SQ_BUSY_CYCLES", 32 * 180'000}};
  CHECK(is_near(kernel_on(mi300x, padded, 108'000).observed.core_mhz, 1800));
}

TEST_CASE("one die's figures are not taken for the whole MI300X") {
  const DeviceClues gpu = counted_on(mi300x, {{"SQ_WAVES", 16384}}).reference;
  CHECK(gpu.name == "MI300X");
  CHECK(gpu.l2_mib == 32.0);
  CHECK(gpu.max_mem_mhz == 2600.0);
  CHECK_FALSE(gpu.bandwidth_gbs);
}

TEST_CASE("each generation has its own formula for reads from memory") {
  CHECK(is_near(kernel_on(mi210, {{"TCC_EA_RDREQ_sum", 100}, {"TCC_EA_RDREQ_32B_sum", 20}}).work.dram_read_bytes,
                80 * 64 + 20 * 32));
  Values reads{{"TCC_EA0_RDREQ_sum", 100}, {"TCC_EA0_RDREQ_32B_sum", 20}, {"TCC_BUBBLE_sum", 10}};
  CHECK(is_near(kernel_on(mi300x, reads).work.dram_read_bytes, 10 * 128 + 70 * 64 + 20 * 32));
  const Quantity without_its_counter = kernel_on(mi355x, reads).work.dram_read_bytes;
  CHECK(without_its_counter.is_derived());
  CHECK(is_near(without_its_counter, 80 * 128 + 20 * 32));
  reads.emplace_back("TCC_EA0_RDREQ_128B_sum", 60);
  CHECK(is_near(kernel_on(mi355x, reads).work.dram_read_bytes, 60 * 128 + 20 * 64 + 20 * 32));
}

TEST_CASE("FETCH_SIZE is in KiB, and suspect on gfx1151") {
  const Values sizes{{"FETCH_SIZE", 10.5}, {"WRITE_SIZE", 2}};
  CHECK(is_near(kernel_on(mi210, sizes).work.dram_bytes, 12.5 * 1024));
  CHECK_FALSE(has_note(counted_on(mi210, sizes), "FETCH_SIZE"));
  CHECK(has_note(counted_on(sysinfo("Radeon 8060S", "gfx1151", 40, 2900), sizes), "half the true FETCH_SIZE"));
}

TEST_CASE("zero can mean that a counter was not collected") {
  const Trace dead =
      counted_on(mi210, {{"SQ_WAVES", 16384}, {"SQ_INSTS_VALU", 0}, {"FETCH_SIZE", 0}, {"WRITE_SIZE", 0}});
  CHECK_FALSE(dead.kernels.at(0).work.issued_lanes);
  CHECK_FALSE(dead.kernels.at(0).work.dram_bytes);
  CHECK(has_note(dead, "not collected"));
  CHECK_FALSE(kernel_on(mi210, {{"WRITE_SIZE", 0}}).work.dram_write_bytes);

  const Trace alive =
      counted_on(mi210, {{"SQ_INSTS_VALU", 5}, {"SQ_INSTS_VALU_FMA_F64", 0}, {"FETCH_SIZE", 0}, {"WRITE_SIZE", 1}});
  CHECK(alive.kernels.at(0).work.fp64_flops.optional() == 0.0);
  CHECK(is_near(alive.kernels.at(0).work.dram_bytes, 1024));
  CHECK(alive.notes.empty());
}

TEST_CASE("matrix counters give the operations executed, not the useful work of a library call") {
  // An 8 x 8 x 8 product, padded to one 32 x 32 x 32 tile.
  std::string text = wide_launch({{"SQ_INSTS_VALU_MFMA_MOPS_BF16", 128}});
  text.replace(text.find("scale"), 5, "Cijk_Ailk_Bljk_BBS_BH_MT32x32x32_MI32x32x8x1");
  const TempDir folder;
  const Kernel kernel = import_trace({folder.write("gemm.csv", text)}, {.reference = "mi300x"}).kernels.at(0);
  CHECK(is_near(kernel.work.matrix_ops[Precision::bf16], 2 * 32 * 32 * 32));
  REQUIRE(kernel.operation);
  CHECK_FALSE(kernel.operation->flops);
}

TEST_CASE("L1 sees the bytes that were asked for, and a copy never hits it") {
  // 1,000 waves load 64 floats and store them: 16 accesses and 4 requests to L2 for each of these instructions.
  const Kernel copy = kernel_on(
      mi210,
      {{"TCP_TOTAL_CACHE_ACCESSES_sum", 32000}, {"TCP_TCC_READ_REQ_sum", 4000}, {"TCP_TCC_WRITE_REQ_sum", 4000}});
  CHECK(is_near(copy.work.l1_bytes, 2 * 1000 * 64 * 4));
  CHECK(*copy.observed.l1_hit_rate == 0);
  const Kernel stencil = kernel_on(mi210, {{"TCP_TOTAL_CACHE_ACCESSES_sum", 32000},
                                           {"SQ_INSTS_VALU_ADD_F64", 1000},
                                           {"TCP_TCC_READ_REQ_sum", 2000},
                                           {"TCP_TCC_WRITE_REQ_sum", 2000}});
  CHECK(is_near(stencil.work.l1_bytes, 2 * 1000 * 64 * 8));
  CHECK(is_near(stencil.observed.l1_hit_rate, 0.75));
}

TEST_CASE("side files of two machines are refused") {
  const NamedFiles files{{"pmc_perf.csv", wide_launch({})}, {"a.csv", mi210}, {"b.csv", mi300x}};
  CHECK(contains(error_of([&] { read_amd_files(files); }), "different GPUs (gfx90a and gfx942)"));
}

}  // namespace
}  // namespace portent::test
