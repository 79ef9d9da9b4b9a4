#include <fmt/ranges.h>
#include <rapidcheck.h>

#include "tests/traces/amd/fixtures.hpp"
#include "traces/import/import.hpp"

// What differs between releases of ROCm: how passes are laid out, and what gfx950's figures mean.
namespace portent::test {
namespace {

Trace read_on_mi355x(const std::string& table) {
  return read_amd_files({{"sysinfo.csv", sysinfo("MI355X", "gfx950", 256, 2400)}, {"pmc_perf.csv", table}});
}

TEST_CASE("a total outranks its channels and a later pass adds nothing, in any order of rows") {
  CHECK(rc::check([] {
    std::vector<std::string> rows;
    for (int pass = 0; pass < 2; ++pass) {
      for (const auto& [name, value] : Values{{"TCC_HIT_sum", 6},
                                              {"TCC_HIT[0]", 2},
                                              {"TCC_HIT[1]", 4},
                                              {"TCC_MISS[0]", 1},
                                              {"TCC_MISS[1]", 1},
                                              {"FETCH_SIZE", 4},
                                              {"FetchSize", 4}}) {
        rows.push_back(fmt::format("1,2,7,1024,add,256,{},{},{},{}\n", name, value, 9000 * pass, 9000 * pass + 2000));
      }
    }
    for (std::size_t i = 1; i < rows.size(); ++i) std::swap(rows[i], rows[*rc::gen::inRange<std::size_t>(0, i + 1)]);
    const Trace trace = read_amd_files({{"pmc_perf.csv", fmt::format("{}{}", long_header, fmt::join(rows, ""))}});
    RC_ASSERT(launch_count(trace) == 1);
    RC_ASSERT(is_near(trace.kernels.at(0).observed.l2_hit_rate, 0.75));
    RC_ASSERT(is_near(trace.kernels.at(0).work.dram_read_bytes, 4096));
  }));
}

TEST_CASE("rocprof-compute's passes count once, also those without a counter that Portent uses") {
  const TempDir folder;
  folder.write("app/results_pmc_perf_0.csv", long_header + long_row(1, "add", "WRITE_SIZE", 4));
  folder.write("app/results_pmc_perf_1.csv", long_header + long_row(1, "add", "TCC_WRITEBACK_sum", 1));
  folder.write("app/results_pmc_perf_2.csv", long_header + long_row(1, "add", "TCC_WRITE_sum", 1));
  SUBCASE("as profiled") {}
  SUBCASE("as analysed") { folder.write("app/pmc_perf.csv", long_header + long_row(1, "add", "WRITE_SIZE", 4)); }
  const Trace trace = import_trace({folder.path().string()});
  CHECK(launch_count(trace) == 1);
  CHECK(is_near(trace.kernels.at(0).work.dram_write_bytes, 4096));
}

TEST_CASE("a header that is retyped with spaces is still rocprof's, and a metric table is not") {
  const TempDir folder;
  for (const std::string& table :
       {long_header + long_row(1, "add", "WRITE_SIZE", 4), wide_launch({{"WRITE_SIZE", 4}})}) {
    std::string retyped = table;
    std::replace(retyped.begin(), std::ranges::find(retyped, '\n'), '_', ' ');
    Source source = Source::from_memory("retyped.csv", retyped);
    const Trace trace = read_input(source);
    CHECK(trace.kernels == read_amd_files({{"results.csv", table}}).kernels);
    CHECK(is_near(trace.kernels.at(0).work.dram_write_bytes, 4096));
  }
  const Trace own =
      import_trace({folder.write("own.csv", "Dispatch ID,GPU ID,Kernel Name,Duration [us]\n1,0,add,5\n")});
  CHECK(is_near(own.kernels.at(0).observed.duration_s, 5e-6));
}

TEST_CASE("a value that no measurement has is refused in every layout") {
  for (const std::string& table :
       {wide_launch({{"FETCH_SIZE", 1e308}}), long_header + long_row(1, "add", "SQ_WAVES", 1e308),
        wide_launch({{"Arch_VGPR", 1e308}}), std::string("Name,Calls,TotalDurationNs\nadd,1,1e308\n")}) {
    CHECK(contains(error_of([&] { read_amd_files({{"results.csv", table}}); }), "too large to be a measurement"));
  }
}

TEST_CASE("a gfx950 that reads 1 MiB in 8192 lines has read that much, whatever its FETCH_SIZE") {
  for (const Values& counters :
       {Values{{"FETCH_SIZE", 512}}, Values{{"FETCH_SIZE", 512}, {"TCP_TCC_READ_REQ_sum", 8192}},
        Values{{"FETCH_SIZE", 1024}, {"TCP_TCC_READ_REQ_sum", 8192}},
        Values{{"FETCH_SIZE", 1024}, {"TCC_MISS_sum", 8192}}}) {
    const Trace trace = read_on_mi355x(wide_launch(counters));
    CHECK(trace.kernels.at(0).work.dram_read_bytes == Quantity::derived(1 << 20));
    CHECK(has_note(trace, "collect TCC_EA0_RDREQ_sum"));
  }
  const Trace counted =
      read_on_mi355x(wide_launch({{"FETCH_SIZE", 512}, {"TCC_EA0_RDREQ_sum", 8192}, {"TCC_EA0_RDREQ_128B_sum", 8192}}));
  CHECK(counted.kernels.at(0).work.dram_read_bytes == Quantity::measured(1 << 20));
  CHECK(counted.notes.empty());
}

TEST_CASE("gfx950's count of FLOPs tells packed multiply-adds, within what packing can explain") {
  const auto with_count = [](double flops) {
    return read_on_mi355x(wide_launch({{"SQ_INSTS_VALU_FMA_F32", 100}, {"SQ_INSTS_VALU_FLOPS_FP32", flops}}));
  };
  CHECK(is_near(with_count(400).kernels.at(0).work.fp32_flops, 100 * 4 * 64));
  CHECK(is_near(with_count(400).kernels.at(0).work.fp32_instructions, 100 * 64));
  CHECK_FALSE(has_note(with_count(400), "packed"));
  CHECK(is_near(with_count(400 * 64).kernels.at(0).work.fp32_flops, 100 * 2 * 64));
}

TEST_CASE("rocprofv3's static LDS is no measurement, nor a count of registers that gfx950 cannot allot") {
  const auto shape_with = [](double registers, double accumulating) {
    return read_on_mi355x(
               wide_launch({{"LDS_Block_Size", 512}, {"VGPR_Count", registers}, {"Accum_VGPR_Count", accumulating}}))
        .kernels.at(0)
        .shape;
  };
  CHECK(shape_with(20, 0).shared_bytes == Quantity::derived(512));
  CHECK(is_near(shape_with(20, 0).registers, 40));
  CHECK(is_near(shape_with(20, 4).registers, 24));
}

}  // namespace
}  // namespace portent::test
