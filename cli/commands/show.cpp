#include <memory>

#include "api/views.hpp"
#include "cli/support/common_options.hpp"

namespace portent {
namespace {

int run_show(const CommonArguments& arguments) {
  print(render(studies::show(arguments, terminal_listener()), format_of(arguments), output_style()));
  return 0;
}

}  // namespace

Command show_command() {
  const auto arguments = std::make_shared<CommonArguments>();
  return {
      .name = "show",
      .summary = "List the kernels of a profile with their time and work",
      .description =
          "Figures are totals over a kernel's launches. Launches of one kernel that do different work are "
          "listed apart. A figure that the profile does not hold is shown as '-', never as zero.",
      .examples = {"portent show example:demo", "portent show profile.ncu-rep --format csv"},
      .options = {inputs_option(*arguments), range_option(*arguments), format_option(*arguments),
                  reference_option(*arguments), catalog_option(*arguments)},
      .run = [arguments] { return run_show(*arguments); },
  };
}

}  // namespace portent
