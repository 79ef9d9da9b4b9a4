#include "cli/support/common_options.hpp"

namespace portent {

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

Trace trace_of(const CommonArguments& arguments, const Catalog& catalog) {
  return trace_of(arguments, catalog, terminal_listener());
}

Format format_of(const CommonArguments& arguments) {
  if (arguments.format == "json") return Format::json;
  return arguments.format == "csv" ? Format::csv : Format::table;
}

}  // namespace portent
