#include "cli/support/common_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <system_error>

#include "base/error.hpp"
#include "base/text.hpp"
#include "devices/spec.hpp"
#include "sim/files/files.hpp"
#include "traces/import/import.hpp"

namespace portent {
namespace {

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// `--device t4 l4` makes l4 an input.
void refuse_devices_as_inputs(const std::vector<std::string>& inputs, const Catalog& catalog) {
  for (const std::string& input : inputs) {
    std::error_code unreadable;
    const bool is_device =
        std::ranges::find(catalog.devices, split_spec(input).device, &Device::id) != catalog.devices.end();
    if (is_device && !std::filesystem::exists(input, unreadable)) {
      throw UsageError(fmt::format("{} is a GPU, not a file", quote(input)), "write --device before each GPU");
    }
  }
}

}  // namespace

Option inputs_option(CommonArguments& arguments) {
  return required(
      {"INPUT", &arguments.inputs,
       "A trace, a profiler's export or output folder, '-' for standard input, or a built-in example such as "
       "example:demo. Several inputs of one run are merged."});
}

Option reference_option(CommonArguments& arguments) {
  return {"--reference", &arguments.reference, "The GPU that was profiled, where the input does not name it.", "SPEC"};
}

Option also_option(CommonArguments& arguments) {
  return {"--also", &arguments.also,
          "A profile of the same run on another GPU or at other clocks, which narrows the predictions. Repeatable.",
          "FILE"};
}

Option range_option(CommonArguments& arguments) {
  return {"--range", &arguments.ranges,
          "Keep only the work of the NVTX ranges, profiler steps or annotations that match; `show` lists them. "
          "Repeatable.",
          "NAME"};
}

Option catalog_option(CommonArguments& arguments) {
  return {"--catalog", &arguments.catalogs,
          "More GPUs: a folder of device files, one such file, or gpuroofperf's CSV. Repeatable.", "DIR"};
}

Option device_option(CommonArguments& arguments) {
  return {"-d,--device", &arguments.devices,
          "A target GPU: an id, a profiler's name, a path, a tag, a glob or 'all', with optional overrides, as in "
          "v100-pcie:core_mhz=945,mem_mhz=877. Repeatable.",
          "SPEC"};
}

Option constants_option(CommonArguments& arguments) {
  return {"--constants", &arguments.constants,
          "The model's constants, calibrated on your own measurements, in place of the built-in ones.", "FILE"};
}

Option format_option(CommonArguments& arguments) {
  return {"--format", &arguments.format, "How to print the result; a table by default.", "", {"table", "csv", "json"}};
}

std::string user_catalog_dir() {
  const std::string config_home = environment_value("XDG_CONFIG_HOME");
  const std::filesystem::path base = config_home.empty() ? std::filesystem::path(environment_value("HOME")) / ".config"
                                                         : std::filesystem::path(config_home);
  return (base / "portent" / "devices").string();
}

std::vector<std::string> catalog_paths(const CommonArguments& arguments) {
  std::vector<std::string> paths = arguments.catalogs;
  std::error_code unreadable;
  if (std::filesystem::is_directory(user_catalog_dir(), unreadable)) paths.insert(paths.begin(), user_catalog_dir());
  return paths;
}

Catalog catalog_of(const CommonArguments& arguments) { return load_catalog(catalog_paths(arguments)); }

Trace trace_of(const CommonArguments& arguments, const Catalog& catalog) {
  refuse_devices_as_inputs(arguments.inputs, catalog);
  const auto on_progress = [](const std::string& file, double share) {
    show_progress(fmt::format("reading {}", std::filesystem::path(file).filename().string()), share);
  };
  Trace trace =
      import_trace(arguments.inputs, {arguments.reference, &catalog, on_progress, arguments.also, arguments.ranges});
  show_progress("", 1);
  for (const std::string& line : trace.notes) warn(line);
  return trace;
}

std::vector<std::string> profile_files(const CommonArguments& arguments) {
  std::vector<std::string> files = arguments.inputs;
  files.insert(files.end(), arguments.also.begin(), arguments.also.end());
  return files;
}

Constants constants_of(const CommonArguments& arguments) {
  return arguments.constants.empty() ? builtin_constants() : read_constants(Source::open(arguments.constants));
}

Format format_of(const CommonArguments& arguments) {
  if (arguments.format == "json") return Format::json;
  return arguments.format == "csv" ? Format::csv : Format::table;
}

}  // namespace portent
