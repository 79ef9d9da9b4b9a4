#include <algorithm>

#include "base/formats/csv.hpp"
#include "tests/traces/timeline/reading.hpp"
#include "traces/file/trace_file.hpp"

namespace portent::test {
namespace {

std::optional<Trace> shared_export(const std::string& file) {
  const auto path = shared_path("exports/" + file);
  return path ? std::optional(import_trace({path->string()})) : std::nullopt;
}

void check_totals(const Trace& trace, double launches, std::optional<double> seconds) {
  double time_s = 0;
  for (const Kernel& kernel : trace.kernels)
    time_s += kernel.observed.duration_s.value_or(0) * static_cast<double>(kernel.launches);
  CHECK(static_cast<double>(launches_of(trace)) == launches);
  CHECK(std::abs(time_s - seconds.value_or(0)) <= 1e-6 * seconds.value_or(0));
}

TEST_CASE("every export gives the launches and kernel time of the manifest, and survives as a trace file") {
  const auto exports = shared_path("exports");
  if (!exports) return;
  Source source = Source::open((*exports / "MANIFEST.tsv").string());
  CsvReader manifest(source);
  REQUIRE(manifest.find_header([](const Header& header) { return header.has_all({"file", "launches"}); }));
  int checked = 0;
  while (manifest.next_row()) {
    const std::string file(manifest.text(0));
    const std::optional<double> launches = manifest.number(manifest.header().find("launches"));
    if (!launches) continue;
    CAPTURE(file);
    ++checked;
    if (contains(file, "lookalike")) {
      CHECK(contains(error_of([&] { shared_export(file); }), "AMD counter"));
      continue;
    }
    const Trace trace = *shared_export(file);
    check_totals(trace, *launches, manifest.number(manifest.header().find("kernel_seconds")));
    const TempDir folder;
    const bool reads_back_equal = import_trace({folder.write("trace.json", trace_to_json(trace))}) == trace;
    CHECK(reads_back_equal);
  }
  CHECK(checked >= 55);
}

TEST_CASE("a measured stream of 2^26 doubles does one addition and moves 16 bytes for each") {
  constexpr double elements = 1 << 26;
  for (const char* file : {"ncu-raw/v100-full-stream.csv", "ncu-raw/a100-full-stream.csv"}) {
    const auto trace = shared_export(file);
    if (!trace) return;
    const Work& work = trace->kernels.at(0).work;
    CHECK(relative_error(*work.fp64_flops, elements) < 0.001);
    CHECK(*work.fp32_flops == 0);
    CHECK(relative_error(*work.l2_bytes, 16 * elements) < 0.001);
    // The last writes are still in L2.
    CHECK(relative_error(*work.dram_bytes, 16 * elements) < 0.02);
  }
}

TEST_CASE("measured GEMMs of 20480^3 do 2 n^3 operations, in two shapes of tensor instruction") {
  const auto trace = shared_export("ncu-long/a100-roofline-stdout.csv");
  if (!trace) return;
  const auto is_the_product = [](const Kernel& kernel) {
    return relative_error(kernel.work.matrix_ops[Precision::fp16].value_or(0), 2 * 20480.0 * 20480 * 20480) < 0.001;
  };
  CHECK(std::ranges::count_if(trace->kernels, is_the_product) == 2);
}

TEST_CASE("a measured GEMM of 2048^3 in tiles of 32 loads each matrix 64 times and stores one") {
  const auto trace = shared_export("ncu-long/rtx5070-metrics.csv");
  if (!trace) return;
  CHECK(*trace->kernels.at(0).work.l1_bytes == (2 * 64 + 1) * 4.0 * 2048 * 2048);
}

TEST_CASE("a details page agrees with the raw page of the same run") {
  const auto text = shared_export("ncu-text/rtx3070-full-double.txt");
  if (!text) return;
  const Kernel rounded = text->kernels.at(0);
  const Kernel exact = shared_export("ncu-raw/rtx3070-full-double.csv")->kernels.at(0);
  CHECK(relative_error(*rounded.work.dram_bytes, *exact.work.dram_bytes) < 0.01);
  CHECK(relative_error(*rounded.work.issued_lanes, *exact.work.issued_lanes) < 0.03);
  CHECK(relative_error(*rounded.observed.utilisation.fp64, *exact.observed.utilisation.fp64) < 0.01);
}

TEST_CASE("a folder gives its known files, each once, and --reference is kept") {
  const TempDir folder;
  const std::string table = folder.write("a.csv", "Kernel Name,Duration [ms],DRAM Throughput\nk,1,50\n");
  folder.write("notes.txt", "nothing of use\n");
  CHECK_FALSE(import_trace({table}).kernels.at(0).work.dram_bytes);
  const Trace trace = import_trace({folder.path().string(), table}, {.reference = "t4"});
  CHECK(trace.reference.spec == "t4");
  CHECK(launches_of(trace) == 1);
  CHECK(relative_error(*trace.kernels.at(0).work.dram_bytes, 160e6) < 0.01);
  CHECK(contains(error_of([&] { import_trace({table}, {.reference = "t44"}); }), "t44"));
}

TEST_CASE("input that no reader knows is refused with its cause") {
  CHECK(contains(error_reading(" \n"), "input: the file is empty"));
  CHECK(contains(error_reading(std::string("\x7F"
                                           "ELF\2\1\1\0\0\0\0\0\0\0\0\0",
                                           16)),
                 "binary"));
  CHECK(contains(error_reading("hello, world\n"),
                 "input:1: the file is in no known format: it starts with 'hello, world'"));
  const TempDir folder;
  CHECK(contains(error_of([&] { import_trace({folder.path().string()}); }), "no file there"));
  CHECK(contains(error_of([&] { import_trace({folder.write("a.cu", "int main() {}\n")}); }), "portent emulate"));
  CHECK(contains(error_of([&] { import_trace({folder.write("t.csv", "Kernel Name,Duration [ns]\n")}); }),
                 "no kernel launch"));
}

}  // namespace
}  // namespace portent::test
