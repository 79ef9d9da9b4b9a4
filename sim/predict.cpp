#include "sim/predict.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sim/caveats/missing_precisions.hpp"
#include "sim/caveats/plausibility.hpp"
#include "sim/kernel_tally.hpp"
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

/// What all targets of one prediction share.
struct SharedWork {
  const PreparedRun& run;
  const PredictOptions& options;
  const std::vector<Kernel>& launched;
  Model model;
  std::vector<std::optional<std::size_t>> places;  ///< By kernel: where a result lists it, if it does.
  std::vector<bool> grid_follows;                  ///< By kernel.
};

/// One target, while its kernels go by.
struct TargetSums {
  KernelTally tally;
  std::vector<std::array<double, 3>> times_s;  ///< By kernel, for a timeline: the value and the interval's ends.
  std::optional<double> regridding_s = 0;      ///< What it adds if the grids follow the GPU.
};

void add_regridding(const SharedWork& work, std::size_t index, double time_s, const Device& target, TargetSums& sums) {
  Kernel kernel = work.launched[index];
  const double blocks = volume(*kernel.shape.grid) / work.run.reference()->settings.sms * target.settings.sms;
  kernel.shape.grid = Dim3{std::llround(blocks), 1, 1};
  const Estimate launch = work.model.prepare(work.run.subject(index, &kernel))(target, nullptr);
  if (!launch.failure.empty()) return sums.regridding_s.reset();
  *sums.regridding_s += launch.time_s * static_cast<double>(kernel.launches) - time_s;
}

/// A blank launch has no estimator.
void add_kernel(const SharedWork& work, std::size_t index, const Estimator& estimator, DevicePrediction& result,
                TargetSums& sums) {
  const Kernel& profiled = work.run.trace().kernels[index];
  const Kernel& launched = work.launched[index];
  const std::optional<std::size_t>& place = work.places[index];
  KernelPrediction kernel =
      estimator
          ? predict_kernel(estimator, launched, result.device, work.options.explain && place)
          : KernelPrediction{.launch = {.failure = lack_of(profiled, work.run.reference())}, .is_unmeasured = true};
  sums.tally.add(index, kernel, static_cast<double>(profiled.launches));
  if (const std::optional<Range>& time_s = kernel.time_s) {
    if (!sums.times_s.empty()) sums.times_s[index] = {time_s->value, time_s->low.value_or(0), time_s->high.value_or(0)};
    if (work.grid_follows[index] && sums.regridding_s) add_regridding(work, index, time_s->value, result.device, sums);
  }
  if (!place) return;
  kernel.baseline_s = total_of(profiled, profiled.observed.duration_s);
  result.kernels[*place] = std::move(kernel);
}

void replay_application(const SharedWork& work, const TargetSums& sums, DevicePrediction& result) {
  enum End : std::uint8_t { value, low, high };
  const PreparedRun& run = work.run;
  const PredictOptions& options = work.options;
  const auto replay_at = [&](End end, Pace pace) {
    std::vector<double> times_s(sums.times_s.size());
    for (const std::size_t i : run.kernels()) times_s[i] = sums.times_s[i].at(end);
    return run.replay(times_s, result.device, end == value && options.keep_placements, pace);
  };
  result.application = replay_at(value, {options.host_factor});
  result.wall_s = Range{result.application->wall_s};
  if (!result.time_s->low) return;
  const Pace quick = quick_pace(run.constants(), options.host_factor);
  const Pace slow = slow_pace(run.constants(), options.host_factor);
  result.wall_s->low = std::min(replay_at(low, quick).wall_s, result.wall_s->value);
  result.wall_s->high = std::max(replay_at(high, slow).wall_s, result.wall_s->value);
}

