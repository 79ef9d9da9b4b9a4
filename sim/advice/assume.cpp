#include "sim/advice/assume.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <numeric>

#include "base/error.hpp"
#include "sim/advice/whole_run.hpp"

namespace portent::advice {
namespace {

std::optional<RunStep> run_step_of(const Supposition& supposition) {
  for (const RunStep& step : registered_run_steps()) {
    if (step.recipe.id == supposition.name) return step;
  }
  return std::nullopt;
}

/// Gives whether it saved any time.
bool apply_run_step(const RunStep& step, const Trace& trace, DevicePrediction& result) {
  if (!result.application) return false;
  const Saving saving = step.judge(*trace.timeline, *result.application, result.device);
  take_off(saving, *result.application);
  const double kept = result.application->wall_s / result.wall_s->value;
  Range& wall_s = *result.wall_s;
  wall_s.value *= kept;
  if (wall_s.low && wall_s.high) wall_s = {wall_s.value, *wall_s.low * kept, *wall_s.high * kept};
  return saving.seconds > 0;
}

Prediction predict_one_supposing(const PreparedRun& run, const Device& target,
                                 const std::vector<Supposition>& suppositions, PredictOptions options) {
  SupposedKernels supposed = suppose_on(run, target, suppositions);
  const auto is_run_step = [](const Supposition& supposition) { return run_step_of(supposition).has_value(); };
  options.keep_placements = options.keep_placements || std::ranges::any_of(suppositions, is_run_step);
  options.changed = &supposed.kernels;
  options.host_factor *= supposed.host_factor;
  Prediction prediction = predict_run(run, {target}, options);
  DevicePrediction& result = prediction.devices.front();
  for (std::size_t s = 0; s < suppositions.size(); ++s) {
    if (const std::optional<RunStep> step = run_step_of(suppositions[s]))
      supposed.has_effect[s] = apply_run_step(*step, run.trace(), result);
  }
  std::ranges::move(idle_warnings(suppositions, supposed.has_effect), std::back_inserter(result.warnings));
  return prediction;
}

void compare_with(const WholeRun& baseline, Prediction& prediction) {
  const std::vector<double>& times_s = baseline.times_s();
  const double sum_s = std::accumulate(times_s.begin(), times_s.end(), 0.0);
  if (prediction.baseline_wall_s) prediction.baseline_wall_s = baseline.whole_s(times_s);
  for (DevicePrediction& device : prediction.devices) {
    if (device.speedup) device.speedup = sum_s / device.time_s->value;
    for (std::size_t i = 0; i < times_s.size(); ++i) {
      if (device.kernels[i].baseline_s) device.kernels[i].baseline_s = times_s[i];
    }
  }
  prediction.notes.push_back(fmt::format("speed-ups are over {} with the same work, where the kernels would take {}",
                                         baseline.device().spec, format_quantity(sum_s, Dimension::seconds)));
}

void add_device(Prediction& all, Prediction one) {
  if (all.devices.empty()) {
    all = std::move(one);
  } else {
    all.devices.push_back(std::move(one.devices.front()));
  }
}

}  // namespace

Prediction predict_part_supposing(const PreparedRun& run, const std::vector<Device>& targets,
                                  const std::vector<Supposition>& suppositions, const PredictOptions& options) {
  if (suppositions.empty() || targets.empty()) return predict_run(run, targets, options);
  Prediction all;
  for (const Device& target : targets) {
    Prediction one = predict_one_supposing(run, target, suppositions, options);
    add_device(all, std::move(one));
  }
  std::ranges::move(supposition_notes(run, suppositions), std::back_inserter(all.notes));
  const auto baseline = all.reference_time_s ? scaled_baseline(run, suppositions) : std::nullopt;
  if (baseline) compare_with(WholeRun(run, nullptr, &*baseline), all);
  return all;
}

Prediction predict_supposing(const PreparedRun& run, const std::vector<Device>& targets,
                             const std::vector<Supposition>& suppositions, const PredictOptions& options) {
  check_patterns({&run.trace()}, suppositions);
  for (const Supposition& supposition : suppositions) {
    if (options.keep_placements && run_step_of(supposition))
      throw UsageError(fmt::format("a timeline cannot show {}", supposition.name), "leave out --timeline");
  }
  return predict_part_supposing(run, targets, suppositions, options);
}

Prediction predict_keeping(const PreparedRun& run, const std::vector<Device>& targets,
                           const std::vector<Supposition>& suppositions, const std::vector<std::size_t>& kept,
                           const PredictOptions& options) {
  if (suppositions.empty() || targets.empty()) return predict_run_keeping(run, targets, kept, options);
  // Each GPU has kernels of its own, so one GPU's are held at a time.
  Prediction all;
  for (const Device& target : targets) {
    Prediction one = predict_part_supposing(run, {target}, suppositions, options);
    std::vector<KernelPrediction> listed;
    listed.reserve(kept.size());
    for (const std::size_t i : kept) listed.push_back(std::move(one.devices.front().kernels.at(i)));
    one.devices.front().kernels = std::move(listed);
    add_device(all, std::move(one));
  }
  return all;
}

}  // namespace portent::advice
