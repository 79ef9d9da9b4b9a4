#include <doctest/doctest.h>
#include <fmt/format.h>

#include "base/formats/json_writer.hpp"
#include "tests/browser/browser.hpp"
#include "tests/support/json.hpp"
#include "tests/support/profiles.hpp"
#include "tests/support/support.hpp"

namespace portent::test {
namespace {

/// Gives what `compare` printed. The prices are made up.
Json check_purchase(Words study, std::string_view input = {}) {
  const TempDir dir;
  study.insert(
      study.end(),
      {"--prices", dir.write("prices.csv", "device,price\nh100-sxm,$25000\nl4,$2500\nmi210,$9000\nv100-pcie,$4000\n")});
  const std::string compared = printed_by({"compare", "--format", "json"}, study, input);
  check_in_browser(printed_by({"report", "-o", "-"}, study, input), fmt::format("checkPurchase({})", compared));
  return Json(compared);
}

TEST_CASE("the report recommends what compare does, with its price, count and cost") {
  const Json compared = check_purchase({"example:demo", "--throughput", "1e8", "--electricity", "0.2"});
  CHECK(compared.number(fmt::format("/devices/{}/gpus", compared.number("/recommendation/index"))) > 1);
}

TEST_CASE("the report names no winner that a constraint rules out") {
  const Json compared = check_purchase({"example:demo", "--max-power", "400"});
  CHECK(compared.text("/devices/0/device") == "h100-sxm");
  CHECK(!compared.is_null("/devices/0/excluded"));
}

TEST_CASE("the report's energy is that of compare where the GPU also waits") {
  check_purchase({"-", "--vendor", "nvidia"}, small_timeline);
}

TEST_CASE("the report's demands are those of --explain") {
  const Words study{"example:demo", "-d", "l4"};
  const std::string explained = JsonWriter(0).value(printed_by({"predict", "--explain"}, study)).take();
  check_in_browser(printed_by({"report", "-o", "-"}, study), fmt::format("checkDemands({})", explained));
}

TEST_CASE("the report's tuning chains are those of advise") {
  const Words study{"example:demo", "--device", "h100-sxm"};
  check_in_browser(printed_by({"report", "-o", "-"}, study),
                   fmt::format("checkChains({})", printed_by({"advise", "--format", "json"}, study)));
}

TEST_CASE("the report's risks are those of port") {
  check_in_browser(
      printed_by({"report", "-o", "-"}, {"example:demo", "-d", "l4"}),
      fmt::format("checkRisks({})", printed_by({"port", "--format", "json"}, {"example:demo", "--to", "l4"})));
}

}  // namespace
}  // namespace portent::test
