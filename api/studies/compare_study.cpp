#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <utility>

#include "api/studies.hpp"
#include "api/support/buying.hpp"
#include "api/support/caveats.hpp"
#include "api/support/inputs.hpp"
#include "api/support/study_asked.hpp"
#include "devices/overrides.hpp"
#include "sim/advice/assume.hpp"
#include "traces/import/pytorch/pytorch_reader.hpp"

namespace portent::studies {
namespace {

/// Under a cap on power, more nodes at a lower limit may do more. Most boards take limits down to about 60%.
std::vector<Device> with_lower_limits(const std::vector<Device>& devices, const procurement::Study& study) {
  std::vector<Device> limited;
  if (study.rank_by != procurement::Objective::throughput || !study.assumptions.max_power_w) return limited;
  for (const Device& device : devices) {
    if (device.settings != device.stock) continue;
    for (const double share : {0.9, 0.75, 0.6})
      limited.push_back(with_overrides(device, {{"power_limit_w", std::round(share * device.stock.power_limit_w)}}));
  }
  return limited;
}

/// How every application of a study is predicted.
struct MixOptions {
  const Inputs& inputs;
  const CompareRequest& request;
  const Listener& listener;
  Constants constants;
};

/// Caveats are shown for the first `shown` devices.
std::vector<procurement::Workload> predicted_mix(const procurement::Study& study, const Catalog& catalog,
                                                 const std::vector<Device>& devices, std::size_t shown,
                                                 const MixOptions& options) {
  const std::vector<double> weights = procurement::weights_of(study);
  const std::vector<advice::Supposition> for_all = suppositions_of(options.request.assumed);
  std::vector<procurement::Workload> mix;
  mix.reserve(weights.size());
  Trace all_kernels;
  for (const procurement::StudyApplication& application : study.applications) {
    Trace trace = trace_of({.inputs = application.inputs,
                            .reference = application.reference,
                            .also = application.also,
                            .ranges = application.ranges,
                            .traces = options.inputs.traces},
                           catalog, options.listener);
    if (options.request.is_gpu_time) trace.timeline.reset();
    try {
      if (is_only_capture(trace)) {
        throw Error("this is the capture of a graph, and no application",
                    "join it to the trace that replays the graph with `portent import`, and compare that");
      }
      std::vector<advice::Supposition> suppositions = suppositions_of(application.assumed);
      advice::check_patterns({&trace}, suppositions);
      suppositions.insert(suppositions.end(), for_all.begin(), for_all.end());
      Prediction prediction = advice::predict_keeping(prepare_run(trace, catalog, options.constants), devices,
                                                      suppositions, {}, {.model = options.request.model});
      prediction.tokens = application.tokens;
      procurement::Workload& workload =
          mix.emplace_back(procurement::workload_of(application.name, weights[mix.size()], trace, prediction));
      if (application.hours_share && !workload.today_s)
        throw Error("an hours_share needs a measured time", "give a profile, or a weight in its place");
      if (application.hours_share) workload.weight /= *workload.today_s * workload.gpus;
      prediction.devices.resize(shown);
      for (std::string& line : prediction.notes) line = fmt::format("{}: {}", application.name, line);
      tell_caveats(prediction, options.listener);
      if (!for_all.empty()) std::ranges::move(trace.kernels, std::back_inserter(all_kernels.kernels));
    } catch (const Error& error) {
      throw Error({application.name}, error.what(), "");
    }
  }
  advice::check_patterns({&all_kernels}, for_all);
  return mix;
}

}  // namespace

procurement::Comparison compare(const Inputs& inputs, const CompareRequest& request, const Listener& listener) {
  const procurement::Study study = study_asked(inputs, request);
  const MixOptions options{inputs, request, listener, constants_of(inputs)};
  const procurement::Assumptions assumptions = assumptions_of(study);
  const Catalog catalog = catalog_of({.catalogs = study.catalogs});
  const procurement::PriceList prices = prices_at(study.prices, catalog);
  const std::vector<Device> devices = compared_devices(catalog, study.devices, prices);
  const std::vector<Device> limited = with_lower_limits(devices, study);
  std::vector<Device> all = devices;
  all.insert(all.end(), limited.begin(), limited.end());

  std::vector<procurement::Workload> mix = predicted_mix(study, catalog, all, devices.size(), options);
  std::optional<procurement::Comparison> capped;
  if (!limited.empty()) capped = procurement::compare(mix, all, prices, assumptions, study.rank_by);
  for (procurement::Workload& workload : mix) workload.runs.resize(devices.size());
  procurement::Comparison comparison =
      procurement::compare(std::move(mix), devices, prices, assumptions, study.rank_by);
  if (capped) note_lower_limits(comparison, *capped);
  return comparison;
}

}  // namespace portent::studies
