#include "sim/predict.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "sim/profile_gaps.hpp"
#include "sim/replay/replayer.hpp"

namespace portent {
namespace {

Range range_around(double value, std::optional<double> spread) {
  if (!spread) return {value};
  return {value, value / *spread, value * *spread};
}

KernelPrediction predict_kernel(const Model& model, const Replayer* replayer, const Question& question, bool explain) {
  KernelPrediction result;
  if (explain) result.explanation.emplace();
  Explanation* explanation = explain ? &*result.explanation : nullptr;
  result.launch =
      replayer != nullptr ? replayer->on(question.target, explanation) : model.estimate(question, explanation);
  if (!result.launch.failure.empty()) {
    result.is_unmeasured = !lack_of(question.kernel, question.reference).empty();
    return result;
  }
  const Kernel& launched = question.changed != nullptr ? *question.changed : question.kernel;
  const double time_s = result.launch.time_s * static_cast<double>(launched.launches);
  result.time_s = range_around(time_s, result.launch.spread);
  if (result.launch.power_w)
    result.energy_j = range_around(*result.launch.power_w * time_s, result.launch.energy_spread);
  return result;
}

/// A launch that the profiler failed to measure is left out of the totals; one that cannot launch leaves no total.
bool is_left_out(const KernelPrediction& kernel) { return kernel.is_unmeasured; }

/// Kernels of one program err together, so the ends of their intervals add as they are. Nothing if a part is unknown.
std::optional<Range> total_range(const std::vector<KernelPrediction>& kernels,
                                 std::optional<Range> KernelPrediction::* part) {
  if (std::ranges::all_of(kernels, is_left_out)) return std::nullopt;
  Range total{0, 0, 0};
  for (const KernelPrediction& kernel : kernels) {
    const std::optional<Range>& range = kernel.*part;
    if (!range && is_left_out(kernel)) continue;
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
  return *std::ranges::max_element(all_resources, {}, [&](Resource r) { return bound_s[r]; });
}

std::optional<double> measured_kernel_time_s(const Trace& trace) {
  double total = 0;
  for (const Kernel& kernel : trace.kernels) {
    if (!kernel.observed.duration_s && !lack_of(kernel, nullptr).empty()) continue;
    if (!kernel.observed.duration_s) return std::nullopt;
    total += *kernel.observed.duration_s * static_cast<double>(kernel.launches);
  }
  return total > 0 ? std::optional(total) : std::nullopt;
}

void replay_application(const Trace& trace, const Application& application, bool keep_placements,
                        DevicePrediction& result) {
  const auto replay_at = [&](std::optional<double> Range::* end, bool keep) {
    std::vector<double> ratios;
    ratios.reserve(trace.kernels.size());
    for (std::size_t i = 0; i < trace.kernels.size(); ++i) {
      const Range time_s = result.kernels[i].time_s.value_or(Range{0, 0, 0});
      const double measured_s =
          trace.kernels[i].observed.duration_s.value_or(0) * static_cast<double>(trace.kernels[i].launches);
      ratios.push_back(measured_s > 0 ? (end != nullptr ? *(time_s.*end) : time_s.value) / measured_s : 1);
    }
    return application.replay(ratios, result.device, keep);
  };
  result.application = replay_at(nullptr, keep_placements);
  result.wall_s = Range{result.application->wall_s};
  if (!result.time_s->low) return;
  result.wall_s->low = std::min(replay_at(&Range::low, false).wall_s, result.wall_s->value);
  result.wall_s->high = std::max(replay_at(&Range::high, false).wall_s, result.wall_s->value);
}

const Constants& constants_in(const PredictOptions& options) {
  return options.constants != nullptr ? *options.constants : builtin_constants();
}

const Kernel* changed_kernel(const PredictOptions& options, std::size_t index) {
  return options.changed != nullptr ? &options.changed->at(index) : nullptr;
}

/// Most of `replay`'s work is on the reference, and is shared by all targets. Empty for the other models.
std::vector<Replayer> replayers_of(const Trace& trace, const Prediction& prediction, const PredictOptions& options) {
  std::vector<Replayer> replayers;
  if (prediction.model != "replay") return replayers;
  replayers.reserve(trace.kernels.size());
  for (std::size_t i = 0; i < trace.kernels.size(); ++i) {
    replayers.emplace_back(trace.kernels[i], prediction.reference ? &*prediction.reference : nullptr,
                           constants_in(options), changed_kernel(options, i));
  }
  return replayers;
}

DevicePrediction predict_device(const Trace& trace, const Prediction& prediction, const Device& target,
                                const Model& model, const std::vector<Replayer>& replayers,
                                const PredictOptions& options) {
  const Device* reference = prediction.reference ? &*prediction.reference : nullptr;
  DevicePrediction result{target};
  result.kernels.reserve(trace.kernels.size());
  for (std::size_t i = 0; i < trace.kernels.size(); ++i) {
    const Question question{trace.kernels[i], reference, target, constants_in(options), changed_kernel(options, i)};
    result.kernels.push_back(
        predict_kernel(model, replayers.empty() ? nullptr : &replayers[i], question, options.explain));
  }
  result.time_s = total_range(result.kernels, &KernelPrediction::time_s);
  result.energy_j = total_range(result.kernels, &KernelPrediction::energy_j);
  if (result.time_s) result.bound = bound_of_most_time(result.kernels);
  if (result.time_s && prediction.reference_time_s)
    result.speedup = *prediction.reference_time_s / result.time_s->value;
  if (trace.peak_memory_bytes.value_or(0) > target.settings.memory_gib * gibi) {
    result.warnings.push_back(fmt::format("the run's peak memory of {} does not fit",
                                          format_quantity(*trace.peak_memory_bytes, Dimension::bytes)));
  }
  if (target.is_approximation)
    result.warnings.emplace_back("this GPU is not in the catalog: its figures come from a relative");
  return result;
}

void refuse_if_nothing_predicted(const Trace& trace, const Prediction& prediction) {
  for (const DevicePrediction& device : prediction.devices) {
    for (const KernelPrediction& kernel : device.kernels) {
      if (kernel.time_s || kernel.launch.cannot_launch) return;
    }
  }
  if (prediction.devices.empty()) return;
  throw Error(fmt::format("{} cannot predict {}: {}", prediction.model, quote(trace.kernels.front().name),
                          prediction.devices.front().kernels.front().launch.failure),
              "add a profile of the same run that has them, or collect one with `portent profile`");
}

}  // namespace

std::optional<Identified> reference_of(const Trace& trace, const Catalog& catalog) {
  const bool is_timed =
      std::ranges::any_of(trace.kernels, [](const Kernel& k) { return static_cast<bool>(k.observed.duration_s); });
  if (is_timed) return identify_device(catalog, trace.reference);
  // Counts alone can be replayed without knowing where they were taken.
  if (trace.reference.spec.empty() && trace.reference.name.empty()) return std::nullopt;
  return identify_device(catalog, trace.reference);
}

Prediction predict(const Trace& trace, const Catalog& catalog, const std::vector<Device>& targets,
                   const PredictOptions& options) {
  if (trace.kernels.empty())
    throw Error("the input holds no kernel launch", "give the profile itself, not only a file that describes the GPU");
  const Model model = find_model(options.model);
  Prediction prediction{.model = std::string(model.name), .reference_time_s = measured_kernel_time_s(trace)};
  if (std::optional<Identified> found = reference_of(trace, catalog)) {
    prediction.reference = std::move(found->device);
    prediction.notes = std::move(found->notes);
  }
  std::optional<Application> application;
  if (trace.timeline && prediction.reference) {
    application.emplace(trace, *prediction.reference);
    prediction.reference_wall_s = measured_wall_s(*trace.timeline);
  }
  const std::vector<Replayer> replayers = replayers_of(trace, prediction, options);
  prediction.devices.resize(targets.size());
  tbb::parallel_for(std::size_t{0}, targets.size(), [&](std::size_t i) {
    DevicePrediction& result = prediction.devices[i] =
        predict_device(trace, prediction, targets[i], model, replayers, options);
    if (application && result.time_s) replay_application(trace, *application, options.keep_placements, result);
  });
  refuse_if_nothing_predicted(trace, prediction);
  for (std::string& gap : profile_gaps(trace, prediction.reference)) prediction.notes.push_back(std::move(gap));
  return prediction;
}

}  // namespace portent
