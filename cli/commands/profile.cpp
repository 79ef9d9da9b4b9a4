#include <fmt/format.h>

#include <memory>

#include "api/support/buying.hpp"
#include "base/io/output_file.hpp"
#include "base/io/process.hpp"
#include "base/text.hpp"
#include "cli/profile/export_folder.hpp"
#include "cli/profile/session.hpp"
#include "cli/support/common_options.hpp"
#include "report/show/trace_summary.hpp"
#include "traces/file/trace_file.hpp"

namespace portent {
namespace {

struct ProfileArguments : CommonArguments {
  ProfileRequest request;
  std::string output;
  std::string vendor;
  std::optional<std::int64_t> samples;
  bool dry_run = false;
};

void print_profile_script(const ProfileArguments& arguments, const Toolchain& tools) {
  ProfileRequest request = arguments.request;
  if (request.folder.empty()) request.folder = arguments.output == "-" ? "profile.raw" : arguments.output + ".raw";
  refuse_placeholders(request.folder);
  CommandLine flags{"-o", arguments.output};
  if (!arguments.reference.empty()) flags = followed_by(flags, {"--reference", arguments.reference});
  for (const std::string& catalog : arguments.catalogs) flags = followed_by(flags, {"--catalog", catalog});
  print(profile_script(tools, request, flags));
}

// Whatever can be refused is refused before the program runs, which may take hours.
void profile_program(const ProfileArguments& arguments, const Toolchain& tools) {
  ProfileRequest request = arguments.request;
  const auto program = find_program(request.program.front());
  if (!program)
    throw Error(fmt::format("there is no program {}", quote(request.program.front())),
                "check its path, and that it is executable");
  refuse_to_overwrite_inputs(arguments.output, {*program});
  const Catalog catalog = catalog_of(arguments);
  if (!arguments.reference.empty()) find_device(catalog, arguments.reference);
  ExportFolder folder(request.folder);
  request.folder = folder.path();
  refuse_placeholders(request.folder);
  OutputFile output(arguments.output);

  const Profile profile = collect_profile(tools, request, {.reference = arguments.reference, .catalog = &catalog});
  if (profile.setback && folder.keep()) note(fmt::format("the raw exports are in {}", folder.path()));
  if (profile.trace) {
    for (const std::string& line : profile.trace->notes) warn(line);
    output.write(trace_to_json(*profile.trace));
    output.commit();
    note(fmt::format("wrote {}{}: {}", profile.setback ? "what was collected to " : "", arguments.output,
                     trace_headline(*profile.trace)));
  }
  if (profile.setback) throw Error(profile.setback->problem, profile.setback->remedy);
}

int run_profile(ProfileArguments& arguments) {
  arguments.request.samples = arguments.samples.value_or(1);
  const Toolchain tools = find_toolchain(arguments.vendor, arguments.dry_run);
  if (arguments.request.wants_second_view && !tools.second_view) {
    throw Error("--second-view needs ncu, which can lock the clocks",
                "profile again at a clock that you set yourself, and give that trace with --also");
  }
  for (const std::string& line : tools.warnings) warn(line);
  (arguments.dry_run ? print_profile_script : profile_program)(arguments, tools);
  return 0;
}

std::vector<Option> profile_options(ProfileArguments& arguments) {
  ProfileRequest& request = arguments.request;
  return {
      required({"COMMAND", &request.program, "The program and its arguments."}),
      required({"-o,--output", &arguments.output, "The trace to write, or '-' for standard output.", "TRACE"}),
      {"--dry-run", &arguments.dry_run, "Print the commands, for a job script, and do not run the program."},
      {"--keep", &request.folder, "Keep the raw exports in this new folder.", "DIR"},
      bounded({"--samples", &arguments.samples, "Launches to count of each kernel and shape (default 1).", "N"}, 1,
              1000),
      {"--vendor", &arguments.vendor, "Whose tools to use (default: those installed).", "", vendor_choices},
      {"--clock-control",
       &request.clock_control,
       "How ncu locks the clocks (default none).",
       "",
       {"none", "base", "boost"}},
      {"--second-view", &request.wants_second_view,
       "Time the launches once more at another core clock, and keep that as a further profile. Needs ncu."},
      {"--chip", &request.chip, "With --dry-run on a machine without the GPU: its chip as ncu names it, such as gh100.",
       "CHIP"},
      reference_option(arguments),
      catalog_option(arguments),
  };
}

}  // namespace

Command profile_command() {
  const auto arguments = std::make_shared<ProfileArguments>();
  return {
      .name = "profile",
      .summary = "Run a program under the vendor's profilers and write its trace",
      .description =
          "Runs the program once for a timeline, and again for the counters of a sample of each kernel and shape: with "
          "nsys and ncu on NVIDIA, with rocprofv3 on AMD. The program's output goes to standard error. If a run fails "
          "or is interrupted, what was collected is kept.",
      .examples = {"portent profile -o app.json -- ./app --size 4096",
                   "portent profile -o app.json --dry-run -- python train.py"},
      .options = profile_options(*arguments),
      .run = [arguments] { return run_profile(*arguments); },
  };
}

}  // namespace portent
