#include <fmt/format.h>

#include <memory>

#include "base/error.hpp"
#include "base/io/output_file.hpp"
#include "cli/command.hpp"
#include "cli/support/common_options.hpp"
#include "cli/support/terminal.hpp"
#include "emulate/launcher/run_program.hpp"
#include "report/show/trace_summary.hpp"
#include "traces/file/trace_file.hpp"

namespace portent {
namespace {

struct EmulateArguments : CommonArguments {
  emulation::ProgramRequest request;
  std::string output;
  std::string device = "h100-sxm";
  std::optional<double> budget_s;
};

int run_emulate(EmulateArguments& arguments) {
  emulation::ProgramRequest& request = arguments.request;
  if (arguments.output == "-") throw UsageError("standard output is the program's own", "give -o a file");
  check_output(arguments.output, {.catalogs = arguments.catalogs, .devices = {arguments.device}});
  refuse_to_overwrite_inputs(arguments.output, request.command);
  request.budget_s = arguments.budget_s.value_or(request.budget_s);
  request.catalogs = catalog_paths(arguments);
  const Device device = find_device(catalog_of(arguments), arguments.device);
  OutputFile output(arguments.output);

  const emulation::ProgramRun run = emulation::run_program(request, device);
  if (run.trace) {
    output.write(trace_to_json(*run.trace));
    output.commit();
    note(fmt::format("wrote {}: {}", arguments.output, trace_headline(*run.trace)));
  } else if (!run.has_failed) {
    print_error(run.called_cuda
                    ? "the program launched no kernel, so there is no trace; check its output and its arguments"
                    : "no CUDA call reached the emulator, so there is no trace; if the program makes any, link it "
                      "and its libraries with nvcc -cudart shared");
  }
  return run.status == 0 && (run.has_failed || !run.trace) ? 1 : run.status;
}

}  // namespace

Command emulate_command() {
  const auto arguments = std::make_shared<EmulateArguments>();
  return {
      .name = "emulate",
      .summary = "Trace a whole CUDA or HIP program, with no GPU",
      .description =
          "Runs a program that was built with -cudart shared on the CPU, in place of the CUDA runtime, and writes its "
          "launches, copies and waits as a trace. Sources are built first. The output and the exit status are the "
          "program's own.",
      .examples = {"portent emulate -o app.json -- ./app --size 512",
                   "portent emulate -o app.json -- main.cu solver.cu 512"},
      .options =
          {
              required({"COMMAND", &arguments->request.command,
                        "The program, or its .cu, .cpp or .hip sources, and its arguments."}),
              required({"-o,--output", &arguments->output, "The trace to write.", "TRACE"}),
              {"-d,--device", &arguments->device, "The GPU that the program is told it has (default h100-sxm).",
               "SPEC"},
              bounded({"--budget", &arguments->budget_s,
                       fmt::format("Seconds of emulation, after which launches are only sampled (default {}).",
                                   emulation::default_budget_s),
                       "SECONDS"},
                      0, 1e7),
              {"--nvcc", &arguments->request.nvcc_options, "An option for building sources, as in --nvcc=-lcublas.",
               "OPTION"},
              catalog_option(*arguments),
          },
      .run = [arguments] { return run_emulate(*arguments); },
  };
}

}  // namespace portent
