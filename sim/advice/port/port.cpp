#include "sim/advice/port/port.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "sim/advice/whole_run.hpp"
#include "sim/caveats/missing_precisions.hpp"
#include "sim/replay/replayer.hpp"
#include "traces/totals.hpp"

namespace portent::advice {
namespace {

constexpr double most_of_the_gain = 0.8;
constexpr std::size_t most_kernels_first = 10;

/// The model's split of a time, stretched to `time_s`.
void add_shares(const Estimate& launch, double time_s, Breakdown& breakdown) {
  for (const Resource resource : all_resources) {
    breakdown.seconds[resource] += time_s * launch.share_s[resource] / launch.time_s;
  }
}

PortedKernel ported_kernel(const Kernel& profiled, std::size_t index, const Start* before, const Start& after) {
  PortedKernel ported{.kernel = index, .start = after, .tuned_s = after.time_s};
  const bool is_known = has_known_bound(profiled);
  if (is_known && after.time_s) ported.bound = after.launch.bound;
  if (before == nullptr || !before->time_s) return ported;
  const bool is_as_measured = before->refit || before->kernel == profiled;
  const auto measured_s = is_as_measured ? total_of(profiled, profiled.observed.duration_s) : std::nullopt;
  ported.reference_s = measured_s.value_or(before->time_s->value);
  if (is_known) ported.reference_bound = before->launch.bound;
  if (!after.time_s) return ported;
  ported.change_s = after.time_s->value - *ported.reference_s;
  if (is_known) {
    add_shares(after.launch, after.time_s->value, ported.breakdown);
    add_shares(before->launch, -*ported.reference_s, ported.breakdown);
  } else {
    ported.breakdown.unattributed_s = *ported.change_s;
  }
  return ported;
}

/// Kernels of one program err together, so the ends of their intervals go into the whole run as they are.
template <class TimeOf>
std::optional<Range> whole_range(const WholeRun& run, const std::vector<PortedKernel>& kernels, double host_factor,
                                 const TimeOf& time_of) {
  std::array times_s{run.times_s(), run.times_s(), run.times_s()};
  for (const PortedKernel& kernel : kernels) {
    const std::optional<Range>& range = time_of(kernel);
    if (!range) return std::nullopt;
    times_s[0][kernel.kernel] = range->value;
    times_s[1][kernel.kernel] = range->low.value_or(range->value);
    times_s[2][kernel.kernel] = range->high.value_or(range->value);
  }
  return run.whole_range(times_s, host_factor);
}

/// The doubt that would be left if the time predicted on the reference had been measured there.
std::optional<double> ratio_spread_of(const PreparedRun& run, const PortedKernel& ported, const Device& target) {
  Kernel kernel = run.trace().kernels[ported.kernel];
  if (kernel.observed.duration_s || !ported.reference_s) return std::nullopt;
  kernel.observed.duration_s = Quantity::derived(*ported.reference_s / static_cast<double>(kernel.launches));
  kernel.work.depends_on_made_up_data = false;
  return Replayer({kernel, run.reference(), run.constants()})(target).spread;
}

template <class TimeOf>
std::optional<Range> whole_speedup(const WholeRun& run, const PortStudy& study, double host_factor,
                                   const TimeOf& time_of) {
  return speedup_over(study.reference_s, whole_range(run, study.kernels, host_factor, [&](const PortedKernel& kernel) {
                        const std::optional<Range>& time_s = time_of(kernel);
                        return time_s && kernel.ratio_spread ? range_around(time_s->value, kernel.ratio_spread)
                                                             : time_s;
                      }));
}

double lock_speedup_of(const PreparedRun& run, const WholeRun& as_run) {
  const WholeRun unlocked(run, run.reference(), nullptr);
  return std::max(as_run.whole_s(as_run.times_s()) / unlocked.whole_s(unlocked.times_s()), 1.0);
}

std::optional<double> whole_reference_s(const Trace& trace, const PortStudy& study) {
  if (study.is_wall_time) return measured_wall_s(*trace.timeline);
  double sum_s = 0;
  for (const PortedKernel& kernel : study.kernels) {
    if (!kernel.reference_s) return std::nullopt;
    sum_s += *kernel.reference_s;
  }
  return sum_s;
}

void choose_first(PortStudy& study) {
  std::vector<std::pair<double, std::size_t>> gains;
  double total_s = 0;
  double before_s = 0;
  for (const PortedKernel& kernel : study.kernels) {
    before_s += kernel.reference_s.value_or(0);
    if (kernel.change_s.value_or(0) >= 0) continue;
    gains.emplace_back(-*kernel.change_s, kernel.kernel);
    total_s -= *kernel.change_s;
  }
  if (before_s < worthwhile_speedup * (before_s - total_s)) return;
  for (const auto& [gain_s, index] : gains) {
    if (study.port_first_share >= most_of_the_gain || study.port_first.size() == most_kernels_first) break;
    study.port_first.push_back(index);
    study.port_first_share += gain_s / total_s;
  }
}

void rank_and_sum(PortStudy& study) {
  std::ranges::stable_sort(study.kernels, std::greater{}, [](const PortedKernel& kernel) {
    return std::pair(std::abs(kernel.change_s.value_or(0)), kernel.start.time_s.value_or(Range{}).value);
  });
  for (const PortedKernel& kernel : study.kernels) {
    for (const Resource resource : all_resources)
      study.breakdown.seconds[resource] += kernel.breakdown.seconds[resource];
    study.breakdown.unattributed_s += kernel.breakdown.unattributed_s;
  }
}

std::vector<std::string> port_notes(const PreparedRun& run, const Device& target, const PortOptions& options,
                                    const SupposedKernels& supposed) {
  std::vector<std::string> notes = run.notes();
  std::ranges::move(supposition_notes(run, options.suppositions), std::back_inserter(notes));
  std::ranges::move(idle_warnings(options.suppositions, supposed.has_effect), std::back_inserter(notes));
  for (const std::string& line : missing_precisions(run, supposed.kernels, target))
    notes.push_back(target.spec + ": " + line);
  return notes;
}

}  // namespace

PortStudy study_port(const PreparedRun& run, const Device& target, const PortOptions& options) {
  const Trace& trace = run.trace();
  check_patterns({&trace}, options.suppositions);
  const SupposedKernels supposed = suppose_on(run, target, options.suppositions);
  const std::optional<std::vector<Kernel>> baseline = scaled_baseline(run, options.suppositions);
  const WholeRun after(run, &target, &supposed.kernels);
  PortStudy study{
      .target = target, .is_wall_time = run.has_timeline(), .notes = port_notes(run, target, options, supposed)};
  std::optional<WholeRun> before;
  if (run.reference() != nullptr)
    study.reference = before.emplace(run, nullptr, baseline ? &*baseline : nullptr).device();
  if (baseline) study.notes.emplace_back("the times before the move are predicted too, with the same work");

  study.kernels.reserve(trace.kernels.size());
  for (const std::size_t i : run.kernels()) {
    study.kernels.push_back(
        ported_kernel(trace.kernels[i], i, before ? &before->starts()[i] : nullptr, after.starts()[i]));
    study.kernels.back().ratio_spread = ratio_spread_of(run, study.kernels.back(), target);
  }
  for (const std::size_t i : after.longest(options.tuned_kernels)) {
    PortedKernel& kernel = *std::ranges::lower_bound(study.kernels, i, {}, &PortedKernel::kernel);
    kernel.chain =
        after.with_tuner(i, [&](const Tuner& tuner) { return chain_from(kernel.start, tuner, options.chain); });
    if (!kernel.chain.steps.empty()) kernel.tuned_s = divided(*kernel.start.time_s, kernel.chain.speedup);
  }
  const bool is_predicted = baseline || (study.is_wall_time && trace.timeline->is_modelled);
  study.reference_s = is_predicted ? before->whole_s(before->times_s()) : whole_reference_s(trace, study);
  const auto ported_s = [](const PortedKernel& kernel) { return kernel.start.time_s; };
  const auto tuned_s = [](const PortedKernel& kernel) { return kernel.tuned_s; };
  study.ported_s = whole_range(after, study.kernels, supposed.host_factor, ported_s);
  study.tuned_s = whole_range(after, study.kernels, supposed.host_factor, tuned_s);
  study.speedup = whole_speedup(after, study, supposed.host_factor, ported_s);
  study.tuned_speedup = whole_speedup(after, study, supposed.host_factor, tuned_s);
  if (study.speedup && !baseline) study.lock_speedup = lock_speedup_of(run, *before);
  study.risks = risks_of(trace, run.reference(), after);
  rank_and_sum(study);
  choose_first(study);
  return study;
}

std::optional<Range> speedup_over(std::optional<double> reference_s, const std::optional<Range>& time_s) {
  if (!reference_s || !time_s || time_s->value <= 0) return std::nullopt;
  return Range{*reference_s / time_s->value, *reference_s / time_s->high.value_or(time_s->value),
               *reference_s / time_s->low.value_or(time_s->value)};
}

}  // namespace portent::advice
