#include <algorithm>
#include <iterator>
#include <memory>

#include "api/support/checks.hpp"
#include "api/support/study_asked.hpp"
#include "api/views.hpp"
#include "base/number.hpp"
#include "cli/support/buying_options.hpp"
#include "cli/support/common_options.hpp"
#include "cli/support/prediction_options.hpp"

namespace portent {
namespace {

struct CompareArguments : CommonArguments, studies::CompareRequest {
  std::vector<std::string> typed_weights;
  std::vector<std::string> typed_runs_per_day;
  std::vector<std::string> typed_tokens;
};

std::vector<double> typed_shares(std::string_view flag, const std::vector<std::string>& texts) {
  std::vector<double> shares;
  for (const std::string& text : texts) {
    const std::optional<double> share = parse_number(text);
    if (!share) refuse_value(flag, text, procurement::share_remedy);
    shares.push_back(*share);
  }
  return shares;
}

int run_compare(CompareArguments& arguments) {
  arguments.weights = typed_shares("--weight", arguments.typed_weights);
  arguments.runs_per_day = typed_shares("--runs-per-day", arguments.typed_runs_per_day);
  arguments.tokens = typed_shares("--tokens", arguments.typed_tokens);
  const procurement::Comparison comparison = studies::compare(arguments, arguments, terminal_listener());
  if (format_of(arguments) == Format::csv) std::ranges::for_each(comparison.notes, note);
  print(studies::render(comparison, format_of(arguments), output_style()));
  return 0;
}

std::vector<Option> compare_options(CompareArguments& arguments) {
  Option inputs = inputs_option(arguments);
  inputs.help = "A trace or a profiler's export for each application of the mix, or one study file (NAME.toml).";
  Option references = reference_option(arguments);
  references.target = &arguments.references;
  references.help += " Once for all, or once for each.";
  std::vector<Option> options{
      inputs,
      {"--weight", &arguments.typed_weights, "How often an application runs beside the others; once for each.", "N"},
      {"--runs-per-day", &arguments.typed_runs_per_day, "In place of weights; their sum is the throughput needed.",
       "N"},
      {"--tokens", &arguments.typed_tokens,
       "The tokens that one run makes; adds tokens a second and their cost. Once for all, or once for each.", "N"},
      gpu_time_option(arguments.is_gpu_time),
      assume_option(arguments.assumed),
      device_option(arguments),
      also_option(arguments),
      range_option(arguments),
      {"--rank-by", &arguments.rank_by,
       "By default cost if there are prices, else time. Throughput buys the nodes that --budget and --max-power allow.",
       "", comparison_rankings},
  };
  std::ranges::move(buying_options(arguments.buying), std::back_inserter(options));
  options.insert(options.end(), {model_option(arguments.model), format_option(arguments), references,
                                 catalog_option(arguments), constants_option(arguments)});
  return options;
}

}  // namespace

Command compare_command() {
  const auto arguments = std::make_shared<CompareArguments>();
  return {
      .name = "compare",
      .summary = "Recommend the GPU to buy or rent for a mix of applications",
      .description =
          "Gives each GPU's throughput, energy, cost per run and total cost on the mix, the Pareto front, and one "
          "recommendation with the chance that it is right. Without --device it compares the GPUs of the price list, "
          "or the whole catalog. No price is ever assumed. Flags outrank a study file.",
      .examples =
          {"portent compare example:demo --device h100-sxm --device mi300x --device l40s",
           "portent compare solver.json render.json --weight 3 --weight 1 --prices quotes.csv --electricity 0.2",
           "portent compare study.toml --budget 200000 --format json"},
      .options = compare_options(*arguments),
      .run = [arguments] { return run_compare(*arguments); },
  };
}

}  // namespace portent
