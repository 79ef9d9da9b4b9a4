// The commands as functions of the library's header.
#include <doctest/doctest.h>

#include "api/portent.hpp"
#include "tests/support/support.hpp"

namespace portent {

TEST_CASE("the header's studies give what the commands print") {
  const studies::Inputs demo{.inputs = {"example:demo"}, .devices = {"l4"}};
  const auto printed = [](std::vector<std::string> words) {
    words.insert(words.end(), {"example:demo", "--format", "json"});
    return test::run_portent(words).out;
  };
  const auto json = [](const auto& result) { return studies::render(result, Format::json); };
  CHECK(json(studies::show(demo)) == printed({"show"}));
  CHECK(json(studies::predict(demo)) == printed({"predict", "-d", "l4"}));
  CHECK(json(studies::predict(demo, {.holds_kernels = false})) == printed({"predict", "-d", "l4"}));
  CHECK(json(studies::compare(demo)) == printed({"compare", "-d", "l4"}));
  CHECK(json(studies::port(demo, {.to = "mi300x"})) == printed({"port", "--to", "mi300x"}));
  CHECK(json(studies::advise(demo)) == printed({"advise", "--device", "l4"}));
  CHECK(json(studies::sweep(demo, {.axes = {"sms=30,60"}})) == printed({"sweep", "-d", "l4", "--vary", "sms=30,60"}));
}

TEST_CASE("constants that are loaded through the header predict as --constants does") {
  const std::string path = test::source_dir() / "tests/release/0.1/constants.toml";
  const Constants constants = load_constants(path);
  const auto time_with = [](const Constants* used) {
    const Catalog& catalog = builtin_catalog();
    return predict(import_trace({"example:demo"}), catalog, {find_device(catalog, "l4")}, {.constants = used})
        .devices.front()
        .time_s.value()
        .value;
  };
  const auto result = studies::predict({.inputs = {"example:demo"}, .devices = {"l4"}, .constants = path});
  CHECK(time_with(&constants) == result.prediction.devices.front().time_s.value().value);
  CHECK(time_with(&constants) != time_with(nullptr));
}

TEST_CASE("what a listener throws ends a sweep") {
  const studies::Listener impatient{.progress = [](std::string_view task, double) {
    if (task == "sweeping") throw Error("enough", "");
  }};
  CHECK(test::error_of([&] { studies::sweep({.inputs = {"example:demo"}}, {}, impatient); }) == "enough");
}

}  // namespace portent
