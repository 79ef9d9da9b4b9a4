#include "validate/link_figures.hpp"

#include <algorithm>
#include <map>

#include "sim/operations/collective_plan.hpp"
#include "validate/fit.hpp"

namespace portent::validation {
namespace {

/// Whether a benchmark timed the kernel as a collective of known size, within one node of this GPU.
bool shows_links(const Kernel& kernel, const Device& device) {
  if (!communicates(kernel) || kernel.observed.duration_s.value_or(0) <= 0) return false;
  const Operation& call = *kernel.operation;
  return call.is_timed_alone && call.bytes && call.gpus.value_or(0) > 1 && *call.gpus <= device.settings.node_gpus;
}

}  // namespace

std::vector<const Figure*> link_figures() {
  return {find_figure("collective_share"), find_figure("collective_least_us"), find_figure("collective_scatter")};
}

bool derive_link_figures(Device& device, const TimedTable& timed, const Constants& constants) {
  TimedTable shown = timed;
  std::erase_if(shown, [&](const Kernel* kernel) { return !shows_links(*kernel, device); });
  if (shown.size() < fewest_shapes) return false;
  const auto residuals = [&](const std::vector<double>& logs) {
    device.links.share = std::clamp(constants.typical_link_share * std::exp(logs[0]), 0.01, 2.0);
    device.links.least_s = std::clamp(constants.typical_collective_s * std::exp(logs[1]), 1e-7, 1e-3);
    std::vector<double> misses;
    misses.reserve(shown.size());
    for (const Kernel* kernel : shown) {
      const double time_s =
          replay(collective_plan_of(*kernel->operation, device, constants), knobs_of(device.settings)).time_s;
      misses.push_back(std::log(time_s / *kernel->observed.duration_s));
    }
    return misses;
  };
  const double each = 1 / static_cast<double>(shown.size());
  const FitProblem problem{.residuals = residuals, .weights = std::vector(shown.size(), each), .pull = 1e-4};
  double scatter = 0;
  for (const double miss : residuals(fit(problem, {0, 0}))) scatter += each * std::abs(miss);
  device.links.scatter = std::clamp(scatter, constants.least_call_scatter, 10.0);
  return true;
}

void derive_link_figures_again(std::vector<Suite>& suites, const TrialFilter& keep, const Constants& constants) {
  // Every GPU that has such rows has an entry, even if none is kept.
  std::map<std::string, TimedTable> kept;
  for (const Suite& suite : suites) {
    std::set<std::size_t> seen;
    for (const Trial& trial : suite.trials) {
      const Kernel& kernel = suite.measurements[trial.target].kernel;
      if (!shows_links(kernel, gpu_of_row(suite, trial.target))) continue;
      TimedTable& table = kept[gpu_of_row(suite, trial.target).id];
      if ((!keep || keep(suite, trial)) && seen.insert(trial.target).second) table.push_back(&kernel);
    }
  }
  for (Suite& suite : suites) {
    for (Device& device : suite.devices) {
      const auto table = kept.find(device.id);
      if (table == kept.end()) continue;
      device.links.share = device.links.least_s = device.links.scatter = std::nullopt;
      derive_link_figures(device, table->second, constants);
    }
  }
}

}  // namespace portent::validation
