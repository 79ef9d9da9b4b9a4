#include "report/html/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <memory>

#include "base/output_file.hpp"
#include "cli/buying.hpp"
#include "cli/common.hpp"
#include "cli/invocation.hpp"
#include "cli/output_path.hpp"
#include "cli/predicting.hpp"
#include "report/prediction_view.hpp"

namespace portent {
namespace {

struct ReportArguments : CommonArguments {
  BuyingArguments buying;
  std::string output;
  std::string model = PredictOptions{}.model;
};

/// Explaining one device is enough: the reference's side is the same for all.
void add_explanations(Report& report, const Catalog& catalog, PredictOptions options) {
  options.explain = true;
  Prediction explained = predict(report.trace, catalog, {ranked_devices(report.prediction).front()->device}, options);
  for (KernelPrediction& kernel : explained.devices.front().kernels) {
    report.explanations.push_back(std::move(kernel.explanation));
  }
}

bool weighs_purchase(const BuyingArguments& buying) {
  const auto is_stated = [&](const AssumptionField& field) { return (buying.figures.*field.member).has_value(); };
  return !buying.prices.empty() || !buying.vendor.empty() || std::ranges::any_of(assumption_fields(), is_stated);
}

int run_report(const ReportArguments& arguments) {
  refuse_to_overwrite_inputs(arguments.output, arguments.inputs);
  const Assumptions assumptions = assumptions_of(arguments.buying);
  const Catalog catalog = catalog_of(arguments);
  const PriceList prices = prices_at(arguments.buying.prices, catalog);
  const std::vector<Device> targets =
      select_devices(catalog, arguments.devices.empty() ? priced_specs(prices) : arguments.devices);
  const auto constants = constants_of(arguments);
  const PredictOptions options{.model = arguments.model, .constants = constants.get()};
  Report report{.trace = trace_of(arguments, catalog)};
  report.prediction = predict(report.trace, catalog, targets, options);
  print_caveats(report.prediction);
  add_explanations(report, catalog, options);
  report.advice = advice_for_report(report.trace, catalog, targets, constants.get());
  if (weighs_purchase(arguments.buying)) {
    report.comparison =
        compare({workload_of("the profile", 1, report.trace, report.prediction)}, targets, prices, assumptions);
  }
  write_file(arguments.output, report_page(report, page_origin()));
  if (arguments.output != "-") note(fmt::format("wrote {}; it opens in any browser, offline", arguments.output));
  return 0;
}

std::vector<Option> report_options(ReportArguments& arguments) {
  std::vector<Option> options{inputs_option(arguments),
                              {.name = "-o,--output",
                               .target = &arguments.output,
                               .help = "The page to write, or '-' for standard output.",
                               .value_name = "FILE.html",
                               .required = true},
                              device_option(arguments)};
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
          "list, or the whole catalog.",
      .examples = {"portent report example:demo -o demo.html",
                   "portent report profile.ncu-rep --prices quotes.csv -o purchase.html"},
      .options = report_options(*arguments),
      .run = [arguments] { return run_report(*arguments); },
  };
}

}  // namespace portent
