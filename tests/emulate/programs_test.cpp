// Each program checks its own results, and ends with status 3 if one is wrong.

#include <doctest/doctest.h>

#include <algorithm>
#include <set>

#include "api/portent.hpp"
#include "tests/emulate/harness.hpp"
#include "tests/support/schema.hpp"

namespace portent::test {
namespace {

void check_solver(const Emulated& solved) {
  REQUIRE_MESSAGE(solved.out == "solved\n", solved.err);
  // Both halves of 40 sweeps do the same work: two multiply-adds and a product for each of 2,048 rows.
  REQUIRE(solved.trace.kernels.size() == 1);
  const Kernel& sweep = solved.trace.kernels.front();
  CHECK(sweep.launches == 80);
  CHECK(*sweep.work.fp64_flops == 5 * 2048);
  CHECK_FALSE(sweep.work.depends_on_made_up_data);
  CHECK_FALSE(sweep.observed.duration_s);
  // Starts, columns, values and two vectors, each rounded up to 512 bytes at most.
  constexpr double allocated = 4097 * 4 + 8192 * 4 + 8192 * 8 + 2 * 4096 * 8;
  CHECK(*solved.trace.peak_memory_bytes >= allocated);
  CHECK(*solved.trace.peak_memory_bytes <= allocated + 5 * 512);
  CHECK(*sweep.work.revisit_bytes <= allocated);

  std::set<std::int32_t> lanes;
  double copied = 0;
  for (const Event& event : solved.trace.timeline->events) {
    if (event.kind == EventKind::kernel) lanes.insert(event.lane);
    if (event.kind == EventKind::copy_to_device || event.kind == EventKind::copy_to_host) copied += event.bytes;
  }
  CHECK(lanes.size() == 2);
  CHECK(copied == allocated + 4096 * 8);
}

}  // namespace

TEST_CASE("Thrust sorts and CUB scans") {
  if (!has_program("nvcc")) return;
  const Emulated result = emulate_program({program_source("libraries.cu")});
  CHECK_MESSAGE(result.out == "sorted\nscanned\n", result.err);
  CHECK(std::ranges::any_of(result.trace.kernels, [](const Kernel& one) { return contains(one.name, "DeviceScan"); }));
}

TEST_CASE("a solver with a struct of pointers runs in two streams, and as a graph") {
  if (!has_program("nvcc")) return;
  const TempDir folder;
  const std::string program = build_with_nvcc(folder, "solver.cu", {"-cudart=shared"});
  check_solver(emulate_program({program, "graph"}));
  const Emulated solved = emulate_program({program});
  check_solver(solved);

  const Prediction prediction = predict(solved.trace, builtin_catalog(), {find_device(builtin_catalog(), "mi300x")});
  CHECK_FALSE(prediction.reference_wall_s);
  CHECK(prediction.devices.front().wall_s->value >= prediction.devices.front().time_s->value / 2);
}

TEST_CASE("the manual's study goes from source to a verdict") {
  if (!has_program("nvcc")) return;
  const TempDir folder;
  const std::string trace = folder.path() / "heat.json";
  const Outcome emulated = run_portent({"emulate", "--device", "a100-sxm4-80gb", "--budget", "600", "-o", trace, "--",
                                        source_dir() / "examples/emulation/heat.cu"});
  CHECK_MESSAGE(emulated.out.starts_with("settled"), emulated.err);
  // It streams through memory, of which an MI300X has 2.6 times the bandwidth.
  CHECK(contains(run_portent({"port", trace, "--to", "mi300x"}).out, "The port pays without tuning"));
}

TEST_CASE("a HIP program runs, on the GPU that it is told it has") {
  if (!has_program("nvcc")) return;
  const Emulated result = emulate_program({program_source("saxpy.hip")}, {"--device", "t4"});
  REQUIRE_MESSAGE(result.out == "40 SMs\n", result.err);
  CHECK(result.trace.reference.name == "t4");
  CHECK(*result.trace.kernels.at(0).work.fp32_flops == 2 * 8192);
  CHECK(*result.trace.kernels.at(0).work.footprint_bytes == 2 * 4 * 8192);
}

TEST_CASE("memory of every kind, cooperative launches, textures and printf work across two units") {
  if (!has_program("nvcc")) return;
  const Emulated result = emulate_program({program_source("runtime.cu"), program_source("other_unit.cu")});
  CHECK_MESSAGE(result.status == 0, result.err);
  // An H100 SXM has 132 SMs of 2,048 threads.
  CHECK(result.out == "9.0: 132 SMs, 8 blocks each\nsaid 42 0.50\nsaid 42 0.50\n");
  CHECK(contains(result.err, "cudaIpcGetMemHandle is not emulated"));
  CHECK(result.err.find("cudaIpcGetMemHandle") == result.err.rfind("cudaIpcGetMemHandle"));
}

TEST_CASE("matrix instructions and clusters compute their results") {
  if (!has_program("nvcc")) return;
  const Emulated result = emulate_program({program_source("matrices.cu")});
  REQUIRE_MESSAGE(result.status == 0, result.err);
  for (const std::size_t i : {0, 1})
    CHECK(*result.trace.kernels.at(i).work.matrix_ops[Precision::fp16] == 2 * 16 * 16 * 16);
}

TEST_CASE("a cuBLAS GEMM is computed, and traced as an operation") {
  if (!has_program("nvcc")) return;
  const Emulated result = emulate_program({program_source("gemm.cu")});
  REQUIRE_MESSAGE(result.status == 0, result.err);
  const Operation& call = result.trace.kernels.at(0).operation.value();
  CHECK(call.precision == Precision::fp32);
  // cuBLAS goes by columns, so its m and n are an operation's n and m.
  CHECK(std::tuple(*call.n, *call.m, *call.k) == std::tuple(48, 32, 16));
}

}  // namespace portent::test
