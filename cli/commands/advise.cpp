#include <memory>

#include "cli/support/advice_options.hpp"
#include "report/advice/views.hpp"

namespace portent {
namespace {

int run_advise(const TuningArguments& arguments) {
  const auto top = static_cast<std::size_t>(*arguments.top);
  const Catalog catalog = catalog_of(arguments);
  std::optional<Device> target;
  if (!arguments.devices.empty()) target = only_device(catalog, arguments.devices, "--device");
  const Constants constants = constants_of(arguments);
  const Trace trace = trace_of(arguments, catalog);
  const advice::Advice advice =
      advice::advise(prepare_run(trace, catalog, constants), catalog, target ? &*target : nullptr,
                     {.top = top, .chain = {.keep_results = arguments.keep_results}});
  for (const std::string& line : advice.notes) note(line);
  const Format format = format_of(arguments);
  if (format == Format::json) {
    JsonWriter json;
    advice::write_advice(json, trace, advice);
    print(json.take());
  } else {
    print(format == Format::csv ? advice::advice_csv(trace, advice)
                                : advice::advice_text(trace, advice, output_style()));
  }
  return 0;
}

}  // namespace

Command advise_command() {
  const auto arguments = std::make_shared<TuningArguments>();
  std::vector<Option> options{
      inputs_option(*arguments),
      {"-d,--device", &arguments->devices, "The GPU to tune for; by default the profiled one.", "SPEC"},
      bounded({"--top", &arguments->top, "Advise on the N longest kernels; 10 by default.", "N"}, 1),
  };
  add_tuning_options(*arguments, options);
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
