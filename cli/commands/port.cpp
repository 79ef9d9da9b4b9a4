#include <memory>

#include "api/views.hpp"
#include "cli/support/prediction_options.hpp"
#include "cli/support/tuning_options.hpp"

namespace portent {
namespace {

struct PortArguments : CommonArguments, studies::PortRequest {};

int run_port(const PortArguments& arguments) {
  print(render(studies::port(arguments, arguments, terminal_listener()), format_of(arguments), output_style()));
  return 0;
}

}  // namespace

Command port_command() {
  const auto arguments = std::make_shared<PortArguments>();
  std::vector<Option> options{
      inputs_option(*arguments),
      required({"--to", &arguments->to, "The GPU to move to.", "SPEC"}),
      {"--top", &arguments->top, "List the N kernels that change most in a table; 10 by default.", "N"},
      assume_option(arguments->assumed),
  };
  add_tuning_options(*arguments, arguments->keep_results, options);
  return {
      .name = "port",
      .summary = "Study whether moving a program to another GPU pays, and what stands in the way",
      .description =
          "Gives a verdict as ported and after tuning for the target, the kernels that gain or lose most with the "
          "resources that explain it, blockers and risks, and the kernels to port first. A launch that does not fit "
          "the target is predicted in the nearest shape that does.",
      .examples = {"portent port example:demo --to mi300x",
                   "portent port run.sqlite counters.csv --to l40s --keep-results"},
      .options = options,
      .run = [arguments] { return run_port(*arguments); },
  };
}

}  // namespace portent
