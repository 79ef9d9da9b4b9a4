#include <fmt/format.h>

#include <memory>

#include "api/views.hpp"
#include "base/error.hpp"
#include "base/io/output_file.hpp"
#include "cli/support/common_options.hpp"
#include "cli/support/prediction_options.hpp"
#include "report/predict/chrome_trace.hpp"
#include "report/predict/prediction_view.hpp"

namespace portent {
namespace {

struct PredictArguments : CommonArguments, studies::PredictRequest {
  std::string timeline;
};

void check_timeline_request(const PredictArguments& arguments, std::size_t device_count) {
  check_output(arguments.timeline, arguments);
  if (arguments.timeline == "-")
    throw UsageError("--timeline cannot share standard output with the result", "name a file");
  if (arguments.is_gpu_time) throw UsageError("--gpu-time leaves no timeline for --timeline", "give only one of them");
  if (device_count != 1) {
    throw UsageError(fmt::format("--timeline is of one GPU, and {} are selected", device_count),
                     "name one with --device");
  }
}

void write_predicted_timeline(const std::string& path, const Trace& trace, const DevicePrediction& device) {
  if (!trace.timeline) {
    throw Error("--timeline needs a timeline in the input",
                "add a trace from Nsight Systems, rocprof or the PyTorch profiler");
  }
  if (!device.application) {
    throw Error(fmt::format("there is no timeline on {}: {}", device.device.spec, failure_of(trace, device)),
                "choose another GPU or model");
  }
  OutputFile file(path);
  write_chrome_trace(trace, device.application->placements, device.device.spec,
                     [&](std::string_view text) { file.write(text); });
  file.commit();
}

int run_predict(PredictArguments& arguments) {
  const bool writes_timeline = !arguments.timeline.empty();
  if (writes_timeline)
    check_timeline_request(arguments, select_devices(catalog_of(arguments), arguments.devices).size());
  arguments.keep_placements = writes_timeline;
  arguments.holds_kernels = arguments.lists_kernels() || format_of(arguments) == Format::json;
  const studies::Predicted result = studies::predict(arguments, arguments, terminal_listener());
  if (writes_timeline) write_predicted_timeline(arguments.timeline, *result.trace, result.prediction.devices.front());
  studies::write(result, format_of(arguments), output_style(), print);
  return 0;
}

std::vector<Option> predict_options(PredictArguments& arguments) {
  return {
      inputs_option(arguments),
      device_option(arguments),
      also_option(arguments),
      range_option(arguments),
      {"--kernels", &arguments.kernels, "List each device's kernels in a table or CSV; JSON always does."},
      {"--explain", &arguments.explain,
       "Show for each kernel, on reference and target, the seconds that each resource demands and what was assumed."},
      {"--top", &arguments.top, "List only the N longest kernels in a table.", "N"},
      {"--timeline", &arguments.timeline, "Write the predicted timeline on one GPU as Chrome trace JSON, for Perfetto.",
       "FILE"},
      assume_option(arguments.assumed),
      {"--tokens", &arguments.tokens, "The tokens that the run makes; adds tokens a second.", "N"},
      gpu_time_option(arguments.is_gpu_time),
      model_option(arguments.model),
      format_option(arguments),
      reference_option(arguments),
      catalog_option(arguments),
      constants_option(arguments),
  };
}

}  // namespace

Command predict_command() {
  const auto arguments = std::make_shared<PredictArguments>();
  return {
      .name = "predict",
      .summary = "Predict a profile's time, energy and bottleneck on other GPUs",
      .description =
          "Without --device the whole catalog is ranked. The table puts the fastest device first; CSV and "
          "JSON keep the order asked. Speed-ups are over the profiled GPU. With a timeline in the input, "
          "the result adds the wall time and its split along the critical path.",
      .examples = {"portent predict example:demo",
                   "portent predict profile.csv --device h100-sxm --device 'mi3*' --kernels",
                   "portent predict profile.ncu-rep --device a100-sxm4-80gb:power_limit_w=250 --explain --top 3"},
      .options = predict_options(*arguments),
      .run = [arguments] { return run_predict(*arguments); },
  };
}

}  // namespace portent
