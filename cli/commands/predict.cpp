#include <fmt/format.h>

#include <memory>
#include <utility>

#include "base/error.hpp"
#include "base/io/output_file.hpp"
#include "cli/support/common_options.hpp"
#include "cli/support/prediction_options.hpp"
#include "report/predict/chrome_trace.hpp"
#include "report/predict/prediction_view.hpp"
#include "sim/advice/assume.hpp"
#include "sim/large_prediction.hpp"

namespace portent {
namespace {

struct PredictArguments : CommonArguments {
  std::string model = PredictOptions{}.model;
  bool kernels = false;
  bool explain = false;
  std::optional<std::int64_t> top;
  std::string timeline;
  std::vector<std::string> assumed;
  std::optional<double> tokens;
  bool is_gpu_time = false;
};

PredictionView view_of(const PredictArguments& arguments) {
  PredictionView view{.kernels = arguments.kernels || arguments.explain || arguments.top, .style = output_style()};
  if (arguments.top) view.top = static_cast<std::size_t>(*arguments.top);
  return view;
}

void print_prediction(const Trace& trace, const Prediction& prediction, Format format, const PredictionView& view) {
  if (format == Format::json) {
    write_prediction_json(trace, prediction, print, view.kernel_source);
  } else if (format == Format::csv) {
    write_prediction_csv(trace, prediction, view, print);
  } else {
    write_prediction_text(trace, prediction, view, print);
  }
}

void check_timeline_request(const PredictArguments& arguments, std::size_t device_count) {
  refuse_to_overwrite_inputs(arguments.timeline, profile_files(arguments));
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

/// Kernels are held only if they are printed, and where there are very many, only for the GPU that is being printed.
bool holds_all_kernels(const PredictArguments& arguments, std::size_t kernels, std::size_t devices) {
  constexpr std::size_t most_held = 200'000;
  const bool prints_kernels = view_of(arguments).kernels || format_of(arguments) == Format::json;
  return !arguments.timeline.empty() || (prints_kernels && (devices == 1 || kernels * devices <= most_held));
}

int run_predict(const PredictArguments& arguments) {
  PredictionView view = view_of(arguments);
  const std::vector<advice::Supposition> suppositions = suppositions_of(arguments.assumed);
  const Catalog catalog = catalog_of(arguments);
  const std::vector<Device> targets = select_devices(catalog, arguments.devices);
  const bool writes_timeline = !arguments.timeline.empty();
  if (writes_timeline) check_timeline_request(arguments, targets.size());

  const Constants constants = constants_of(arguments);
  Trace trace = trace_of(arguments, catalog);
  if (arguments.is_gpu_time) trace.timeline.reset();
  const PreparedRun run = prepare_run(trace, catalog, constants);
  const PredictOptions options{
      .model = arguments.model, .explain = arguments.explain, .keep_placements = writes_timeline};
  Prediction prediction;
  if (holds_all_kernels(arguments, trace.kernels.size(), targets.size())) {
    prediction = advice::predict_supposing(run, targets, suppositions, options);
  } else {
    advice::check_patterns({&trace}, suppositions);
    prediction = predict_keeping(run, targets, suppositions, {}, {.model = arguments.model});
    view.kernel_source = [&](const Device& target) {
      return std::move(advice::predict_part_supposing(run, {target}, suppositions, options).devices.front());
    };
  }
  prediction.tokens = arguments.tokens;
  print_caveats(prediction);
  if (writes_timeline) write_predicted_timeline(arguments.timeline, trace, prediction.devices.front());
  print_prediction(trace, prediction, format_of(arguments), view);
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
      bounded({"--top", &arguments.top, "List only the N longest kernels in a table.", "N"}, 1),
      {"--timeline", &arguments.timeline, "Write the predicted timeline on one GPU as Chrome trace JSON, for Perfetto.",
       "FILE"},
      assume_option(arguments.assumed),
      bounded({"--tokens", &arguments.tokens, "The tokens that the run makes; adds tokens a second.", "N"}, 1, 1e15),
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
