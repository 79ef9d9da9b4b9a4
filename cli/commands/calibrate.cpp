#include "validate/cross_validate.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "base/io/output_file.hpp"
#include "cli/support/suite_options.hpp"
#include "sim/files/files.hpp"

namespace portent {
namespace {

constexpr std::int64_t default_folds = 5;

struct CalibrateArguments : CommonArguments {
  std::string output;
  std::string cross_validate = "both";
  std::optional<std::int64_t> folds;
  std::optional<std::int64_t> threads;
};

/// Whether to leave out "programs" or "gpus". What the suites cannot give is an error only if it was asked for by name.
bool leaves_out(std::string_view what, const std::string& obstacle, const CalibrateArguments& arguments,
                std::vector<std::string>& notes) {
  if (arguments.cross_validate != what && arguments.cross_validate != "both") return false;
  if (obstacle.empty()) return true;
  if (arguments.cross_validate == what) throw Error(obstacle, "add measurements, or give --cross-validate none");
  notes.push_back(obstacle);
  return false;
}

void add_held_out_cards(validation::HeldOut held_out, std::string_view left_out, validation::Validation& validation) {
  for (std::size_t i = 0; i < held_out.size(); ++i) {
    validation.cards.push_back(validation::scorecard_of(validation.suites[i], "replay", std::move(held_out[i])));
    validation.cards.back().left_out = left_out;
  }
  std::ranges::stable_sort(validation.cards, {}, &validation::Scorecard::suite);
}

validation::Progress progress_of(std::string_view task) {
  show_progress(task, 0);
  return [task](double share) { show_progress(task, share); };
}

/// Fits to everything, then again for each fold. The constants are as the file holds them, rounded.
validation::Validation calibration_of(const std::vector<validation::Suite>& suites,
                                      const CalibrateArguments& arguments) {
  validation::Validation validation{suites};
  const std::size_t programs = validation::program_count(suites);
  const bool by_program =
      leaves_out("programs", programs > 1 ? "" : "no program can be left out: all cases are of one Group", arguments,
                 validation.notes);
  const bool by_gpu = leaves_out("gpus",
                                 validation::can_leave_gpus_out(suites)
                                     ? ""
                                     : "no GPU can be left out: that takes three GPUs, or two at several clocks each",
                                 arguments, validation.notes);
  show_progress("fitting", 0);
  validation.fitted =
      read_constants(Source::from_memory(arguments.output, constants_to_toml(validation::calibrate(suites))));
  show_progress("fitting", 1);
  if (by_program) {
    const auto folds = std::min(arguments.folds.value_or(default_folds), static_cast<std::int64_t>(programs));
    add_held_out_cards(
        validation::leave_programs_out(suites, static_cast<int>(folds), progress_of("leaving programs out")),
        "programs", validation);
  }
  if (by_gpu)
    add_held_out_cards(validation::leave_gpus_out(suites, progress_of("leaving GPUs out")), "gpus", validation);
  return validation;
}

int run_calibrate(const CalibrateArguments& arguments) {
  // The constants may lie in a suite's folder, whose files are known only once it is loaded.
  check_output(arguments.output, {.catalogs = arguments.catalogs});
  const auto thread_limit = limit_threads(arguments.threads);
  const std::vector<validation::Suite> suites = validation::load_suites(arguments.inputs, catalog_of(arguments));
  refuse_to_overwrite_suites(arguments.output, suites);
  // Opened before the fits, so that a folder that cannot be written costs no wait.
  OutputFile file(arguments.output);
  const validation::Validation validation = calibration_of(suites, arguments);
  file.write(constants_to_toml(*validation.fitted));
  file.commit();
  if (arguments.output == "-") return 0;
  print_validation(validation, format_of(arguments), {.style = output_style()});
  note(fmt::format("wrote {}; give it to other commands with --constants", arguments.output));
  return 0;
}

std::vector<Option> calibrate_options(CalibrateArguments& arguments) {
  return {
      suites_option(arguments),
      required({"-o,--output", &arguments.output, "The constants file to write.", "FILE"}),
      {"--cross-validate",
       &arguments.cross_validate,
       "What to leave out of further fits, to score them on it; both by default.",
       "",
       {"both", "programs", "gpus", "none"}},
      bounded({"--folds", &arguments.folds,
               "Deal the programs into N parts, and leave out each in turn (5 by default).", "N"},
              2),
      format_option(arguments),
      threads_option(arguments.threads),
      catalog_option(arguments),
  };
}

}  // namespace

Command calibrate_command() {
  const auto arguments = std::make_shared<CalibrateArguments>();
  return {
      .name = "calibrate",
      .summary = "Fit the replay model's constants to measurements",
      .description =
          "Fits one set of constants to all the suites, each constant within its bounds, and writes the file that "
          "--constants reads. The error that it reports is cross-validated twice: with whole programs left out of the "
          "fit, and with each GPU left out. Every fold and every GPU costs another fit.",
      .examples = {"portent calibrate my-suite -o constants.toml",
                   "portent calibrate my-suite other-suite -o constants.toml --cross-validate programs --folds 10"},
      .options = calibrate_options(*arguments),
      .run = [arguments] { return run_calibrate(*arguments); },
  };
}

}  // namespace portent
