#include <memory>

#include "api/views.hpp"
#include "cli/support/tuning_options.hpp"

namespace portent {
namespace {

struct AdviseArguments : CommonArguments, studies::AdviseRequest {};

int run_advise(const AdviseArguments& arguments) {
  print(render(studies::advise(arguments, arguments, terminal_listener()), format_of(arguments), output_style()));
  return 0;
}

}  // namespace

Command advise_command() {
  const auto arguments = std::make_shared<AdviseArguments>();
  std::vector<Option> options{
      inputs_option(*arguments),
      {"-d,--device", &arguments->devices, "The GPU to tune for; by default the profiled one.", "SPEC"},
      bounded({"--top", &arguments->top, "Advise on the N longest kernels; 10 by default.", "N"}, 1),
  };
  add_tuning_options(*arguments, arguments->keep_results, options);
  return {
      .name = "advise",
      .summary = "Say what bounds each kernel, and what each change to it would gain",
      .description =
          "Each step of a chain changes the trace, which is simulated again; the step that gains most comes next. "
          "A speed-up is over the step before. A step that the profile cannot judge is named with the counters "
          "that would decide it.",
      .examples = {"portent advise example:demo", "portent advise profile.ncu-rep --device mi300x --keep-results"},
      .options = options,
      .run = [arguments] { return run_advise(*arguments); },
  };
}

}  // namespace portent
