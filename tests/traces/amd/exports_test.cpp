
#include "tests/traces/amd/fixtures.hpp"
#include "traces/import/import.hpp"

namespace portent::test {
namespace {

TEST_CASE("a copy of 8 MiB moves that much on three generations") {
  const auto workloads = shared_path("exports/rocprof-compute");
  if (!workloads) return;
  constexpr double bytes = 8 << 20;
  for (const char* folder : {"mi100-vcopy", "mi200-vcopy", "mi300x-vcopy"}) {
    CAPTURE(folder);
    const Work work = import_trace({(*workloads / folder).string()}).kernels.back().work;
    CHECK(is_near(work.dram_read_bytes, bytes, 0.01));
    CHECK(is_near(work.l2_bytes, 2 * bytes, 0.01));
  }
}

TEST_CASE("a measured BF16 GEMM has its tiles' operations, one wave per SIMD and a throttled clock") {
  const auto file = shared_path("exports/rocprof-compute/mi325x-bf16-gemm/pmc_perf.csv");
  if (!file) return;
  const Trace trace = import_trace({file->string()});
  CHECK(trace.reference.name == "MI325X");
  const auto gemm =
      std::ranges::find_if(trace.kernels, [](const Kernel& kernel) { return kernel.name.starts_with("Cijk"); });
  REQUIRE(gemm != trace.kernels.end());
  CHECK(is_near(gemm->work.matrix_ops[Precision::bf16], 2.0 * 4096 * 4096 * 4256));
  CHECK(is_near(gemm->observed.occupancy, 4.0 / 32, 0.02));
  CHECK(is_near(gemm->observed.core_mhz, 1800, 0.05));
}

}  // namespace
}  // namespace portent::test
