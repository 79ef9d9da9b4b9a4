// Sizes and names as people type them.
#include <doctest/doctest.h>

#include <filesystem>

#include "base/io/process.hpp"
#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace portent::test {
namespace {

TEST_CASE("dynamic shared memory may have a unit") {
  const TempDir folder;
  const std::string file =
      folder.write("k.ptx", ".version 7.0\n.target sm_80\n.address_size 64\n.visible .entry k() { ret; }\n");
  const auto traced = [&](const std::string& size) {
    return run_portent({"ptx", file, "--kernel", "k", "--grid", "1", "--block", "32", "--registers", "16", "--shared",
                        size, "-o", "-"});
  };
  for (const char* size : {"48KiB", "49152", "49,152"})
    CHECK(Json(traced(size).out).number("/kernels/0/shape/shared_bytes/derived") == 48 * 1024);
  for (const char* size : {"48MHz", "1GiB", "-1"}) CHECK(contains(traced(size).err, "--shared cannot be"));
}

TEST_CASE("the name of a source stays text on its way to nvcc") {
  if (!find_program("nvcc")) return skip("nvcc is not on PATH");
  const TempDir folder;
  const std::string file = folder.write("b$(touch x).cu", "__global__ void idle() {}\n");
  const Outcome outcome =
      run({"sh", "-c", R"(cd "$1" && "$2" ptx "$3")", "sh", folder.path(), binary_dir() / "portent", file});
  CHECK_MESSAGE(contains(outcome.out, "idle"), outcome.err);
  CHECK_FALSE(std::filesystem::exists(folder.path() / "x"));
}

TEST_CASE("advise takes -d as the other commands do") {
  const Outcome outcome = run_portent({"advise", "example:demo", "-d", "t4"});
  CHECK(outcome.status == 0);
  CHECK(outcome.out == run_portent({"advise", "example:demo", "--device", "t4"}).out);
}

}  // namespace
}  // namespace portent::test
