#include "sim/predict.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sim/missing_precisions.hpp"
#include "sim/plausibility.hpp"
#include "sim/replay/anchor.hpp"
#include "traces/totals.hpp"
#include "traces/weights.hpp"

namespace portent {
namespace {

KernelPrediction predict_kernel(const Estimator& estimator, const Kernel& launched, const Device& target,
                                bool explain) {
  KernelPrediction result;
  result.launch = estimator(target, explain ? &result.explanation.emplace() : nullptr);
  if (!result.launch.failure.empty()) return result;
  const double time_s = result.launch.time_s * static_cast<double>(launched.launches);
  result.time_s = range_around(time_s, result.launch.spread);
  if (result.launch.power_w)
    result.energy_j = range_around(*result.launch.power_w * time_s, result.launch.energy_spread);
  return result;
}

/// Kernels of one program err together, so the ends of their intervals add as they are. Nothing if a part is unknown.
std::optional<Range> total_range(const std::vector<KernelPrediction>& kernels,
                                 std::optional<Range> KernelPrediction::* part) {
  Range total{0, 0, 0};
  for (const KernelPrediction& kernel : kernels) {
    const std::optional<Range>& range = kernel.*part;
    if (kernel.is_unmeasured) continue;
    if (!range) return std::nullopt;
    total.value += range->value;
    total.low = total.low && range->low ? std::optional(*total.low + *range->low) : std::nullopt;
    total.high = total.high && range->high ? std::optional(*total.high + *range->high) : std::nullopt;
  }
  return total;
}

Resource bound_of_most_time(const std::vector<KernelPrediction>& kernels) {
  ByResource<double> bound_s;
  for (const KernelPrediction& kernel : kernels) bound_s[kernel.launch.bound] += kernel.time_s.value_or(Range{}).value;
  return largest_of(bound_s);
}

void add_checks(DevicePrediction& result) {
  double checked_s = 0;
  double error_s = 0;
  for (const KernelPrediction& kernel : result.kernels) {
    if (!kernel.time_s || !kernel.launch.checked_error) continue;
    checked_s += kernel.time_s->value;
    error_s += kernel.time_s->value * *kernel.launch.checked_error;
  }
  result.checked_share = std::min(checked_s / result.time_s->value, 1.0);
  if (checked_s > 0) result.checked_error = error_s / checked_s;
}

std::optional<double> regridded_time_s(const PreparedRun& run, const Model& model,
                                       const std::vector<std::size_t>& following, const DevicePrediction& result) {
  double time_s = result.time_s->value;
  for (const std::size_t i : following) {
    Kernel kernel = run.trace().kernels[i];
    const double blocks = volume(*kernel.shape.grid) / run.reference()->settings.sms * result.device.settings.sms;
    kernel.shape.grid = Dim3{std::llround(blocks), 1, 1};
    const Estimate launch = model.prepare(run.subject(i, &kernel))(result.device, nullptr);
    if (!launch.failure.empty()) return std::nullopt;
    time_s += launch.time_s * static_cast<double>(kernel.launches) - result.kernels[i].time_s->value;
  }
  return time_s;
}

void replay_application(const PreparedRun& run, const PredictOptions& options, DevicePrediction& result) {
  const auto replay_at = [&](std::optional<double> Range::* end, Pace pace) {
    std::vector<double> times_s(result.kernels.size());
    for (const std::size_t i : run.kernels()) {
      const Range& time_s = *result.kernels[i].time_s;
      times_s[i] = end != nullptr ? *(time_s.*end) : time_s.value;
    }
    return run.replay(times_s, result.device, end == nullptr && options.keep_placements, pace);
  };
  result.application = replay_at(nullptr, {options.host_factor});
  result.wall_s = Range{result.application->wall_s};
  if (!result.time_s->low) return;
  const Constants& constants = run.constants();
  const Pace quick{options.host_factor / constants.host_spread, 1 / constants.unrecorded_spread};
  const Pace slow{options.host_factor * constants.host_spread, constants.unrecorded_spread};
  result.wall_s->low = std::min(replay_at(&Range::low, quick).wall_s, result.wall_s->value);
  result.wall_s->high = std::max(replay_at(&Range::high, slow).wall_s, result.wall_s->value);
}

void add_warnings(const PreparedRun& run, const std::vector<Kernel>& launched, DevicePrediction& result) {
  const Device& target = result.device;
  result.warnings = missing_precisions(run, launched, target);
  if (result.memory_bytes.value_or(0) > target.settings.memory_gib * gibi) {
    const std::string bytes = format_quantity(*result.memory_bytes, Dimension::bytes);
    result.warnings.push_back(result.memory_bytes.is_derived()
                                  ? fmt::format("the weights alone, {} or more, do not fit", bytes)
                                  : fmt::format("the run's peak memory of {} does not fit", bytes));
  }
  double most_w = 0;
  for (const KernelPrediction& kernel : result.kernels) most_w = std::max(most_w, kernel.launch.power_w.value_or(0));
  if (most_w > 1.01 * knobs_of(target.settings).power_limit_w) {
    result.warnings.push_back(
        fmt::format("the limit of {:.0f} W cannot be met: at its lowest clock it draws up to {:.0f} W",
                    target.settings.power_limit_w, most_w));
  }
  const auto leaves_node = [&](const Kernel& kernel) {
    return communicates(kernel) && kernel.operation->gpus.value_or(0) > target.settings.node_gpus;
  };
  if (std::ranges::any_of(launched, leaves_node))
    result.warnings.emplace_back(
        "some collectives leave the node, where nothing has been measured: set network_gbs to your network's rate");
  if (run.unrecorded_s() > 0) {
    result.warnings.push_back(fmt::format(
        "{} of the measured run waits for GPU work from before the trace, which is taken to change as the recorded "
        "kernels do; --gpu-time leaves it out",
        format_quantity(run.unrecorded_s(), Dimension::seconds)));
  }
  if (target.is_approximation)
    result.warnings.emplace_back("this GPU is not in the catalog: its figures come from a relative");
}

/// A blank launch has no estimator.
DevicePrediction predict_device(const PreparedRun& run, const std::vector<Estimator>& estimators, const Device& target,
                                const PredictOptions& options) {
  const Trace& trace = run.trace();
  const std::vector<Kernel>& launched = options.changed != nullptr ? *options.changed : trace.kernels;
  DevicePrediction result{target};
  result.kernels.reserve(launched.size());
  for (std::size_t i = 0; i < estimators.size(); ++i) {
    result.kernels.push_back(estimators[i]
                                 ? predict_kernel(estimators[i], launched[i], target, options.explain)
                                 : KernelPrediction{.launch = {.failure = lack_of(trace.kernels[i], run.reference())},
                                                    .is_unmeasured = true});
    result.kernels.back().baseline_s = total_of(trace.kernels[i], trace.kernels[i].observed.duration_s);
  }
  result.time_s = total_range(result.kernels, &KernelPrediction::time_s);
  result.energy_j = total_range(result.kernels, &KernelPrediction::energy_j);
  if (result.time_s) result.bound = bound_of_most_time(result.kernels);
  if (result.time_s && result.time_s->low && result.time_s->value > 0) add_checks(result);
  if (result.time_s && run.has_timeline()) replay_application(run, options, result);
  result.memory_bytes = memory_needed(trace, launched);
  add_warnings(run, launched, result);
  return result;
}

void refuse_if_nothing_predicted(const PreparedRun& run, const Prediction& prediction) {
  for (const DevicePrediction& device : prediction.devices) {
    for (const KernelPrediction& kernel : device.kernels) {
      if (kernel.time_s || kernel.launch.cannot_launch) return;
    }
  }
  if (prediction.devices.empty()) return;
  const std::size_t first = run.kernels().front();
  throw Error(fmt::format("{} cannot predict {}: {}", prediction.model, quote(run.trace().kernels[first].name),
                          prediction.devices.front().kernels[first].launch.failure),
              "add a profile of the same run that has them, or collect one with `portent profile`");
}

}  // namespace

Range range_around(double value, std::optional<double> spread) {
  if (!spread) return {value};
  return {value, value / *spread, value * *spread};
}

Prediction predict_run(const PreparedRun& run, const std::vector<Device>& targets, const PredictOptions& options) {
  const Model model = find_model(options.model);
  Prediction prediction{.model = std::string(model.name), .reference_time_s = run.measured_s(), .notes = run.notes()};
  if (!run.trace().also.empty() && !model.reads_further_profiles)
    prediction.notes.push_back(fmt::format("{} uses the first profile alone; replay uses them all", model.name));
  if (run.reference() != nullptr) prediction.reference = *run.reference();
  if (run.has_timeline() && !run.trace().timeline->is_modelled)
    prediction.baseline_wall_s = prediction.reference_wall_s = measured_wall_s(*run.trace().timeline);
  if (run.has_timeline() && !prediction.baseline_wall_s && prediction.reference_time_s) {
    std::vector<double> times_s(run.trace().kernels.size());
    std::ranges::transform(run.trace().kernels, times_s.begin(), measured_time_s);
    prediction.baseline_wall_s = run.replay(times_s, *run.reference()).wall_s;
  }

  std::vector<Estimator> estimators(run.trace().kernels.size());
  for (const std::size_t i : run.kernels()) {
    estimators[i] = model.prepare(run.subject(i, options.changed != nullptr ? &options.changed->at(i) : nullptr));
  }
  const auto following = options.changed == nullptr ? grids_that_follow(run) : std::vector<std::size_t>{};
  prediction.devices.resize(targets.size());
  tbb::parallel_for(std::size_t{0}, targets.size(), [&](std::size_t i) {
    DevicePrediction& result = prediction.devices[i] = predict_device(run, estimators, targets[i], options);
    if (result.time_s && prediction.reference_time_s)
      result.speedup = *prediction.reference_time_s / result.time_s->value;
    if (result.time_s && !following.empty()) result.regridded_time_s = regridded_time_s(run, model, following, result);
  });
  refuse_if_nothing_predicted(run, prediction);
  return prediction;
}

}  // namespace portent
