#include <doctest/doctest.h>

#include <csignal>
#include <map>

#include "tests/emulate/harness.hpp"
#include "tests/support/schema.hpp"

namespace portent::test {

TEST_CASE("a program's status is its own, and its faults are named") {
  if (!has_program("nvcc")) return;
  const TempDir folder;
  const std::string program = build_with_nvcc(folder, "troubles.cu", {"-cudart=shared", "-lineinfo"});

  const Emulated whole = emulate_program({program, "status"});
  CHECK(whole.status == 7);
  CHECK(whole.out == "cudaSuccess: 262144\n");
  CHECK(*whole.trace.kernels.at(0).work.atomic_ops > 0);
  CHECK(*whole.trace.kernels.at(0).work.atomic_chain >= 4096 * 2);  // At least one update from each warp.

  const Emulated overrun = emulate_program({program, "overrun"});
  CHECK(overrun.status == 1);
  CHECK(contains(overrun.out, "cudaErrorIllegalAddress"));
  for (const char* part : {"'count'", "troubles.cu:7", "thread (5, 0, 0) of block (2, 0, 0)"})
    CHECK_MESSAGE(contains(overrun.err, part), overrun.err);
  CHECK(emulate_program({program, "host"}).out == "cudaErrorIllegalAddress: 0\n");

  const Emulated aborted = emulate_program({program, "abort"});
  CHECK(aborted.status == 128 + SIGABRT);
  CHECK(aborted.trace.kernels.size() == 1);

  const Emulated sampled = emulate_program({program}, {"--budget", "0"});
  CHECK(contains(sampled.err, "results are wrong from here on"));
  CHECK(sampled.out != whole.out);
  CHECK(relative_error(*sampled.trace.kernels.at(0).work.issued_lanes, *whole.trace.kernels.at(0).work.issued_lanes) <
        0.01);
  CHECK(contains(sampled.trace.notes.at(0), "budget"));
}

TEST_CASE("a program may fork, launch as it exits, and be started by a script that sets its own library path") {
  if (!has_program("nvcc")) return;
  const TempDir folder;
  const std::string program = build_with_nvcc(folder, "lifetime.cu", {"-cudart=shared"});
  const Emulated result = emulate_program({"sh", "-c", R"(LD_LIBRARY_PATH=/nowhere exec "$0")", program});
  INFO(result.err);
  CHECK(result.status == 0);
  CHECK_FALSE(contains(result.err, "host's memory"));
  std::map<std::string, std::int64_t> launches;
  for (const Kernel& kernel : result.trace.kernels) launches[kernel.name] += kernel.launches;
  CHECK(launches == std::map<std::string, std::int64_t>{{"in_child()", 2}, {"in_parent()", 3}, {"at_exit()", 1}});
}

TEST_CASE("launches after a small first one get traffic of their own") {
  if (!has_program("nvcc")) return;
  const Emulated result = emulate_program({program_source("warm_up.cu")});
  CHECK(relative_error(*result.trace.kernels.back().work.dram_write_bytes, 4 << 20) < 0.02);
}

TEST_CASE("PTX is found however it is packed") {
  if (!has_program("nvcc")) return;
  const TempDir folder;
  for (const char* packing : {"--no-compress", "--compress-mode=speed", "--compress-mode=size"}) {
    if (contains(packing, "mode") && !contains(run({"nvcc", "--help"}).out, "--compress-mode"))
      continue;  // Before 12.8.
    const std::string program = build_with_nvcc(folder, "troubles.cu", {"-cudart=shared", packing});
    CHECK(emulate_program({program}).out == "cudaSuccess: 262144\n");
  }
}

TEST_CASE("a static runtime, or a program without PTX, gets the flag that mends it") {
  if (!has_program("nvcc")) return;
  const TempDir folder;
  const Emulated linked_in = emulate_program({build_with_nvcc(folder, "troubles.cu", {})});
  CHECK(linked_in.status == 1);
  CHECK(contains(linked_in.err, "-cudart shared"));
  const Emulated machine_code = emulate_program(
      {build_with_nvcc(folder, "troubles.cu", {"-cudart=shared", "-gencode=arch=compute_80,code=sm_80"})});
  CHECK(machine_code.status != 0);
  CHECK_MESSAGE(contains(machine_code.err, "code=compute_"), machine_code.err);
}

TEST_CASE("a program that makes no CUDA call leaves no trace") {
  const Emulated result = emulate_program({"echo", "--budget", "-o"});
  CHECK(result.out == "--budget -o\n");
  CHECK(result.status == 1);
  CHECK(result.trace.kernels.empty());
  CHECK(contains(emulate_program({"no-such-program"}).err, "no-such-program"));
}

}  // namespace portent::test
