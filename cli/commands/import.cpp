#include <fmt/format.h>

#include <memory>

#include "base/io/output_file.hpp"
#include "cli/support/common_options.hpp"
#include "report/show/trace_summary.hpp"
#include "traces/file/trace_file.hpp"

namespace portent {
namespace {

struct ImportArguments : CommonArguments {
  std::string output;
};

int run_import(const ImportArguments& arguments) {
  check_output(arguments.output, arguments);
  const Trace trace = trace_of(arguments, catalog_of(arguments));
  write_file(arguments.output, trace_to_json(trace));
  if (arguments.output != "-") note(fmt::format("wrote {}: {}", arguments.output, trace_headline(trace)));
  return 0;
}

}  // namespace

Command import_command() {
  const auto arguments = std::make_shared<ImportArguments>();
  return {
      .name = "import",
      .summary = "Turn profiler exports into one small trace file",
      .description =
          "Every command reads exports directly. A trace gives the same results, loads faster, and is small "
          "enough to keep or send.",
      .examples = {"portent import counters.csv timeline.sqlite -o app.json"},
      .options = {inputs_option(*arguments),
                  required(
                      {"-o,--output", &arguments->output, "The trace to write, or '-' for standard output.", "TRACE"}),
                  also_option(*arguments), range_option(*arguments), reference_option(*arguments),
                  catalog_option(*arguments)},
      .run = [arguments] { return run_import(*arguments); },
  };
}

}  // namespace portent
