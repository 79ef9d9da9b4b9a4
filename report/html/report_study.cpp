#include <algorithm>
#include <utility>

#include "report/compare/comparison_view.hpp"
#include "report/html/report.hpp"
#include "report/predict/prediction_view.hpp"
#include "report/show/trace_summary.hpp"
#include "sim/advice/assume.hpp"

namespace portent {
namespace {

/// These bound the page's size and the time to make it, whatever the trace.
constexpr std::size_t most_shown_kernels = 1000;
constexpr std::size_t most_kernels_on_gpus = 16'000;
constexpr std::size_t most_chains = 1000;

/// By the measured time, or else by that on the first target.
std::vector<std::size_t> longest_kernels(const PreparedRun& run, const std::vector<Device>& targets,
                                         const std::string& model) {
  const std::vector<Kernel>& kernels = run.trace().kernels;
  const std::optional<Prediction> predicted =
      run.measured_s() ? std::nullopt : std::optional(predict_run(run, {targets.front()}, {.model = model}));
  std::vector<std::optional<double>> times_s(kernels.size());
  for (const std::size_t i : run.kernels()) {
    const double predicted_s = predicted ? value_of(predicted->devices.front().kernels[i].time_s).value_or(0) : 0;
    times_s[i] = total_of(kernels[i], kernels[i].observed.duration_s).value_or(predicted_s);
  }
  std::vector<std::size_t> order = longest_first(times_s);
  const std::size_t room = std::clamp<std::size_t>(most_kernels_on_gpus / targets.size(), 1, most_shown_kernels);
  order.resize(std::min(order.size(), room));
  return order;
}

/// The run of `part`, which holds the `shown` kernels of the whole one.
PreparedRun run_of_part(const PreparedRun& whole, const Trace& part, const std::vector<std::size_t>& shown) {
  const Device* reference = whole.reference();
  PreparedRun run(part, reference != nullptr ? std::optional(Identified{*reference}) : std::nullopt, whole.constants());
  std::vector<const Device*> gpus;
  std::vector<std::vector<const Kernel*>> matches;
  for (std::size_t i = 0; i < shown.size(); ++i) {
    for (const Sighting& sighting : whole.subject(shown[i]).also) {
      const auto profile = static_cast<std::size_t>(std::ranges::find(gpus, sighting.gpu) - gpus.begin());
      if (profile == gpus.size()) {
        gpus.push_back(sighting.gpu);
        matches.emplace_back(shown.size());
      }
      matches[profile][i] = sighting.kernel;
    }
  }
  for (std::size_t profile = 0; profile < gpus.size(); ++profile) run.add_profile({*gpus[profile]}, matches[profile]);
  return run;
}

void add_details(Report& report, const PreparedRun& whole, const Catalog& catalog,
                 const std::vector<advice::Supposition>& suppositions) {
  Trace part{.peak_memory_bytes = whole.trace().peak_memory_bytes};
  part.kernels.reserve(report.shown.size());
  for (const std::size_t i : report.shown) part.kernels.push_back(whole.trace().kernels[i]);
  const PreparedRun run = run_of_part(whole, part, report.shown);
  const std::size_t tuned = std::max<std::size_t>(most_chains / report.prediction.devices.size(), 1);
  for (const DevicePrediction& result : report.prediction.devices) {
    const std::vector<Kernel> launched = advice::suppose_on(run, result.device, suppositions).kernels;
    report.advice.push_back(advice_on_device(run, whole.trace(), catalog, result.device,
                                             suppositions.empty() ? nullptr : &launched, tuned));
    report.charts.push_back(charts_on_device(launched, result, run.constants()));
  }
}

bool states_purchase(const ReportOptions& options) {
  const auto is_stated = [&](const procurement::AssumptionField& field) {
    return (options.assumptions.*field.member).has_value();
  };
  return !options.prices.offers.empty() || options.assumptions.vendor ||
         std::ranges::any_of(procurement::assumption_fields(), is_stated);
}

}  // namespace

Report report_of(const PreparedRun& run, const Catalog& catalog, const std::vector<Device>& targets,
                 const ReportOptions& options) {
  const Trace& trace = run.trace();
  advice::check_patterns({&trace}, options.suppositions);
  Report report{.trace = &trace,
                .shown = longest_kernels(run, targets, options.model),
                .weighs_purchase = states_purchase(options)};
  report.prediction = advice::predict_keeping(run, targets, options.suppositions, report.shown,
                                              {.model = options.model, .explain = true});
  report.comparison = procurement::with_names(
      procurement::compare({procurement::workload_of("the profile", 1, trace, report.prediction)}, targets,
                           options.prices, options.assumptions));
  add_details(report, run, catalog, options.suppositions);
  return report;
}

}  // namespace portent
