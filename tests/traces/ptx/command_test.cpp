#include <doctest/doctest.h>

#include "tests/support/json.hpp"
#include "tests/support/support.hpp"
#include "tests/traces/ptx/harness.hpp"

namespace portent::test {

TEST_CASE("portent ptx lists kernels and writes a trace that the models accept") {
  const TempDir folder;
  const std::string file = folder.write("copy.ptx", kernel_around(R"(mul.wide.u32 %d1, %i, 4; add.u64 %d2, %in, %d1;
      ld.global.f32 %f1, [%d2]; add.u64 %d3, %out, %d1; st.global.f32 [%d3], %f1;)"));
  CHECK(contains(run_portent({"ptx", file}).out, "u64, u64"));
  CHECK(Json(run_portent({"ptx", file, "--format", "json"}).out).text("/kernels/0/name") == "k");

  const std::vector<std::string> command{
      "ptx", file,       "--kernel", "k",     "--grid",      "1048576", "--block",
      "256", "--sample", "16",       "--arg", "buffer:1GiB", "--arg",   "buffer:1GiB:random",
      "-o",  "-"};
  const Outcome traced = run_portent(command, "", {"PATH=/nonexistent", "CUDA_HOME=/nonexistent"});
  REQUIRE(traced.status == 0);
  CHECK(run_portent(command, "", {"PATH=/nonexistent", "CUDA_HOME=/nonexistent"}).out == traced.out);
  CHECK(Json(run_portent({"show", "-", "--format", "json"}, traced.out).out).number("/kernels/0/dram_bytes") ==
        2147483648.0);
  for (const char* model : {"replay", "etpm", "mwp-cwp"}) {
    CAPTURE(model);
    const Json prediction(
        run_portent({"predict", "-", "--device", "v100-pcie", "--model", model, "--format", "json"}, traced.out).out);
    // A V100 copies at a little over 800 GB/s.
    CHECK(relative_error(prediction.number("/devices/0/time_s"), 2147483648.0 / 820e9) < 0.2);
  }
}

TEST_CASE("portent ptx tells bad usage from bad input, and leaves no file behind") {
  const TempDir folder;
  const std::string file = folder.write("k.ptx", kernel_around("st.global.u32 [%out+4], 1;"));
  const std::string output = (folder.path() / "trace.json").string();
  const auto traced = [&](const std::string& grid, const std::string& block) {
    return run_portent({"ptx", file, "--kernel", "k", "--grid", grid, "--block", block, "--arg", "buffer:4", "--arg",
                        "-1", "--registers", "16", "-o", output});
  };
  CHECK(traced("0", "1").status == 2);
  CHECK(traced("1,024", "1").status == 2);
  CHECK(contains(traced("1", "64,32").err, "a block of 2048 threads is too large"));
  CHECK(traced("1", "1").status == 1);
  CHECK(contains(traced("1", "1").err, "k.ptx:20: thread (0, 0, 0)"));
  CHECK_FALSE(std::filesystem::exists(output));
  CHECK(
      contains(run_portent({"ptx", folder.write("k.cu", "")}, "", {"PATH=/nonexistent", "CUDA_HOME=/nonexistent"}).err,
               "needs nvcc"));
}

}  // namespace portent::test
