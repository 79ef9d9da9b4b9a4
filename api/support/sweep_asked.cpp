#include "api/support/sweep_asked.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <filesystem>

#include "api/support/buying.hpp"
#include "api/support/checks.hpp"
#include "api/support/inputs.hpp"
#include "base/io/source.hpp"
#include "base/text.hpp"
#include "report/sweep/sweep_view.hpp"
#include "traces/file/trace_file.hpp"
#include "traces/weights.hpp"

namespace portent {
namespace {

struct OwningSweep : sweep::Sweep {
  Constants constants;
  std::deque<Trace> traces;
};

bool is_trace_file(const std::string& path) {
  std::error_code failure;
  return std::filesystem::is_regular_file(path, failure) && is_trace_json(Source::open(path).head());
}

/// Traces are whole programs. With any export among them, the inputs are views of one run.
std::vector<std::vector<std::string>> inputs_by_program(const studies::Inputs& inputs,
                                                        const std::vector<std::string>& more_traces) {
  const auto is_trace = [&](const std::string& name) { return inputs.traces.contains(name) || is_trace_file(name); };
  std::vector<std::vector<std::string>> programs;
  if (std::ranges::all_of(inputs.inputs, is_trace)) {
    for (const std::string& path : inputs.inputs) programs.push_back({path});
  } else {
    programs.push_back(inputs.inputs);
  }
  for (const std::string& path : more_traces) programs.push_back({path});
  refuse_also_among(programs.size(), inputs);
  return programs;
}

void add_run(OwningSweep& sweep, const studies::Inputs& program, const Catalog& catalog,
             const studies::Listener& listener) {
  Trace& trace = sweep.traces.emplace_back(trace_of(program, catalog, listener));
  trace.timeline.reset();
  const PreparedRun& run = sweep.runs.emplace_back(prepare_run(trace, catalog, sweep.constants));
  std::ranges::for_each(run.notes(), listener.note);
  std::ranges::for_each(advice::supposition_notes(run, sweep.suppositions), listener.note);
  const double needed =
      (sweep.suppositions.empty()
           ? trace.peak_memory_bytes
           : memory_needed(trace, advice::suppose_on(run, sweep.devices.front(), sweep.suppositions).kernels))
          .value_or(0);
  if (std::ranges::any_of(sweep.devices,
                          [&](const Device& device) { return device.settings.memory_gib * gibi < needed; })) {
    listener.note(fmt::format("variants that cannot hold the run's {} of memory are left out",
                              format_quantity(needed, Dimension::bytes)));
  }
  sweep.outline.traces.push_back(printable(join(program.inputs, " + ")));
  sweep.outline.kernels += std::ssize(run.kernels());
}

/// Warns of a supposition that changes no kernel of any program on any device.
void check_swept_suppositions(const sweep::Sweep& sweep, const studies::Listener& listener) {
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
  std::ranges::for_each(advice::idle_warnings(sweep.suppositions, has_effect), listener.warn);
}

void set_grid(sweep::Sweep& sweep, const std::vector<std::string>& specs, const std::vector<std::string>& varied,
              const Catalog& catalog) {
  std::vector<sweep::Axis> axes(varied.size());
  std::ranges::transform(varied, axes.begin(), sweep::parse_axis);
  sweep.devices = without_repeats(select_devices(catalog, specs));
  sweep.outline.grid = sweep::make_grid(sweep.devices, std::move(axes));
  for (const Device& device : sweep.devices) sweep.outline.device_names.push_back(printable(device.name));
}

}  // namespace

sweep::SweepQuestion question_of(const studies::SweepRequest& request) {
  using procurement::Objective;
  check_bounds("--top", request.top, 1, 1e6);
  check_bounds("--max-slowdown", request.max_slowdown_percent, 0);
  sweep::SweepQuestion question{.pareto = request.pareto, .sensitivity = request.sensitivity};
  if (request.max_slowdown_percent) question.max_slowdown = *request.max_slowdown_percent / 100;
  question.top = request.top.value_or(question.top);
  question.by = objective_of(request.rank_by, sweep_rankings)
                    .value_or(question.max_slowdown ? Objective::energy : Objective::time);
  if (request.buying.prices.empty() && (question.by == Objective::cost || request.buying.figures.budget))
    throw UsageError("a cost needs prices, and none is ever assumed", "give --prices CSV, or rank by time or energy");
  return question;
}

sweep::SweepRun sweep_run_of(std::optional<std::int64_t> threads, const studies::Listener& listener) {
  check_bounds("--threads", threads, 1);
  return {.threads = static_cast<int>(std::min<std::int64_t>(threads.value_or(0), 1 << 16)),
          .on_progress = [progress = listener.progress](double share) { progress("sweeping", share); }};
}

std::shared_ptr<sweep::Sweep> sweep_asked(const studies::Inputs& inputs, const studies::SweepRequest& request,
                                          const sweep::SweepQuestion& question, const studies::Listener& listener) {
  require_inputs(inputs);
  const auto sweep = std::make_shared<OwningSweep>();
  sweep->outline.question = question;
  sweep->assumptions = assumptions_of(request.buying);
  sweep->suppositions = suppositions_of(request.assumed);
  sweep->constants = constants_of(inputs);
  const Catalog catalog = catalog_of(inputs);
  set_grid(*sweep, inputs.devices, request.axes, catalog);
  sweep->prices = prices_at(request.buying.prices, catalog);
  sweep->outline.has_prices = !sweep->prices.offers.empty();
  sweep->outline.currency = sweep->prices.currency;

  studies::Inputs program = inputs;
  for (const std::vector<std::string>& names : inputs_by_program(inputs, request.more_traces)) {
    program.inputs = names;
    add_run(*sweep, program, catalog, listener);
  }
  check_swept_suppositions(*sweep, listener);
  return sweep;
}

void tell_failures(const sweep::SweepOutline& outline, const sweep::SweepResult& result,
                   const studies::Listener& listener) {
  const std::vector<std::string> failures = sweep::failure_lines(outline, result);
  if (result.evaluated == 0) {
    throw Error("no variant could be evaluated" + (failures.empty() ? "" : ": " + printable(failures.front())), "");
  }
  std::ranges::for_each(failures, listener.warn);
}

}  // namespace portent
