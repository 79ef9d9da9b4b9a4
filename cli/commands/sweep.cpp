#include "sim/sweep/sweep.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "base/number.hpp"
#include "base/text.hpp"
#include "cli/buying.hpp"
#include "cli/common.hpp"
#include "cli/help.hpp"
#include "cli/output_path.hpp"
#include "cli/sweep_output.hpp"
#include "report/sweep/shard_file.hpp"
#include "sim/predict.hpp"

namespace portent {
namespace {

constexpr std::int64_t most_top_rows = 1'000'000;

struct SweepArguments : CommonArguments {
  SweepArguments() { format.clear(); }

  BuyingArguments buying;
  std::vector<std::string> axes;
  std::vector<std::string> more_traces;
  std::optional<std::int64_t> top;
  std::string rank_by;
  bool pareto = false;
  std::string max_slowdown;
  bool sensitivity = false;
  std::optional<std::int64_t> threads;
  std::string shard;
  std::string output = "-";
};

std::optional<double> slowdown_of(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto percent = parse_number(text.ends_with('%') ? text.substr(0, text.size() - 1) : text);
  if (percent && *percent >= 0) return *percent / 100;
  throw UsageError(fmt::format("--max-slowdown cannot be {}", quote(text)), "give a percentage, such as 5");
}

SweepQuestion question_of(const SweepArguments& arguments, SweepFormat format) {
  if (arguments.top && (*arguments.top < 1 || *arguments.top > most_top_rows)) {
    throw UsageError(fmt::format("--top cannot be {}", *arguments.top),
                     fmt::format("give 1 to {}, or leave it out to stream every row as CSV", most_top_rows));
  }
  SweepQuestion question{.pareto = arguments.pareto,
                         .max_slowdown = slowdown_of(arguments.max_slowdown),
                         .sensitivity = arguments.sensitivity,
                         .heat_maps = format == SweepFormat::html};
  const bool lists_variants = arguments.top || !arguments.rank_by.empty() || question.pareto || question.max_slowdown;
  question.all_rows =
      !lists_variants && !question.sensitivity && (format == SweepFormat::csv || format == SweepFormat::jsonl);
  question.top = arguments.top.value_or(question.top);
  question.by =
      parse_objective(arguments.rank_by).value_or(question.max_slowdown ? Objective::energy : Objective::time);
  if (format == SweepFormat::csv && question.sensitivity && lists_variants) {
    throw UsageError("one CSV table cannot hold both sensitivities and variants",
                     "ask for them one at a time, or use --format json");
  }
  if (arguments.buying.prices.empty() && (question.by == Objective::cost || arguments.buying.figures.budget)) {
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
  return programs;
}

void add_swept_trace(Sweep& sweep, CommonArguments arguments, std::vector<std::string> inputs, const Catalog& catalog) {
  arguments.inputs = std::move(inputs);
  SweptTrace swept{trace_of(arguments, catalog)};
  swept.trace.timeline.reset();
  if (const auto reference = reference_of(swept.trace, catalog)) {
    swept.reference = reference->device;
    std::ranges::for_each(reference->notes, note);
  }
  sweep.outline.traces.push_back(printable(join(arguments.inputs, " + ")));
  sweep.outline.kernels += std::ssize(swept.trace.kernels);
  sweep.traces.push_back(std::move(swept));
}

/// Everything that can be refused is checked before the traces are read.
Sweep sweep_asked(const SweepArguments& arguments, SweepFormat format) {
  Sweep sweep{.outline = {.question = question_of(arguments, format)}, .assumptions = assumptions_of(arguments.buying)};
  std::vector<Axis> axes(arguments.axes.size());
  std::ranges::transform(arguments.axes, axes.begin(), parse_axis);
  const Catalog catalog = catalog_of(arguments);
  sweep.devices = without_repeats(select_devices(catalog, arguments.devices));
  sweep.outline.grid = make_grid(sweep.devices, std::move(axes));
  sweep.prices = prices_at(arguments.buying.prices, catalog);
  sweep.outline.has_prices = !sweep.prices.offers.empty();
  sweep.outline.currency = sweep.prices.currency;
  for (const std::vector<std::string>& inputs : inputs_by_program(arguments))
    add_swept_trace(sweep, arguments, inputs, catalog);
  return sweep;
}

bool holds_finished_shard(const std::string& path, const ShardHeader& header) {
  std::error_code failure;
  if (!std::filesystem::is_regular_file(path, failure)) return false;
  try {
    const ShardHeader found = read_shard_file(path).header;
    return found.fingerprint == header.fingerprint && found.shard == header.shard;
  } catch (const Error&) {
    return false;
  }
}

void run_one_shard(const Sweep& sweep, SweepRun run, SweepFormat format, const SweepArguments& arguments) {
  const std::string constants = arguments.constants.empty() ? "" : Source::open(arguments.constants).read_all();
  const ShardHeader header{fingerprint_of(sweep, format, fmt::format("{}\n{}", program_version(), constants)),
                           run.shard, format, sweep.outline};
  const std::string path = shard_path(arguments.output, run.shard);
  if (holds_finished_shard(path, header)) return note(fmt::format("{} is finished already", path));
  ShardWriter file(path, header);
  run.write = [&](std::string_view rows) { file.write_rows(rows); };
  file.finish(run_sweep(sweep, run));
}

void run_whole_sweep(const Sweep& sweep, SweepRun run, SweepFormat format, const std::string& path) {
  OutputFile file(path);
  if (sweep.outline.question.all_rows) file.write(sweep_rows_header(sweep.outline, format));
  run.write = [&](std::string_view rows) { file.write(rows); };
  finish_sweep_output(file, path == "-", sweep.outline, run_sweep(sweep, run), format);
}

int run_sweep_command(const SweepArguments& arguments) {
  if (arguments.threads.value_or(1) < 1)
    throw UsageError(fmt::format("--threads cannot be {}", *arguments.threads), "give 1 or more");
  for (const auto& inputs : {arguments.inputs, arguments.more_traces, {arguments.buying.prices}})
    refuse_to_overwrite_inputs(arguments.output, inputs);
  const SweepFormat format = sweep_format_of(arguments.format, arguments.output).value_or(SweepFormat::table);
  SweepRun run{.shard = arguments.shard.empty() ? Shard{} : parse_shard(arguments.shard),
               .threads = static_cast<int>(std::min<std::int64_t>(arguments.threads.value_or(0), 1 << 16))};
  const auto constants = constants_of(arguments);
  Sweep sweep = sweep_asked(arguments, format);
  sweep.constants = constants.get();
  run.render = [&](const std::vector<TraceRow>& rows) { return render_sweep_rows(sweep.outline, rows, format); };
  run.on_progress = [](double share) { show_progress("sweeping", share); };
  if (arguments.shard.empty()) {
    run_whole_sweep(sweep, run, format, arguments.output);
  } else {
    run_one_shard(sweep, run, format, arguments);
  }
  return 0;
}

std::vector<Option> sweep_options(SweepArguments& arguments) {
  Option inputs = inputs_option(arguments);
  inputs.help = "Trace files, one for each program, or the exports of one run.";
  std::vector<Option> options{
      inputs,
      {"--trace", &arguments.more_traces, "Another program to sweep. Answers are for one run of each.", "INPUT"},
      device_option(arguments),
      {"--vary", &arguments.axes,
       "A setting and its values: KEY=FROM:TO:STEP or KEY=A,B,C. With % they are shares of each device's own.", "GRID"},
      {"--top", &arguments.top, "List the N best variants (10 by default).", "N"},
      {"--rank-by",
       &arguments.rank_by,
       "By default time, or energy with --max-slowdown.",
       "",
       {"time", "energy", "cost"}},
      {"--pareto", &arguments.pareto, "List the variants that no other beats in time, energy and cost."},
      {"--max-slowdown", &arguments.max_slowdown,
       "Find each device's settings of least energy within this much more time.", "PERCENT"},
      {"--sensitivity", &arguments.sensitivity, "Show what 1% more of each setting changes."},
  };
  std::ranges::move(buying_options(arguments.buying), std::back_inserter(options));
  options.insert(options.end(),
                 {{"--threads", &arguments.threads, "By default all cores. The output does not depend on it.", "N"},
                  {"--shard", &arguments.shard,
                   "Do one part, for `portent merge`: I/N, or `slurm` for this task of a job array.", "I/N"},
                  {"-o,--output", &arguments.output,
                   "Write here in place of standard output. Shards can share a FOLDER/.", "FILE"},
                  sweep_format_option(arguments.format, "By default that of the output's extension, or else a table."),
                  reference_option(arguments),
                  catalog_option(arguments),
                  constants_option(arguments)});
  return options;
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
