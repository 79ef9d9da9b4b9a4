#include <doctest/doctest.h>
#include <fmt/format.h>

#include "tests/support/json.hpp"
#include "tests/support/profiles.hpp"
#include "tests/support/schema.hpp"
#include "tests/support/support.hpp"

namespace portent::test {
namespace {

std::string json_from(std::vector<std::string> arguments, std::string_view input = {}) {
  arguments.insert(arguments.end(), {"--format", "json"});
  const Outcome outcome = run_portent(arguments, input);
  INFO(outcome.err);
  REQUIRE(outcome.status == 0);
  return outcome.out;
}

/// The demo's first kernel streams through DRAM.
double stream_time_s(std::vector<std::string> options) {
  options.insert(options.begin(), {"predict", "example:demo", "--device", "t4"});
  return Json(json_from(options)).number("/devices/0/kernels/0/time_s");
}

}  // namespace

TEST_CASE("advise and port follow their schemas") {
  if (!has_program("jsonschema")) return;
  CHECK(schema_violations("advise", json_from({"advise", "example:demo", "--device", "rtx-4090"})) == "");
  CHECK(schema_violations("advise", json_from({"advise", "-"}, small_timeline)) == "");
  CHECK(schema_violations("port", json_from({"port", "example:demo", "--to", "rtx-4090"})) == "");
}

TEST_CASE("CSV has a row for each step, or for each kernel") {
  const std::string steps = run_portent({"advise", "example:demo", "--format", "csv"}).out;
  CHECK(steps.starts_with("kernel,time_s,bound,share_of_best,step,speedup,"));
  CHECK(contains(steps, ",bank-conflicts,"));
  CHECK(run_portent({"port", "example:demo", "--to", "mi210", "--format", "csv"})
            .out.starts_with("kernel,reference_time_s,"));
}

TEST_CASE("a timeline of durations is told to overlap its copy, and how to learn more") {
  const Json advice(json_from({"advise", "-"}, small_timeline));
  CHECK(advice.is_null("/kernels/0/bound"));
  CHECK(advice.size("/kernels/0/steps") == 0);
  CHECK(advice.text("/run_steps/0/step") == "overlap-copies");
  // Seven eighths of a copy of 1 ms leave a run of 8 ms.
  CHECK(relative_error(advice.number("/run_steps/0/speedup"), 8 / 7.125) < 0.01);
  CHECK(contains(run_portent({"advise", "-"}, small_timeline).out, "portent profile"));
  const Json assumed(
      json_from({"predict", "-", "--device", "v100-pcie", "--assume", "overlap-copies"}, small_timeline));
  CHECK(relative_error(assumed.number("/devices/0/wall_time_s"), 7.125e-3) < 0.02);
}

TEST_CASE("short kernels with gaps between them are told to batch their launches") {
  std::string timeline(small_timeline.substr(0, small_timeline.find('\n') + 1));
  for (int i = 0; i < 50; ++i) {
    timeline += fmt::format("{},3000,{},80,1,1,256,1,1,32,0.000,0.000,,,,,Tesla V100-PCIE-16GB (0),1,7,tiny\n",
                            i * 6000, i + 1);
  }
  const Json advice(json_from({"advise", "-"}, timeline));
  CHECK(advice.text("/run_steps/0/step") == "batch-launches");
  CHECK(advice.number("/run_steps/0/speedup") > 1.2);
  CHECK(advice.number("/run_steps/0/speedup") < 2);
}

TEST_CASE("--assume scales a quantity, for all kernels or for some") {
  const double plain_s = stream_time_s({});
  CHECK(relative_error(stream_time_s({"--assume", "dram=2"}), 2 * plain_s) < 0.15);
  CHECK(relative_error(stream_time_s({"--assume", "work=50%"}), plain_s / 2) < 0.05);
  CHECK(stream_time_s({"--assume", "dram_bytes=0.5"}) < 0.8 * plain_s);
  CHECK(relative_error(stream_time_s({"--assume", "dram=0.5@conv_rows"}), plain_s) < 1e-9);
}

TEST_CASE("--assume with a step gives the time that advise gives") {
  const Json advice(json_from({"advise", "example:demo", "--device", "t4"}));
  REQUIRE(advice.text("/kernels/0/steps/0/step") == "precision");
  const Json assumed(json_from({"predict", "example:demo", "--device", "t4", "--assume", "precision"}));
  CHECK(relative_error(assumed.number("/devices/0/kernels/1/time_s"), advice.number("/kernels/0/steps/0/time_s")) <
        0.01);
}

TEST_CASE("a what-if that cannot be meant, or that does nothing, says so") {
  const auto assuming = [](const char* change) {
    return run_portent({"predict", "example:demo", "--device", "t4", "--assume", change});
  };
  for (const char* bad : {"precison", "dram", "dram=-1", "dram=0,5", "speed=2", "dram=nan"})
    CHECK(assuming(bad).status == 2);
  CHECK(contains(assuming("precison").err, "precision"));
  CHECK(assuming("precision@absent").status == 1);
  CHECK(contains(assuming("spills").err, "changes nothing"));
  CHECK(run_portent({"advise", "example:demo", "--device", "all"}).status == 2);
  CHECK(run_portent({"port", "example:demo"}).status == 2);
}

}  // namespace portent::test
