#include <zstd.h>

#include <filesystem>
#include <protozero/pbf_writer.hpp>

#include "tests/support/ncu.hpp"
#include "tests/traces/timeline/reading.hpp"
#include "traces/fields.hpp"

namespace portent::test {
namespace {

using protozero::pbf_writer;

std::string framed(const std::string& message) {
  std::string length;
  for (int shift = 0; shift < 32; shift += 8) length += static_cast<char>(message.size() >> shift);
  return length + message;
}

/// A launch of 2 us with 100 FFMA, 30 IMAD and 5 MUFU, whose metrics are the first three names.
std::string made_up_result() {
  std::string bytes;
  pbf_writer result(bytes);
  result.add_string(7, "k(int)");
  pbf_writer(result, 10).add_uint64(1, 64);
  const auto add_metric = [&](std::uint32_t name, const auto& add_values) {
    pbf_writer metric(result, 13);
    metric.add_uint32(1, name);
    add_values(metric);
  };
  add_metric(0, [](pbf_writer& metric) { pbf_writer(metric, 2).add_double(3, 2000); });
  add_metric(1, [](pbf_writer& metric) { pbf_writer(metric, 2).add_string(1, "Tesla T4"); });
  add_metric(2, [](pbf_writer& metric) {
    for (const auto& [opcode, count] : {std::pair{"FFMA", 100}, {"IMAD", 30}, {"MUFU", 5}}) {
      pbf_writer instance(metric, 3);
      pbf_writer(instance, 1).add_string(1, opcode);
      pbf_writer(instance, 2).add_uint64(5, count);
    }
  });
  return bytes;
}

/// A source, a result and padding.
std::string made_up_block(const std::vector<std::string>& names) {
  const std::string payload = framed("source") + framed(made_up_result()) + "pad";
  std::string bytes;
  pbf_writer header(bytes);
  header.add_uint32(1, 1);
  header.add_uint32(2, 1);
  header.add_uint32(5, static_cast<std::uint32_t>(payload.size()));
  pbf_writer table(header, 4);
  for (const std::string& name : names) table.add_string(1, name);
  table.commit();
  return framed(bytes) + payload;
}

const std::string report_start = std::string("NVR\0", 4) + framed("\x08\x07");

std::string whole_block() {
  return made_up_block(
      {"gpu__time_duration.sum", "device__attribute_display_name", "sass__thread_inst_executed_true_per_opcode"});
}

TEST_CASE("a report gives opcode counts, also where a later block defines the names") {
  const std::string report = report_start + made_up_block({}) + whole_block();
  const Trace trace = read_text(report);
  REQUIRE(trace.kernels.size() == 1);
  const Kernel& kernel = trace.kernels[0];
  CHECK(trace.reference.name == "Tesla T4");
  CHECK(kernel.launches == 2);
  CHECK(kernel.shape.grid == Dim3{64, 1, 1});
  CHECK(*kernel.observed.duration_s == near(2e-6));
  CHECK(*kernel.work.fp32_flops == 200);
  CHECK(*kernel.work.integer_ops == 30);
  CHECK(*kernel.work.special_ops == 5);
  CHECK(kernel.work.fp64_flops == Quantity::measured(0));

  std::string packed(ZSTD_compressBound(report.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), report.data(), report.size(), 1));
  CHECK(read_text(packed) == trace);
}

TEST_CASE("of two values under one name the later counts, and the command line tells of warm caches") {
  std::string result = made_up_result();
  {
    pbf_writer more(result);
    pbf_writer metric(more, 13);
    metric.add_uint32(1, 0);
    pbf_writer(metric, 2).add_double(3, 1500);
  }
  std::string header;
  pbf_writer block(header);
  block.add_uint32(2, 1);
  block.add_uint32(5, static_cast<std::uint32_t>(framed(result).size()));
  pbf_writer(block, 3).add_string(11, "ncu --cache-control none ./app");
  const Trace trace = read_text(report_start + whole_block() + framed(header) + framed(result));
  CHECK(kernel_time_s(trace) == near(3.5e-6));
  CHECK(read_text(report_start + whole_block()).kernels.at(0).observed.cold_caches);
  CHECK(!read_text(report_start + framed(header) + framed(result) + whole_block()).kernels.at(0).observed.cold_caches);
}

TEST_CASE("the source page that ncu prints is refused") {
  const auto samples = ncu_samples();
  if (!samples) return;
  for (const std::string view : {"sass", "cuda,sass"}) {
    std::vector<std::string> command{*real_ncu(), "--import", *samples / "instructionMix/sobelFloat.ncu-rep",
                                     "--page=source", "--print-source=" + view};
    CHECK(contains(error_reading(run(command).out), "source page"));
    command.emplace_back("--csv");
    CHECK(contains(error_reading(run(command).out), "source page"));
  }
}

TEST_CASE("a damaged report is refused, or keeps its whole launches and says so") {
  const std::string report = report_start + whole_block();
  for (std::size_t size = 4; size < report.size() - 3; size += 3)
    CHECK_FALSE(error_reading(report.substr(0, size)).empty());
  CHECK(contains(error_reading(report_start + "\xFF\xFF\xFF\xFF" + whole_block()), "points past the end of the file"));
  const Trace cut = read_text(report + whole_block().substr(0, 150));
  CHECK(launches_of(cut) == 1);
  CHECK(contains(cut.notes.at(0), "only the first 1 launch"));
  // Any other exception than Error would fail the test.
  for (std::size_t at = 4; at < report.size(); ++at) {
    std::string flipped = report;
    flipped[at] = static_cast<char>(~flipped[at]);
    error_reading(flipped);
  }
}

/// The reports that ship with Nsight Compute.
std::vector<std::string> sample_reports(const std::string& ncu) {
  std::vector<std::string> reports;
  std::error_code absent;
  const std::filesystem::path samples = std::filesystem::canonical(ncu).parent_path() / "extras/samples";
  for (const auto& entry : std::filesystem::recursive_directory_iterator(samples, absent)) {
    if (entry.path().extension() == ".ncu-rep") reports.push_back(entry.path().string());
  }
  if (reports.empty()) test::skip("there are no reports in " + samples.string());
  return reports;
}

TEST_CASE("each sample report reads as ncu --import prints it") {
  const std::optional<std::string> ncu = real_ncu();
  if (!ncu) return;
  for (const std::string& report : sample_reports(*ncu)) {
    CAPTURE(report);
    Source source = Source::open(report);
    const Trace ours = read_input(source);
    const Trace theirs = read_text(run({*ncu, "--import", report, "--csv", "--page", "raw", "--print-units", "base",
                                        "--print-fp", "--print-metric-instances", "details"})
                                       .out);
    REQUIRE(ours.kernels.size() == theirs.kernels.size());
    const Kernel& read = ours.kernels.at(0);
    const Kernel& printed = theirs.kernels.at(0);
    CHECK(ours.reference.name == theirs.reference.name);
    CHECK(read.name == printed.name);
    CHECK(read.shape == printed.shape);
    CHECK(read.observed.duration_s == printed.observed.duration_s);
    CHECK(read.work.integer_ops.value_or(0) > 0);
    // Ratios are printed with two decimals.
    const auto agree = [](Quantity a, Quantity b) {
      CHECK(std::abs(a.value_or(-1) - b.value_or(-1)) <= 1e-3 * a.value_or(0) + 0.021);
    };
    for_each_work_figure(read, printed, agree);
    for_each_observed_figure(read, printed, agree);
  }
}

}  // namespace
}  // namespace portent::test
