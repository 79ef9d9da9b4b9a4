#include "report/html/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <memory>

#include "base/io/output_file.hpp"
#include "cli/parsing/parser.hpp"
#include "cli/support/common_options.hpp"
#include "cli/support/prediction_options.hpp"
#include "cli/support/study_run.hpp"
#include "report/compare/comparison_view.hpp"

namespace portent {
namespace {

struct ReportArguments : CommonArguments {
  BuyingArguments buying;
  std::string output;
  std::vector<std::string> assumed;
  std::string model = PredictOptions{}.model;
  bool is_gpu_time = false;
};

std::string page_of_study(const ReportArguments& arguments) {
  if (arguments.inputs.size() > 1 || !arguments.also.empty() || !arguments.reference.empty())
    throw UsageError("a study stands beside other inputs, --also or --reference", "give those in the study");
  procurement::Study study = study_at(arguments.inputs.front());
  override_study(study, arguments, arguments.buying);
  refuse_to_overwrite_inputs(arguments.output, {study.prices});
  for (const procurement::StudyApplication& application : study.applications) {
    refuse_to_overwrite_inputs(arguments.output, application.inputs);
    refuse_to_overwrite_inputs(arguments.output, application.also);
  }
  return comparison_page(
      comparison_of(study, {constants_of(arguments), arguments.model, arguments.assumed, arguments.is_gpu_time}),
      page_origin());
}

std::string page_of_profile(const ReportArguments& arguments) {
  ReportOptions options{.model = arguments.model,
                        .suppositions = suppositions_of(arguments.assumed),
                        .assumptions = assumptions_of(arguments.buying)};
  const Catalog catalog = catalog_of(arguments);
  options.prices = prices_at(arguments.buying.prices, catalog);
  const std::vector<Device> targets = without_repeats(select_devices(
      catalog, arguments.devices.empty() ? procurement::priced_specs(options.prices) : arguments.devices));
  const Constants constants = constants_of(arguments);
  Trace trace = trace_of(arguments, catalog);
  if (arguments.is_gpu_time) trace.timeline.reset();
  const Report report = report_of(prepare_run(trace, catalog, constants), catalog, targets, options);
  print_caveats(report.prediction);
  return report_page(report, page_origin());
}

int run_report(const ReportArguments& arguments) {
  refuse_to_overwrite_inputs(arguments.output, profile_files(arguments));
  write_file(arguments.output,
             names_study(arguments.inputs.front()) ? page_of_study(arguments) : page_of_profile(arguments));
  if (arguments.output != "-") note(fmt::format("wrote {}; it opens in any browser, offline", arguments.output));
  return 0;
}

std::vector<Option> report_options(ReportArguments& arguments) {
  std::vector<Option> options{
      inputs_option(arguments),
      required({"-o,--output", &arguments.output, "The page to write, or '-' for standard output.", "FILE.html"}),
      device_option(arguments),
      also_option(arguments),
      range_option(arguments),
      assume_option(arguments.assumed),
      gpu_time_option(arguments.is_gpu_time)};
  std::ranges::move(buying_options(arguments.buying), std::back_inserter(options));
  options.insert(options.end(), {model_option(arguments.model), reference_option(arguments), catalog_option(arguments),
                                 constants_option(arguments)});
  return options;
}

}  // namespace

Command report_command() {
  const auto arguments = std::make_shared<ReportArguments>();
  return {
      .name = "report",
      .summary = "Write a prediction as one HTML page to hand to others",
      .description =
          "The page opens offline. It ranks the GPUs, weighs time against energy and cost, and shows for each "
          "kernel its bottleneck, tuning steps and porting risks. Without --device it covers the GPUs of the price "
          "list, or the whole catalog. Given a study file (NAME.toml), it shows that study as `compare` does.",
      .examples = {"portent report example:demo -o demo.html",
                   "portent report profile.ncu-rep --prices quotes.csv -o purchase.html"},
      .options = report_options(*arguments),
      .run = [arguments] { return run_report(*arguments); },
  };
}

}  // namespace portent
