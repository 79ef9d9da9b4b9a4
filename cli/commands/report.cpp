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
#include "report/predict/prediction_view.hpp"

namespace portent {
namespace {

struct ReportArguments : CommonArguments {
  BuyingArguments buying;
  std::string output;
  std::vector<std::string> assumed;
  std::string model = PredictOptions{}.model;
};

/// Explaining one device is enough: the reference's side is the same for all.
void add_explanations(Report& report, const PreparedRun& run, const std::vector<advice::Supposition>& suppositions,
                      PredictOptions options) {
  options.explain = true;
  Prediction explained =
      advice::predict_supposing(run, {ranked_devices(report.prediction).front()->device}, suppositions, options);
  for (KernelPrediction& kernel : explained.devices.front().kernels) {
    report.explanations.push_back(std::move(kernel.explanation));
  }
}

bool weighs_purchase(const BuyingArguments& buying) {
  const auto is_stated = [&](const procurement::AssumptionField& field) {
    return (buying.figures.*field.member).has_value();
  };
  return !buying.prices.empty() || !buying.vendor.empty() ||
         std::ranges::any_of(procurement::assumption_fields(), is_stated);
}

std::string page_of_study(const ReportArguments& arguments) {
  if (arguments.inputs.size() > 1 || !arguments.also.empty() || !arguments.reference.empty())
    throw UsageError("a study stands beside other inputs, --also or --reference", "give those in the study");
  procurement::Study study = study_at(arguments.inputs.front());
  override_study(study, arguments, arguments.buying);
  check_output(arguments.output, {.catalogs = study.catalogs, .devices = study.devices}, {study.prices});
  for (const procurement::StudyApplication& application : study.applications)
    check_output(arguments.output, {.inputs = application.inputs, .reference = application.reference},
                 application.also);
  return comparison_page(comparison_of(study, {constants_of(arguments), arguments.model, arguments.assumed}),
                         page_origin());
}

std::string page_of_profile(const ReportArguments& arguments) {
  const procurement::Assumptions assumptions = assumptions_of(arguments.buying);
  const std::vector<advice::Supposition> suppositions = suppositions_of(arguments.assumed);
  const Catalog catalog = catalog_of(arguments);
  const procurement::PriceList prices = prices_at(arguments.buying.prices, catalog);
  const std::vector<Device> targets =
      select_devices(catalog, arguments.devices.empty() ? procurement::priced_specs(prices) : arguments.devices);
  const Constants constants = constants_of(arguments);
  const PredictOptions options{.model = arguments.model};
  Report report{.trace = trace_of(arguments, catalog)};
  const PreparedRun run = prepare_run(report.trace, catalog, constants);
  report.prediction = advice::predict_supposing(run, targets, suppositions, options);
  print_caveats(report.prediction);
  add_explanations(report, run, suppositions, options);
  report.advice = advice_for_report(run, targets, suppositions);
  if (weighs_purchase(arguments.buying)) {
    report.comparison = procurement::compare(
        {procurement::workload_of("the profile", 1, report.trace, report.prediction)}, targets, prices, assumptions);
  }
  return report_page(report, page_origin());
}

int run_report(const ReportArguments& arguments) {
  check_output(arguments.output, arguments, {arguments.buying.prices});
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
      assume_option(arguments.assumed)};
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
