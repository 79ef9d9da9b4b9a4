#include "validate/cross_validate.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <limits>

#include "sim/files/files.hpp"
#include "tests/support/support.hpp"

namespace portent {

using namespace validation;

using namespace procurement;

namespace {

/// Streams from a few launch times long to many, timed by the model itself with `truth`, then stretched.
Suite synthetic_suite(const Constants& truth, double stretch = 1, int programs = 6) {
  Suite suite{.devices = select_devices(builtin_catalog(), {"v100-pcie", "t4", "h100-sxm"})};
  for (int size = 0; size < programs; ++size) {
    const std::int64_t blocks = std::int64_t{8} << (2 * (size % 6));
    Kernel kernel{.name = "stream", .shape = {.grid = Dim3{blocks, 1, 1}, .block = Dim3{256, 1, 1}}};
    kernel.work.dram_bytes = Quantity::measured(1024 * static_cast<double>(blocks));
    kernel.work.thread_instructions = Quantity::measured(2560 * static_cast<double>(blocks));
    const std::size_t first = suite.measurements.size();
    for (std::size_t gpu = 0; gpu < suite.devices.size(); ++gpu) {
      Measurement row{std::to_string(size), std::to_string(size), kernel, gpu, gpu};
      const double time_s = find_model("replay").estimate({kernel, nullptr, suite.devices[gpu], truth}, nullptr).time_s;
      row.kernel.observed.duration_s = Quantity::measured(gpu == 0 ? time_s : stretch * time_s);
      suite.measurements.push_back(row);
      if (gpu > 0) suite.trials.push_back({first, first + gpu});
    }
  }
  return suite;
}

const ConstantSpec& launch_spec() {
  return *std::ranges::find(constant_specs, &Constants::launch_cycles, &ConstantSpec::member);
}

std::string constants_error(const std::string& text) {
  return test::error_of([&] { read_constants(Source::from_memory("mine.toml", text)); });
}

}  // namespace

TEST_CASE("the fit recovers the launch time that a suite was made with") {
  Constants truth;
  truth.launch_cycles = (launch_spec().prior + launch_spec().high) / 2;
  const Constants fitted = calibrate({synthetic_suite(truth, 1, 24)});
  CHECK(test::relative_error(fitted.launch_cycles, truth.launch_cycles) < 0.1);
}

TEST_CASE("one program moves no constant by more than a twentieth of its range") {
  const Constants fitted = calibrate({synthetic_suite(Constants{}, 3, 1)});
  for (const ConstantSpec& spec : constant_specs) {
    INFO(spec.name);
    CHECK(std::abs(fitted.*spec.member - builtin_constants().*spec.member) <= (spec.high - spec.low) / 20);
  }
}

TEST_CASE("absurd measurements leave every constant within its bounds") {
  const Constants fitted = calibrate({synthetic_suite(Constants{}, 50, 24)});
  for (const ConstantSpec& spec : constant_specs) {
    INFO(spec.name);
    CHECK(fitted.*spec.member >= spec.low);
    CHECK(fitted.*spec.member <= spec.high);
  }
}

TEST_CASE("a measurement that is left out does not reach its own prediction") {
  std::vector<Suite> suites{synthetic_suite(Constants{})};
  const auto first_predictions = [&] {
    const auto of_first_trial = [](const HeldOut& held_out) {
      return std::ranges::find(held_out[0], 1, [](const TrialResult& r) { return r.trial.target; })->predicted_s;
    };
    return std::pair(of_first_trial(leave_programs_out(suites, 2)), of_first_trial(leave_gpus_out(suites)));
  };
  const auto before = first_predictions();
  suites[0].measurements[1].kernel.observed.duration_s = Quantity::measured(1e-4);
  CHECK(first_predictions() == before);
}

TEST_CASE("a source that is left out does not reach its own predictions") {
  Suite first = synthetic_suite(Constants{});
  Suite second = synthetic_suite(Constants{}, 1.2);
  first.source = "one lab";
  second.source = "another";
  const auto last_prediction = [&] { return leave_sources_out({first, second})[1].back().predicted_s; };
  const double before_s = last_prediction();
  const std::size_t source = second.trials.back().source;
  for (std::size_t row = 0; row < second.measurements.size(); ++row) {
    Quantity& duration_s = second.measurements[row].kernel.observed.duration_s;
    if (row != source) duration_s = duration_s.scaled(3);
  }
  CHECK(last_prediction() == before_s);
}

TEST_CASE("constants survive their file to four digits") {
  Constants constants;
  for (const ConstantSpec& spec : constant_specs) constants.*spec.member = spec.low + (spec.high - spec.low) / 3;
  const Constants read = read_constants(Source::from_memory("mine.toml", constants_to_toml(constants)));
  for (const ConstantSpec& spec : constant_specs)
    CHECK(test::relative_error(read.*spec.member, constants.*spec.member) < 5e-4);
}

TEST_CASE("a faulty constants file is refused with the constant's name") {
  Constants constants;
  CHECK(test::contains(constants_error(constants_to_toml(constants) + "magic = 1\n"), "magic"));
  CHECK(test::contains(constants_error(""), "is missing"));
  const std::string whole = constants_to_toml(constants);
  CHECK(test::contains(constants_error(whole.substr(0, whole.rfind("\n#"))), "is missing"));
  CHECK(test::contains(constants_error("launch_cycles = = 3\n"), "mine.toml:1"));
  constants.launch_cycles = -5;
  CHECK(test::contains(constants_error(constants_to_toml(constants)), "launch_cycles = -5 is out of bounds"));
  constants.launch_cycles = std::numeric_limits<double>::quiet_NaN();
  CHECK(test::contains(constants_error(constants_to_toml(constants)), "launch_cycles"));
}

}  // namespace portent
