#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <filesystem>
#include <memory>

#include "base/io/output_file.hpp"
#include "base/io/process.hpp"
#include "base/io/source.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "cli/parsing/options.hpp"
#include "cli/parsing/parser.hpp"
#include "cli/support/common_options.hpp"
#include "cli/support/prediction_options.hpp"
#include "cli/support/price_options.hpp"
#include "cli/support/suite_options.hpp"
#include "cli/support/sweep_output.hpp"
#include "sim/files/shard_file.hpp"
#include "sim/sweep/sweep.hpp"

namespace portent {
namespace {

struct SweepArguments : CommonArguments {
  SweepArguments() { format.clear(); }

  BuyingArguments buying;
  std::vector<std::string> axes;
  std::vector<std::string> more_traces;
  std::vector<std::string> assumed;
  std::optional<std::int64_t> top;
  std::string rank_by;
  bool pareto = false;
  std::string max_slowdown;
  bool sensitivity = false;
  bool intervals = false;
  std::optional<std::int64_t> threads;
  std::string shard;
  std::string output = "-";
};

std::vector<Option> sweep_options(SweepArguments& arguments) {
  Option inputs = inputs_option(arguments);
  inputs.help = "Trace files, one for each program, or the exports of one run.";
  std::vector<Option> options{
      inputs,
      {"--trace", &arguments.more_traces, "Another program to sweep. Answers are for one run of each.", "INPUT"},
      device_option(arguments),
      assume_option(arguments.assumed),
      {"--vary", &arguments.axes,
       "A figure of a descriptor and its values: KEY=FROM:TO:STEP or KEY=A,B,C. With % they are shares of each "
       "device's own.",
       "GRID"},
      bounded({"--top", &arguments.top, "List the N best variants (10 by default).", "N"}, 1, 1e6),
      {"--rank-by",
       &arguments.rank_by,
       "By default time, or energy with --max-slowdown.",
       "",
       {"time", "energy", "cost"}},
      {"--pareto", &arguments.pareto, "List the variants that no other beats in time, energy and cost."},
      {"--max-slowdown", &arguments.max_slowdown,
       "Find each device's settings of least energy within this much more time.", "PERCENT"},
      {"--sensitivity", &arguments.sensitivity, "Show what 1% more of each setting changes."},
      {"--intervals", &arguments.intervals, "Add the 80% interval and the bottleneck to streamed rows; much slower."},
  };
  std::ranges::move(buying_options(arguments.buying), std::back_inserter(options));
  options.insert(options.end(),
                 {threads_option(arguments.threads),
                  {"--shard", &arguments.shard,
                   "Do one part, for `portent merge`: I/N, or `slurm` for this task of a job array.", "I/N"},
                  {"-o,--output", &arguments.output,
                   "Write here in place of standard output. Shards can share a FOLDER/.", "FILE"},
                  sweep_format_option(arguments.format, "By default that of the output's extension, or else a table."),
                  also_option(arguments),
                  range_option(arguments),
                  reference_option(arguments),
                  catalog_option(arguments),
                  constants_option(arguments)});
  return options;
}

/// Without what differs between a single run and its shards, since their pages must have the same bytes.
std::string recorded_command(SweepArguments arguments) {
  arguments.threads.reset();
  arguments.shard.clear();
  arguments.format.clear();
  arguments.output = "PAGE.html";
  std::vector<std::string> words{"portent", "sweep"};
  for (const Option& option : sweep_options(arguments)) std::ranges::move(words_of(option), std::back_inserter(words));
  return printable(shell_line(words));
}

std::optional<double> slowdown_of(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto percent = parse_number(text.ends_with('%') ? text.substr(0, text.size() - 1) : text);
  if (percent && *percent >= 0) return *percent / 100;
  throw UsageError(fmt::format("--max-slowdown cannot be {}", quote(text)), "give a percentage, such as 5");
}

sweep::SweepQuestion question_of(const SweepArguments& arguments, sweep::SweepFormat format) {
  sweep::SweepQuestion question{.pareto = arguments.pareto,
                                .max_slowdown = slowdown_of(arguments.max_slowdown),
                                .sensitivity = arguments.sensitivity,
                                .heat_maps = format == sweep::SweepFormat::html};
  const bool lists_variants = arguments.top || !arguments.rank_by.empty() || question.pareto || question.max_slowdown;
  question.all_rows = !lists_variants && !question.sensitivity &&
                      (format == sweep::SweepFormat::csv || format == sweep::SweepFormat::jsonl);
  question.intervals = arguments.intervals;
  if (question.intervals && (!question.all_rows || !arguments.shard.empty())) {
    throw UsageError(
        "--intervals is for the streamed rows of a whole sweep",
        "use --format csv or jsonl with no question and no --shard, or give a variant to `portent predict`");
  }
  question.top = arguments.top.value_or(question.top);
  question.by = procurement::parse_objective(arguments.rank_by)
                    .value_or(question.max_slowdown ? procurement::Objective::energy : procurement::Objective::time);
  if (format == sweep::SweepFormat::csv && question.sensitivity && lists_variants) {
    throw UsageError("one CSV table cannot hold both sensitivities and variants",
                     "ask for them one at a time, or use --format json");
  }
  if (arguments.buying.prices.empty() &&
      (question.by == procurement::Objective::cost || arguments.buying.figures.budget)) {
    throw UsageError("a cost needs prices, and none is ever assumed", "give --prices CSV, or rank by time or energy");
  }
  return question;
}

bool is_trace_file(const std::string& path) {
  std::error_code failure;
  return std::filesystem::is_regular_file(path, failure) &&
         Source::open(path).head().find("\"portent-trace\"") != std::string_view::npos;
}

/// Trace files are whole programs. With any export among them, the inputs are views of one run.
std::vector<std::vector<std::string>> inputs_by_program(const SweepArguments& arguments) {
  std::vector<std::vector<std::string>> programs;
  if (std::ranges::all_of(arguments.inputs, is_trace_file)) {
    for (const std::string& path : arguments.inputs) programs.push_back({path});
  } else {
    programs.push_back(arguments.inputs);
  }
  for (const std::string& path : arguments.more_traces) programs.push_back({path});
  refuse_also_among(programs.size(), arguments);
  return programs;
}

/// The traces that the sweep's runs refer to.
std::deque<Trace> add_runs(sweep::Sweep& sweep, const SweepArguments& arguments, const Catalog& catalog,
                           const Constants& constants) {
  std::deque<Trace> traces;
  for (const std::vector<std::string>& inputs : inputs_by_program(arguments)) {
    Trace& trace = traces.emplace_back(trace_of(
        {.inputs = inputs, .reference = arguments.reference, .also = arguments.also, .ranges = arguments.ranges},
        catalog));
    trace.timeline.reset();
    const PreparedRun& run = sweep.runs.emplace_back(prepare_run(trace, catalog, constants));
    std::ranges::for_each(run.notes(), note);
    std::ranges::for_each(advice::supposition_notes(run, sweep.suppositions), note);
    const double needed = trace.peak_memory_bytes.value_or(0);
    if (std::ranges::any_of(sweep.devices,
                            [&](const Device& device) { return device.settings.memory_gib * gibi < needed; })) {
      note(fmt::format("variants that cannot hold the run's {} of memory are left out",
                       format_quantity(needed, Dimension::bytes)));
    }
    sweep.outline.traces.push_back(printable(join(inputs, " + ")));
    sweep.outline.kernels += std::ssize(run.kernels());
  }
  return traces;
}

/// Warns of a supposition that changes no kernel of any program on any device.
void check_swept_suppositions(const sweep::Sweep& sweep) {
  std::vector<const Trace*> traces(sweep.runs.size());
  std::ranges::transform(sweep.runs, traces.begin(), [](const PreparedRun& run) { return &run.trace(); });
  advice::check_patterns(traces, sweep.suppositions);
  std::vector<bool> has_effect(sweep.suppositions.size());
  for (const Device& device : sweep.devices) {
    for (const PreparedRun& run : sweep.runs) {
      if (std::ranges::count(has_effect, false) == 0) return;
      const std::vector<bool> here = advice::suppose_on(run, device, sweep.suppositions).has_effect;
      for (std::size_t s = 0; s < here.size(); ++s) has_effect[s] = has_effect[s] || here[s];
    }
  }
  std::ranges::for_each(advice::idle_warnings(sweep.suppositions, has_effect), warn);
}

/// Everything that can be refused is checked before the traces are read.
sweep::Sweep sweep_asked(const SweepArguments& arguments, sweep::SweepFormat format, const Catalog& catalog) {
  sweep::Sweep sweep{.outline = {.question = question_of(arguments, format)},
                     .assumptions = assumptions_of(arguments.buying),
                     .suppositions = suppositions_of(arguments.assumed)};
  std::vector<sweep::Axis> axes(arguments.axes.size());
  std::ranges::transform(arguments.axes, axes.begin(), sweep::parse_axis);
  sweep.devices = without_repeats(select_devices(catalog, arguments.devices));
  sweep.outline.grid = sweep::make_grid(sweep.devices, std::move(axes));
  sweep.prices = prices_at(arguments.buying.prices, catalog);
  sweep.outline.has_prices = !sweep.prices.offers.empty();
  sweep.outline.currency = sweep.prices.currency;
  sweep.outline.command = recorded_command(arguments);
  for (const Device& device : sweep.devices) sweep.outline.device_names.push_back(printable(device.name));
  return sweep;
}

bool holds_finished_shard(const std::string& path, const sweep::ShardHeader& header) {
  std::error_code failure;
  if (!std::filesystem::is_regular_file(path, failure)) return false;
  try {
    const sweep::ShardHeader found = sweep::read_shard_file(path).header;
    return found.fingerprint == header.fingerprint && found.shard == header.shard;
  } catch (const Error&) {
    return false;
  }
}

void run_one_shard(const sweep::Sweep& sweep, sweep::SweepRun run, sweep::SweepFormat format,
                   const SweepArguments& arguments) {
  const sweep::ShardHeader header{sweep::fingerprint_of(sweep, format, program_version()), run.shard, format,
                                  sweep.outline};
  const std::string path = shard_path(arguments.output, run.shard);
  if (holds_finished_shard(path, header)) return note(fmt::format("{} is finished already", path));
  sweep::ShardWriter file(path, header);
  run.write = [&](std::string_view rows) { file.write_rows(rows); };
  file.finish(sweep::run_sweep(sweep, run));
}

void run_whole_sweep(const sweep::Sweep& sweep, sweep::SweepRun run, sweep::SweepFormat format,
                     const std::string& path) {
  OutputFile file(path);
  if (sweep.outline.question.all_rows) file.write(sweep::sweep_rows_header(sweep.outline, format));
  run.write = [&](std::string_view rows) { file.write(rows); };
  finish_sweep_output(file, path == "-", sweep.outline, sweep::run_sweep(sweep, run), format);
}

int run_sweep_command(const SweepArguments& arguments) {
  for (const auto& inputs : {profile_files(arguments), arguments.more_traces, {arguments.buying.prices}})
    refuse_to_overwrite_inputs(arguments.output, inputs);
  const sweep::SweepFormat format =
      sweep_format_of(arguments.format, arguments.output).value_or(sweep::SweepFormat::table);
  sweep::SweepRun run{.shard = arguments.shard.empty() ? sweep::Shard{} : parse_shard(arguments.shard),
                      .threads = static_cast<int>(std::min<std::int64_t>(arguments.threads.value_or(0), 1 << 16))};
  const Constants constants = constants_of(arguments);
  const Catalog catalog = catalog_of(arguments);
  sweep::Sweep sweep = sweep_asked(arguments, format, catalog);
  const std::deque<Trace> traces = add_runs(sweep, arguments, catalog, constants);
  check_swept_suppositions(sweep);
  run.render = [&](const std::vector<sweep::TraceRow>& rows) {
    return sweep::render_sweep_rows(sweep.outline, rows, format);
  };
  run.on_progress = [](double share) { show_progress("sweeping", share); };
  if (arguments.shard.empty()) {
    run_whole_sweep(sweep, run, format, arguments.output);
  } else {
    run_one_shard(sweep, run, format, arguments);
  }
  return 0;
}

}  // namespace

Command sweep_command() {
  const auto arguments = std::make_shared<SweepArguments>();
  return {
      .name = "sweep",
      .summary = "Predict over a grid of devices and settings",
      .description =
          "Runs the replay model on every device with every combination of the varied settings, and answers "
          "with the best variants. As CSV or JSON Lines with no question asked, it streams every row. Times are kernel "
          "times.",
      .examples = {"portent sweep example:demo --device h100-sxm --vary sms=60:160:4 --vary "
                   "bandwidth_gbs=2000:8000:500 --top 5",
                   "portent sweep example:demo --device a100-sxm4-80gb --vary core_mhz=600:1410:15 --max-slowdown 5",
                   "portent sweep example:demo --device all --vary power_limit_w=50%:100%:5% -o rows.csv"},
      .options = sweep_options(*arguments),
      .run = [arguments] { return run_sweep_command(*arguments); },
  };
}

}  // namespace portent
