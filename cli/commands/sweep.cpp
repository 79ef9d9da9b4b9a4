#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "api/support/checks.hpp"
#include "api/support/sweep_asked.hpp"
#include "base/io/output_file.hpp"
#include "base/io/process.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "cli/parsing/options.hpp"
#include "cli/parsing/parser.hpp"
#include "cli/support/buying_options.hpp"
#include "cli/support/common_options.hpp"
#include "cli/support/prediction_options.hpp"
#include "cli/support/suite_options.hpp"
#include "cli/support/sweep_output.hpp"
#include "sim/files/shard_file.hpp"
#include "sim/sweep/sweep.hpp"

namespace portent {
namespace {

struct SweepArguments : CommonArguments, studies::SweepRequest {
  SweepArguments() { format.clear(); }

  std::string max_slowdown;
  bool intervals = false;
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
      {"--top", &arguments.top, "List the N best variants (10 by default).", "N"},
      {"--rank-by", &arguments.rank_by, "By default time, or energy with --max-slowdown.", "", sweep_rankings},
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

std::optional<double> slowdown_percent_of(std::string_view text) {
  if (text.empty()) return std::nullopt;
  const auto percent = parse_number(text.ends_with('%') ? text.substr(0, text.size() - 1) : text);
  if (!percent) refuse_value("--max-slowdown", text, "give a percentage, such as 5");
  return percent;
}

/// The format decides whether rows are streamed.
sweep::SweepQuestion question_in_format(const SweepArguments& arguments, sweep::SweepFormat format) {
  sweep::SweepQuestion question = question_of(arguments);
  question.heat_maps = format == sweep::SweepFormat::html;
  const bool lists_variants = arguments.top || !arguments.rank_by.empty() || question.pareto || question.max_slowdown;
  question.all_rows = !lists_variants && !question.sensitivity &&
                      (format == sweep::SweepFormat::csv || format == sweep::SweepFormat::jsonl);
  question.intervals = arguments.intervals;
  if (question.intervals && (!question.all_rows || !arguments.shard.empty())) {
    throw UsageError(
        "--intervals is for the streamed rows of a whole sweep",
        "use --format csv or jsonl with no question and no --shard, or give a variant to `portent predict`");
  }
  if (format == sweep::SweepFormat::csv && question.sensitivity && lists_variants) {
    throw UsageError("one CSV table cannot hold both sensitivities and variants",
                     "ask for them one at a time, or use --format json");
  }
  return question;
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

int run_sweep_command(SweepArguments& arguments) {
  std::vector<std::string> more_inputs = arguments.more_traces;
  more_inputs.push_back(arguments.buying.prices);
  // A shard goes into a folder, which is made for it.
  if (arguments.shard.empty()) check_output(arguments.output, arguments, more_inputs);
  const sweep::SweepFormat format =
      sweep_format_of(arguments.format, arguments.output).value_or(sweep::SweepFormat::table);
  sweep::SweepRun run = sweep_run_of(arguments.threads, terminal_listener());
  if (!arguments.shard.empty()) run.shard = parse_shard(arguments.shard);
  arguments.max_slowdown_percent = slowdown_percent_of(arguments.max_slowdown);
  const auto asked = sweep_asked(arguments, arguments, question_in_format(arguments, format), terminal_listener());
  sweep::Sweep& sweep = *asked;
  sweep.outline.command = recorded_command(arguments);
  run.render = [&](const std::vector<sweep::TraceRow>& rows) {
    return sweep::render_sweep_rows(sweep.outline, rows, format);
  };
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
