#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "base/io/output_file.hpp"
#include "base/text.hpp"
#include "cli/parsing/parser.hpp"
#include "cli/support/suite_options.hpp"
#include "validate/two_sources.hpp"

namespace portent {
namespace {

constexpr std::int64_t default_worst_cases = 5;

struct ValidateArguments : CommonArguments {
  std::vector<std::string> models;
  std::optional<std::int64_t> worst;
  validation::ValidationView view;
  std::optional<std::int64_t> threads;
  std::string output;
  bool has_two_sources = false;
};

std::vector<Model> models_to_score(const std::vector<std::string>& names) {
  std::vector<Model> known = validation::scored_models();
  if (names.empty()) return known;
  std::vector<Model> models;
  for (const std::string& name : names) {
    const auto is_named = [&](const Model& model) { return equals_ignoring_case(model.name, name); };
    if (std::ranges::none_of(models, is_named)) std::ranges::copy_if(known, std::back_inserter(models), is_named);
  }
  return models;
}

void check_validate_arguments(const ValidateArguments& arguments) {
  const std::string output = to_lower(arguments.output);
  if (output.ends_with(".csv") || output.ends_with(".json")) {
    throw UsageError(fmt::format("--output writes an HTML page, not {}", quote(arguments.output)),
                     "use --format and redirect standard output");
  }
}

int run_validate(ValidateArguments arguments) {
  check_validate_arguments(arguments);
  if (!arguments.output.empty()) check_output(arguments.output, arguments);
  const auto thread_limit = limit_threads(arguments.threads);
  const Constants constants = constants_of(arguments);
  std::vector<validation::Suite> suites = validation::load_suites(arguments.inputs, catalog_of(arguments));
  if (arguments.has_two_sources) std::ranges::transform(suites, suites.begin(), validation::with_two_sources);
  refuse_to_overwrite_suites(arguments.output, suites);
  const std::vector<Model> models = models_to_score(arguments.models);
  const auto worst = static_cast<std::size_t>(arguments.worst.value_or(default_worst_cases));

  validation::Validation validation{suites};
  for (const validation::Suite& suite : suites) {
    for (const Model& model : models) {
      validation.cards.push_back(validation::score_model(suite, model, constants, worst));
      show_progress("scoring",
                    static_cast<double>(validation.cards.size()) / static_cast<double>(suites.size() * models.size()));
    }
  }
  if (!arguments.output.empty())
    write_file(arguments.output, accuracy_page(validation::accuracy_page_of(validation), page_origin()));
  if (arguments.output == "-") return 0;
  arguments.view.style = output_style();
  print_validation(validation, format_of(arguments), arguments.view);
  if (!arguments.output.empty()) note(fmt::format("wrote {}; it opens in any browser, offline", arguments.output));
  return 0;
}

std::vector<Option> validate_options(ValidateArguments& arguments) {
  Option models{"--model", &arguments.models, "Score only this model. Repeatable; a table details the first.", "NAME"};
  for (const Model& known : validation::scored_models()) models.choices.emplace_back(known.name);
  return {
      suites_option(arguments),
      models,
      {"--also", &arguments.has_two_sources,
       "Predict from two rows: every two GPUs, or the highest and the lowest core clock at the top memory clock."},
      {"--summary", &arguments.view.summary_only, "Leave out the scores by bottleneck and pair, and the worst cases."},
      bounded({"--worst", &arguments.worst, "List the N worst cases of each suite (5 by default).", "N"}, 0),
      {"--explain", &arguments.view.explain_all, "Explain each of the worst cases in a table, not only the first."},
      {"--cases", &arguments.view.every_trial, "List every prediction; CSV then has these rows in place of scores."},
      {"-o,--output", &arguments.output, "Also write a page that plots predicted against measured time.", "FILE.html"},
      format_option(arguments),
      threads_option(arguments.threads),
      catalog_option(arguments),
      constants_option(arguments),
  };
}

}  // namespace

Command validate_command() {
  const auto arguments = std::make_shared<ValidateArguments>();
  return {
      .name = "validate",
      .summary = "Score the models' predictions against measurements",
      .description =
          "Predicts each case of a suite from one GPU to the others, as predict would, and compares with what was "
          "measured there. Every model is scored, with scaling by bandwidth and by FLOP rate as baselines. The "
          "target's row lends only its clocks. Cases that cannot be predicted are counted and listed.",
      .examples = {"portent validate my-suite", "portent validate my-suite --model replay --worst 3 --explain",
                   "portent validate my-suite other-suite --summary -o accuracy.html"},
      .options = validate_options(*arguments),
      .run = [arguments] { return run_validate(*arguments); },
  };
}

}  // namespace portent
