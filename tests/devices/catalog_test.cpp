#include "devices/catalog.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <rapidcheck.h>

#include <algorithm>

#include "base/formats/csv.hpp"
#include "devices/descriptor/builtin_descriptors.hpp"
#include "devices/descriptor/check.hpp"
#include "devices/descriptor/resolve.hpp"
#include "devices/identify/known_gpu.hpp"
#include "devices/overrides.hpp"
#include "tests/support/support.hpp"

namespace portent {
namespace {

using test::contains;
using test::error_of;
using test::relative_error;

Device builtin_device(std::string_view spec) { return find_device(builtin_catalog(), spec); }

std::vector<std::string> selected_specs(const std::vector<std::string>& specs) {
  std::vector<std::string> found;
  for (const Device& device : select_devices(builtin_catalog(), specs)) found.push_back(device.spec);
  return found;
}

Device device_from_toml(const std::string& text) {
  const test::TempDir folder;
  return builtin_device(folder.write("mine.toml", text));
}

bool may_be_absent(const Figure& figure) {
  return figure.key.starts_with("matrix_") || figure.key.starts_with("gemm_") || figure.key.starts_with("l3_") ||
         figure.key == "ecc_traffic" || figure.key == "mma_sync_share" || figure.path.starts_with("library.") ||
         figure.key == "l2_mhz" || figure.path.starts_with("checks.") || figure.path.starts_with("links.");
}

TEST_CASE("the descriptors that the build stored are those of the files") {
  for (const DescriptorKind kind : {DescriptorKind::device, DescriptorKind::architecture}) {
    const std::vector<DeviceDescriptor> all = builtin_descriptors(kind);
    REQUIRE(!all.empty());
    for (const DeviceDescriptor& stored : all) {
      DeviceDescriptor parsed = parse_descriptor(Source::open(test::source_dir() / stored.where.file), kind);
      parsed.details.clear();
      CHECK(descriptor_toml(stored) == descriptor_toml(parsed));
      CHECK(std::ranges::equal(stored.statements, parsed.statements, {}, &Statement::value, &Statement::value));
    }
  }
}

TEST_CASE("every known GPU has every figure, each with a source, and passes the check") {
  CHECK(builtin_catalog().devices.size() == 94);
  for (const KnownGpu& gpu : every_known_gpu(builtin_catalog())) {
    const Device device = gpu.to_device();
    std::string problems;
    for (const Figure& figure : all_figures()) {
      const auto value = value_of(device, figure);
      const bool is_sound =
          value ? *value >= figure.lowest && *value <= figure.highest && !provenance_of(device, figure)->source.empty()
                : may_be_absent(figure);
      if (!is_sound) problems += fmt::format("{}; ", figure.key);
    }
    for (const Finding& finding : check_device(device)) {
      if (finding.is_error || gpu.variant == nullptr) problems += finding.problem;
    }
    CAPTURE(device.id);
    CHECK(problems == "");
    CHECK((device.stock.l3_mib > 0) == (device.ceilings.l3_bytes > 0));
  }
}

TEST_CASE("rates per clock give the peaks of the fact sheet") {
  const auto sheet = test::shared_path("gpus/specs.csv");
  if (!sheet) return;
  Source source = Source::open(sheet->string());
  CsvReader table(source);
  table.find_header([](const Header& header) { return header.has_all({"id"}); });
  while (table.next_row()) {
    const Device device = builtin_device(table.text(0));
    const auto agrees = [&](std::string_view column, double per_clock, double tolerance) {
      const auto peak = table.number(table.header().find(column));
      return !peak || relative_error(per_clock * device.stock.sms * device.boost_mhz / 1e6, *peak) < tolerance;
    };
    CAPTURE(device.id);
    CHECK(agrees("fp32_tflops", 2 * device.rates.fp32, 0.01));
    // For RDNA 3 the sheet has twice what the GPUs measure.
    CHECK(agrees("fp64_tflops", (device.family == "RDNA3" ? 4 : 2) * device.rates.fp64, 0.01));
    // Hopper's and Blackwell's matrix peaks are quoted at up to 14% below the boost clock.
    CHECK(agrees("tensor_fp16_acc32_tflops", device.rates.matrix[Precision::fp16], 0.16));
    CHECK(agrees("tensor_tf32_tflops", device.rates.matrix[Precision::tf32], 0.16));
    CHECK(agrees("tensor_int8_tops", device.rates.matrix[Precision::int8], 0.16));
  }
}

TEST_CASE("the GTX 660 carries the parameters that gpuroofperf measured") {
  const Ceilings ceilings = builtin_device("gtx-660").ceilings;
  CHECK(relative_error(ceilings.fp32_flops, 1863.569e9) < 1e-12);
  CHECK(relative_error(ceilings.fp64_flops, 81.791e9) < 1e-12);
  CHECK(relative_error(ceilings.int_mad_ops, 359.020e9) < 1e-12);
  CHECK(relative_error(ceilings.int_add_ops, 414.935e9) < 1e-12);
  CHECK(relative_error(ceilings.shared_accesses, 179.729e9) < 1e-12);
  CHECK(relative_error(ceilings.dram_bytes, 115.943e9) < 1e-12);
}

TEST_CASE("a missing ceiling takes its nearest relative's share of the peak") {
  const Device measured = builtin_device("p100-pcie");
  const Device estimated = builtin_device("p100-sxm2");
  CHECK(relative_error(estimated.ceilings.dram_bytes, measured.ceilings.dram_bytes) < 1e-9);
  CHECK(estimated.provenance.at("ceilings.dram_bytes").origin == Origin::estimated);
  CHECK(contains(estimated.provenance.at("ceilings.dram_bytes").source, "p100-pcie"));
}

TEST_CASE("specs select by id, tag and glob, in the order asked") {
  using Specs = std::vector<std::string>;
  CHECK(selected_specs({"t4", "MI3*"}) == Specs{"t4", "mi300a", "mi300x", "mi325x", "mi350x", "mi355x"});
  CHECK(selected_specs({"paper-2017"}) ==
        Specs{"gtx-1060-6gb", "gtx-480", "gtx-660", "gtx-960", "r9-nano", "tesla-k20c", "tesla-m2050"});
  CHECK(selected_specs({"v100*:sms=40"}) == Specs{"v100-pcie:sms=40", "v100-sxm2:sms=40"});
  CHECK(selected_specs({"nvidia", "amd", "hopper"}).size() == selected_specs({"all"}).size());
  CHECK(contains(error_of([] { builtin_device("h100-sxn"); }), "did you mean 'h100-sxm'"));
  CHECK(contains(error_of([] { builtin_device("a100-sxm4-90gb"); }), "unknown device"));
  CHECK(contains(error_of([] { builtin_device("v100"); }), "v100-pcie, v100-sxm2"));
  CHECK(contains(error_of([] { builtin_device("z*"); }), "no device id matches"));
}

TEST_CASE("overrides scale the bandwidth and fix the clock") {
  const Device slow = builtin_device("v100-pcie:core_mhz=945,mem_mhz=438");
  CHECK(slow.settings.bandwidth_gbs == doctest::Approx(897.0 / 2));
  CHECK(slow.settings.clock_is_fixed);
  CHECK_FALSE(with_overrides(slow, {{"power_limit_w", 200}}).settings.clock_is_fixed);
  CHECK(builtin_device("t4:bandwidth_gbs=100,mem_mhz=2500").settings.bandwidth_gbs == 100);
  CHECK(contains(error_of([] { builtin_device("t4:core_mz=1"); }), "did you mean 'core_mhz'"));
  for (const char* bad :
       {"t4:sms=0", "t4:sms=2.5", "t4:core_mhz=-1", "t4:core_mhz=nan", "t4:sms", "t4:", "t4:sms=4,sms=5"}) {
    CHECK_MESSAGE(!error_of([bad] { builtin_device(bad); }).empty(), bad);
  }
}

TEST_CASE("a device's spec selects it again, and its descriptor reads back the same") {
  const std::vector<Device>& devices = builtin_catalog().devices;
  CHECK(rc::check([&devices] {
    const Device& stock = devices[*rc::gen::resize(100, rc::gen::inRange<std::size_t>(0, devices.size()))];
    Device changed = stock;
    for (int i = 0; i < 3; ++i)
      changed = with_overrides(
          changed, {{*rc::gen::elementOf(override_keys()), static_cast<double>(*rc::gen::inRange(100, 3000))}});
    RC_ASSERT(builtin_device(changed.spec).settings == changed.settings);
    const Device copy =
        resolve(parse_descriptor(Source::from_memory("x.toml", descriptor_toml(describe(stock)))), nullptr);
    for (const Figure& figure : all_figures()) {
      RC_ASSERT(relative_error(value_of(copy, figure).value_or(0) + 1, value_of(stock, figure).value_or(0) + 1) < 1e-9);
    }
  }));
}

TEST_CASE("an heir's ceilings follow what it changes") {
  const Device base = builtin_device("h100-sxm");
  const Device heir = device_from_toml("base = 'h100-sxm'\n[datasheet]\nsms = 66\nbandwidth_gbs = 6700\n");
  CHECK(heir.id == "mine");
  CHECK(relative_error(heir.ceilings.fp32_flops, base.ceilings.fp32_flops / 2) < 1e-9);
  CHECK(relative_error(heir.ceilings.dram_bytes, base.ceilings.dram_bytes * 2) < 1e-9);
  CHECK(heir.provenance.at("ceilings.dram_bytes").origin == Origin::inherited);
  CHECK_FALSE(heir.ceilings.gemm_flops[Precision::fp16]);
  CHECK(check_device(heir).empty());
}

TEST_CASE("a catalog folder may inherit in any order and replace a built-in GPU") {
  const test::TempDir folder;
  folder.write("a.toml", "base = 'b'\nl2_mib = 8\n");
  folder.write("b.toml", "base = 't4'\nsms = 20\n");
  folder.write("t4.toml", "base = 't4'\n[measured]\ndram_gbs = 240\n");
  const Catalog catalog = load_catalog({folder.path().string()});
  CHECK(find_device(catalog, "a").stock.sms == 20);
  CHECK(find_device(catalog, "a").ceilings.dram_bytes == 240e9);
  CHECK(find_device(catalog, "Tesla T4").ceilings.dram_bytes == 240e9);
  folder.write("b.toml", "base = 'a'\n");
  CHECK(contains(error_of([&] { load_catalog({folder.path().string()}); }), "cycle"));
}

TEST_CASE("a bad descriptor is refused with its line and value") {
  const auto message = [](const std::string& text) { return error_of([&] { device_from_toml(text); }); };
  CHECK(contains(message("base = 't4'\n[datasheet]\nboost_mhz = 1.59\n"), "mine.toml:3: boost_mhz = 1.59"));
  CHECK(contains(message("base = 't4'\n[measured]\ndram_gps = 2\n"), "did you mean 'dram_gbs'"));
  CHECK(contains(message("base = 't4'\nsms = 'many'\n"), "many"));
  CHECK(contains(message("version = 2\n"), "newer"));
  CHECK(contains(message("base = 't5'\n"), "'t5'"));
  CHECK(contains(message("architecture = 'sm_80'\nsms = 4\n"), "lacks boost_mhz"));
  CHECK(contains(message(""), "empty"));
}

TEST_CASE("the check catches wrong units and contradictions") {
  const auto first_error = [](const std::string& figures) {
    const std::vector<Finding> findings = check_device(device_from_toml("base = 'a100-sxm4-80gb'\n" + figures));
    const auto error = std::ranges::find(findings, true, &Finding::is_error);
    return error == findings.end() ? "" : error->key;
  };
  CHECK(first_error("fp32_gflops = 19.4") == "fp32_gflops");
  CHECK(first_error("dram_gbs = 2500") == "dram_gbs");
  CHECK(first_error("mem_mhz = 3186\nbandwidth_gbs = 2039") == "bandwidth_gbs");
  CHECK(first_error("l2_mib = 4096") == "l2_mib");
  CHECK(first_error("idle_power_w = 500") == "idle_power_w");
  CHECK(first_error("dram_gbs = 1800").empty());
}

TEST_CASE("gpuroofperf's device table loads as a catalog") {
  const test::TempDir folder;
  const Catalog catalog =
      load_catalog({folder.write("gpus.csv",
                                 "\"GPU\", \"GFLOPS - SP\", \"GFLOPS - DP\", \"GIOPS - MAD\", \"GBSEC - DRAM\", "
                                 "\"GBSEC - L2\", \"GOPS - SHMEM\", \"GIOPS - ADD\"\n"
                                 "\"GeForce GTX 960\", 2800, 89, 950, 86, 250, 300, 1400\n\"Made Up 1\", 50000, 400, "
                                 "9000, 90, 900, 5000, 20000\n")});
  CHECK(find_device(catalog, "gtx-960").ceilings.int_add_ops == 1400e9);
  const Device unknown = find_device(catalog, "Made Up 1");
  CHECK(unknown.ceilings.fp32_flops == 50000e9);
  CHECK(unknown.stock.bandwidth_gbs < 130);
}

}  // namespace
}  // namespace portent