void add_warnings(const PreparedRun& run, const std::vector<Kernel>& launched, double most_w,
                  DevicePrediction& result) {
  const Device& target = result.device;
  result.warnings = missing_precisions(run, launched, target);
  if (result.memory_bytes.value_or(0) > target.settings.memory_gib * gibi) {
    const std::string bytes = format_quantity(*result.memory_bytes, Dimension::bytes);
    result.warnings.push_back(result.memory_bytes.is_derived()
                                  ? fmt::format("the weights alone, {} or more, do not fit", bytes)
                                  : fmt::format("the run's peak memory of {} does not fit", bytes));
  }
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

void add_totals(const SharedWork& work, const TargetSums& sums, DevicePrediction& result) {
  sums.tally.write_totals(result);
  if (result.time_s && work.run.has_timeline()) replay_application(work, sums, result);
  if (result.time_s && sums.regridding_s && std::ranges::count(work.grid_follows, true) > 0)
    result.regridded_time_s = result.time_s->value + *sums.regridding_s;
  add_warnings(work.run, work.launched, sums.tally.most_power_w(), result);
}

/// A prepared kernel takes kilobytes, so only a few are prepared at a time.
void predict_targets(const SharedWork& work, std::span<DevicePrediction> results) {
  constexpr std::size_t prepared_at_once = 256;
  const PreparedRun& run = work.run;
  const std::size_t count = work.launched.size();
  std::vector<TargetSums> sums(results.size());
  for (TargetSums& of_target : sums) of_target.times_s.resize(run.has_timeline() ? count : 0);
  auto next = run.kernels().begin();
  for (std::size_t first = 0; first < count; first += prepared_at_once) {
    std::vector<Estimator> estimators(std::min(prepared_at_once, count - first));
    for (; next != run.kernels().end() && *next < first + estimators.size(); ++next) {
      const Kernel* changed = work.options.changed != nullptr ? &work.launched[*next] : nullptr;
      estimators[*next - first] = work.model.prepare(run.subject(*next, changed));
    }
    tbb::parallel_for(std::size_t{0}, results.size(), [&](std::size_t t) {
      for (std::size_t i = 0; i < estimators.size(); ++i)
        add_kernel(work, first + i, estimators[i], results[t], sums[t]);
    });
  }
  tbb::parallel_for(std::size_t{0}, results.size(), [&](std::size_t t) { add_totals(work, sums[t], results[t]); });
}

/// A timeline is replayed from the times of all its kernels, which limits the targets that can be under way.
std::size_t targets_at_once(const PreparedRun& run, std::size_t targets) {
  constexpr std::size_t most_times = 2'000'000;
  return std::max<std::size_t>(run.has_timeline() ? most_times / run.trace().kernels.size() : targets, 1);
}

SharedWork shared_work(const PreparedRun& run, const std::vector<std::size_t>& kept, const PredictOptions& options) {
  const std::vector<Kernel>& profiled = run.trace().kernels;
  SharedWork work{run, options, options.changed != nullptr ? *options.changed : profiled, find_model(options.model)};
  if (work.launched.size() != profiled.size()) {
    throw Error(fmt::format("{} changed kernels stand for the trace's {}", work.launched.size(), profiled.size()),
                "give one for each");
  }
  work.places.resize(profiled.size());
  for (std::size_t place = 0; place < kept.size(); ++place) work.places.at(kept[place]) = place;
  work.grid_follows.resize(profiled.size());
  if (options.changed != nullptr) return work;
  for (const std::size_t i : grids_that_follow(run)) work.grid_follows[i] = true;
  return work;
}

void refuse_if_nothing_predicted(const PreparedRun& run, const Prediction& prediction) {
  const auto is_blank = [&](const DevicePrediction& device) {
    return device.missing && device.missing->count == run.kernels().size() && !device.missing->any_cannot_launch;
  };
  if (prediction.devices.empty() || !std::ranges::all_of(prediction.devices, is_blank)) return;
  const MissingKernels& missing = *prediction.devices.front().missing;
  throw Error(fmt::format("{} cannot predict {}: {}", prediction.model, quote(run.trace().kernels[missing.first].name),
                          missing.reason),
              "add a profile of the same run that has them, or collect one with `portent profile`");
}

}  // namespace

Range range_around(double value, std::optional<double> spread) {
  if (!spread) return {value};
  return {value, value / *spread, value * *spread};
}

void add_weighted(std::optional<Range>& sum, const std::optional<Range>& part, double weight) {
  if (!sum || !part) return sum.reset();
  sum->value += weight * part->value;
  sum->low = sum->low && part->low ? std::optional(*sum->low + weight * *part->low) : std::nullopt;
  sum->high = sum->high && part->high ? std::optional(*sum->high + weight * *part->high) : std::nullopt;
}

Prediction predict_run(const PreparedRun& run, const std::vector<Device>& targets, const PredictOptions& options) {
  std::vector<std::size_t> all(run.trace().kernels.size());
  std::iota(all.begin(), all.end(), std::size_t{0});
  return predict_run_keeping(run, targets, all, options);
}

Prediction predict_run_keeping(const PreparedRun& run, const std::vector<Device>& targets,
                               const std::vector<std::size_t>& kept, const PredictOptions& options) {
  const SharedWork work = shared_work(run, kept, options);
  const Model& model = work.model;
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

  const Quantity memory_bytes = memory_needed(run.trace(), work.launched);
  prediction.devices.reserve(targets.size());
  for (const Device& target : targets) {
    prediction.devices.push_back(
        {.device = target, .kernels = std::vector<KernelPrediction>(kept.size()), .memory_bytes = memory_bytes});
  }
  const std::size_t at_once = targets_at_once(run, targets.size());
  for (std::size_t first = 0; first < targets.size(); first += at_once)
    predict_targets(work, std::span(prediction.devices).subspan(first, std::min(at_once, targets.size() - first)));
  for (DevicePrediction& result : prediction.devices) {
    if (result.time_s && prediction.reference_time_s)
      result.speedup = *prediction.reference_time_s / result.time_s->value;
  }
  refuse_if_nothing_predicted(run, prediction);
  return prediction;
}

}  // namespace portent
