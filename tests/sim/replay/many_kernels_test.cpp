#include <doctest/doctest.h>

#include "api/prepare.hpp"
#include "report/predict/prediction_view.hpp"
#include "sim/advice/assume.hpp"
#include "tests/sim/replay/kernels.hpp"
#include "tests/support/support.hpp"
#include "traces/import/import.hpp"

namespace portent::test {
namespace {

/// The demo's four kernels in turn, each a little longer than the last time.
Trace repeated_demo(std::size_t count) {
  Trace trace = import_trace({"example:demo"});
  for (std::size_t i = trace.kernels.size(); i < count; ++i) {
    Kernel kernel = trace.kernels[i - 4];
    kernel.observed.duration_s = kernel.observed.duration_s.scaled(1.001);
    trace.kernels.push_back(std::move(kernel));
  }
  return trace;
}

TEST_CASE("a prediction that lists a few kernels has the totals of all") {
  const Trace trace = repeated_demo(600);
  const PreparedRun run = prepare_run(trace, builtin_catalog());
  const std::vector<Device> targets{gpu("l4"), gpu("mi210")};
  for (const std::vector<advice::Supposition>& supposed :
       {std::vector<advice::Supposition>{}, {advice::parse_supposition("dram_bytes=0.5")}}) {
    const Prediction all = advice::predict_supposing(run, targets, supposed, {});
    const Prediction few = advice::predict_keeping(run, targets, supposed, {599, 256}, {});
    for (std::size_t t = 0; t < targets.size(); ++t) {
      const std::vector<KernelPrediction>& kernels = all.devices[t].kernels;
      double sum_s = 0;
      for (const KernelPrediction& kernel : kernels) sum_s += kernel.time_s->value;
      const DevicePrediction& result = few.devices[t];
      CHECK(relative_error(result.time_s->value, sum_s) < 1e-12);
      REQUIRE(result.kernels.size() == 2);
      CHECK(result.kernels[0].time_s->value == kernels[599].time_s->value);
      CHECK(result.kernels[1].time_s->value == kernels[256].time_s->value);
    }
  }
}

TEST_CASE("kernels that are predicted as they are printed give the bytes of those that are held") {
  const Trace trace = repeated_demo(1001);
  const PreparedRun run = prepare_run(trace, builtin_catalog());
  const std::vector<Device> targets{gpu("l4"), gpu("mi210")};
  const auto printed = [&](const Prediction& prediction, const KernelSource& source) {
    std::string text;
    const TextSink sink = [&](std::string_view piece) { text += piece; };
    const PredictionView view{.kernels = true, .top = 3, .kernel_source = source};
    write_prediction_csv(trace, prediction, view, sink);
    CHECK(std::ranges::count(text, '\n') == 1 + 2 * 1001);
    write_prediction_text(trace, prediction, view, sink);
    write_prediction_json(trace, prediction, sink, source);
    return text;
  };
  const KernelSource source = [&](const Device& target) { return predict_run(run, {target}).devices.front(); };
  CHECK((printed(predict_run_keeping(run, targets, {}), source) == printed(predict_run(run, targets), {})));
}

}  // namespace
}  // namespace portent::test
