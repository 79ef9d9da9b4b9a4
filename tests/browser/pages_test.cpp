#include "report/html/pages.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include "devices/catalog.hpp"
#include "tests/browser/browser.hpp"
#include "tests/support/json.hpp"
#include "tests/support/support.hpp"

namespace portent::test {
namespace {

/// Compares the page with the first variant of the sweep's JSON, and gives that.
std::string check_sweep(const Words& study, std::string_view ranked, std::string_view more_checks = "") {
  const std::string answers = printed_by({"sweep", "example:demo", "--format", "json"}, study);
  std::string best = Json(answers).text("/top/0/device");
  check_in_browser(printed_by({"sweep", "example:demo", "--format", "html"}, study),
                   fmt::format("{{ checkSweep(({}).top[0], '{}', '{}'); {} }}", answers,
                               find_device(builtin_catalog(), best).name, ranked, more_checks));
  return best;
}

TEST_CASE("the page of a tender shows what compare gives") {
  const Words study{source_dir() / "examples/procurement/tender.toml"};
  check_in_browser(printed_by({"report", "-o", "-"}, study),
                   fmt::format("checkStudy({})", printed_by({"compare", "--format", "json"}, study)));
}

TEST_CASE("the page of validate plots predicted against measured") {
  const AccuracyPage page{.points = {{"suite", "replay", "a", "t4", "a10", 1e-3, 1.1e-3},
                                     {"suite", "replay", "</script>", "t4", "a10", 1e-2, 0.8e-2},
                                     {"suite", "replay", "c", "t4", "l4", 1e-5, 1.6e-5}},
                          .tables = {{"Scores", {{{"Suite", "suite"}}, {{text_cell("<b>")}}}}}};
  check_in_browser(accuracy_page(page, {"portent validate suite", "1"}), "checkAccuracy()");
}

TEST_CASE("a sweep's page opens on the ranked figure and the best GPU, and outlines the best that a deadline allows") {
  Words study{"-d",     "v100-pcie",        "-d",        "a100-sxm4-80gb",
              "--vary", "sms=40:80:20",     "--vary",    "core_mhz=600:1400:200",
              "--vary", "mem_mhz=70%,100%", "--rank-by", "energy"};
  const std::string free_best = check_sweep(study, "Energy");
  study.insert(study.end(), {"--deadline", "0.003"});
  CHECK(check_sweep(study, "Energy", "checkSweepCells();") != free_best);
}

TEST_CASE("a sweep's page outlines the best within --max-slowdown") {
  check_sweep({"-d", "l4", "--vary", "core_mhz=600:2000:100", "--max-slowdown", "5"}, "Energy");
}

TEST_CASE("a map of more values than it has cells still outlines the best") {
  // 131 values make cells of three, and 150 is not the first of its cell.
  CHECK(check_sweep({"-d", "t4", "--vary", "bandwidth_gbs=20:150:1"}, "Time") == "t4:bandwidth_gbs=150");
}

TEST_CASE("a sweep's page records the options that decide it, and has no map without a grid") {
  const std::string page =
      printed_by({"sweep", "example:demo", "--format", "html"},
                 {"-d", "t4", "--threads", "1", "-d", "l4", "--pareto", "--top", "2", "--deadline", "0.5"});
  CHECK(contains(
      page, "portent sweep example:demo --device t4 --device l4 --top 2 --pareto --deadline 0.5 --output PAGE.html"));
  check_in_browser(page, "checkSweepWithoutGrid()");
}

}  // namespace
}  // namespace portent::test
