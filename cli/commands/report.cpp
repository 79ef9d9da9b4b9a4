#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <memory>

#include "api/studies.hpp"
#include "api/support/study_asked.hpp"
#include "base/io/output_file.hpp"
#include "cli/parsing/parser.hpp"
#include "cli/support/buying_options.hpp"
#include "cli/support/common_options.hpp"
#include "cli/support/prediction_options.hpp"

namespace portent {
namespace {

struct ReportArguments : CommonArguments, studies::ReportRequest {
  std::string output;
};

void check_output_of_study(const ReportArguments& arguments) {
  const procurement::Study study = study_asked(arguments, {.buying = arguments.buying});
  check_output(arguments.output, {.catalogs = study.catalogs, .devices = study.devices}, {study.prices});
  for (const procurement::StudyApplication& application : study.applications)
    check_output(arguments.output, {.inputs = application.inputs, .reference = application.reference},
                 application.also);
}

int run_report(ReportArguments& arguments) {
  check_output(arguments.output, arguments, {arguments.buying.prices});
  if (arguments.inputs.size() == 1 && names_study(arguments, arguments.inputs[0])) check_output_of_study(arguments);
  arguments.command = page_origin().command;
  write_file(arguments.output, studies::report(arguments, arguments, terminal_listener()));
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
