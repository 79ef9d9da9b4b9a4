#include <doctest/doctest.h>
#include <fmt/format.h>

#include "base/io/source.hpp"
#include "tests/browser/browser.hpp"
#include "tests/support/profiles.hpp"
#include "tests/support/support.hpp"

namespace portent::test {
namespace {

constexpr std::string_view odd_name = "</script><img src=x onerror=alert(1)>";

/// Made up: kernels from bandwidth bound to compute bound, the longest with a name that is markup.
std::string many_kernels(int count) {
  std::string table =
      "Kernel Name,Device,Duration [us],Grid Size,Block Size,flop_count_sp,dram__bytes_read.sum [byte],"
      "dram__bytes_write.sum [byte]\n";
  for (int i = 0; i < count; ++i) {
    const std::string name = i == 0 ? std::string(odd_name) : fmt::format("step_{}", i);
    table +=
        fmt::format("{},v100-pcie,{},4000,256,{}e8,{}e6,1e6\n", name, 2000 - i, 1 + 7 * (i % 20), 1 + 1000 / (1 + i));
  }
  return table;
}

TEST_CASE("the report shows the figures of predict, keeps names as text, and follows its controls") {
  const std::string profile = many_kernels(12);
  const std::string page = printed_by({"report", "-o", "-"}, {"-"}, profile);
  CHECK(!contains(page, "<img"));
  check_in_browser(page, fmt::format("checkReport({}, \"{}\")",
                                     printed_by({"predict", "--format", "json"}, {"-"}, profile), odd_name));
}

TEST_CASE("the report of a bare timeline splits the wall time") {
  check_in_browser(
      printed_by({"report", "-o", "-"}, {"-", "-d", "t4", "-d", "h100-sxm", "-d", "mi300x"}, small_timeline),
      "checkTimelineReport()");
}

TEST_CASE("the report takes clicks and keys, survives Back, and fits a phone") {
  check_in_browser(printed_by({"report", "-o", "-"}, {"example:demo", "-d", "t4", "-d", "h100-sxm", "-d", "mi300x"}),
                   "checkHandling()");
}

TEST_CASE("the charts hold matrix work against the matrix units") {
  // Made up: 2 x 8192^3 operations in 4.4 ms are 250 TFLOP/s, where the datasheet has 312.
  const std::string product =
      "Kernel Name,Device,Duration [us],Grid Size,Block Size,flop_count_sp,sm__ops_path_tensor_src_bf16_dst_fp32.sum,"
      "dram__bytes.sum [MB]\nproduct,a100-sxm4-80gb,4400,4096,256,67e6,1.0995e12,1500\n";
  check_in_browser(printed_by({"report", "-o", "-"}, {"-", "-d", "a100-sxm4-80gb"}, product),
                   "checkMatrixCharts('311.9 TFLOP/s', 250e12)");
}

TEST_CASE("the report of many kernels lists the longest and sums the rest") {
  const std::string profile = many_kernels(1200);
  const Words study{"-", "-d", "l4"};
  check_in_browser(printed_by({"report", "-o", "-"}, study, profile),
                   fmt::format("checkLongReport({})", printed_by({"predict", "--format", "json"}, study, profile)));
}

TEST_CASE("a report has the same bytes wherever it is written, and names its command and licences") {
  const TempDir dir;
  const auto written = [&](const char* name) {
    const std::string path = (dir.path() / name).string();
    REQUIRE(run_portent({"report", "example:demo", "-d", "t4", "-o", path}).status == 0);
    return Source::open(path).read_all();
  };
  const std::string page = written("a.html");
  CHECK((page == written("b.html")));
  CHECK(contains(page, "portent report example:demo -d t4 -o PAGE.html"));
  CHECK(contains(page, "Permission to use, copy, modify"));
}

}  // namespace
}  // namespace portent::test
