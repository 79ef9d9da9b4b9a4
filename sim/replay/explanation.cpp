#include <fmt/format.h>

#include <functional>

#include "sim/replay/estimate.hpp"

namespace portent {
namespace {

void add_replay_terms(const Anchor& anchor, const ReplayRun* reference, const ReplayRun& target,
                      std::vector<Term>& terms) {
  const auto add = [&](const char* name, Dimension dimension, const std::function<double(const ReplayRun&)>& figure) {
    terms.push_back(
        {name, dimension, reference != nullptr ? std::optional(figure(*reference)) : std::nullopt, figure(target)});
  };
  add("DRAM traffic", Dimension::bytes, [](const ReplayRun& run) { return run.outcome.dram_bytes; });
  if (anchor.operation) return;
  if (anchor.job.knows_grid) {
    const auto resident = [&](const ReplayRun& run) {
      return 1.0 * std::max(occupancy(run.device.limits, anchor.job.block).blocks_per_sm, 1);
    };
    add("resident blocks per SM", Dimension::count, resident);
    add("waves", Dimension::count,
        [&](const ReplayRun& run) { return run.plan.blocks / resident(run) / run.settings.sms; });
  }
  const std::array names{"latency: dependent instructions", "latency: shared memory, special functions",
                         "latency: global memory",          "latency: queues in the SM",
                         "latency: queues at L2 and DRAM",  "latency: units that all SMs share",
                         "latency: cold code and constants"};
  for (std::size_t i = 0; i < names.size(); ++i) {
    add(names[i], Dimension::seconds,
        [&](const ReplayRun& run) { return run.outcome.wait_s.*wait_kinds<double>[i] * run.plan.scale; });
  }
}

std::string basis_of(const Anchor& anchor) {
  if (anchor.is_communication) return "communication keeps its measured time";
  if (anchor.operation) return "a library call: the operation and its efficiency carry over, not the instructions";
  if (!anchor.is_measured) return "no measured time: latency and waste are those of a typical kernel with these counts";
  if (anchor.job.load.detail == Detail::duration)
    return "no counters: the kernel is taken to use DRAM and the SMs as a typical one does";
  if (anchor.job.load.detail == Detail::utilisation)
    return "work that is not counted is worked back from shares of the reference's peaks";
  return "the target runs the same instructions as the reference";
}

}  // namespace

void explain_replay(const Kernel& kernel, const Anchor& anchor, const ReplayRun* reference, const ReplayRun& target,
                    Explanation& explanation) {
  if (reference != nullptr) explanation.reference = reference->estimate;
  std::vector<std::string>& assumed = explanation.assumptions;
  assumed.push_back(basis_of(anchor));
  if (anchor.is_communication) return;
  add_replay_terms(anchor, reference, target, explanation.terms);
  if (anchor.is_measured && !anchor.operation) {
    assumed.emplace_back(anchor.knows_stalls
                             ? "time that the demands leave unexplained is split by the stall counters"
                             : "no stall counters: unexplained time is split by the modelled latencies");
    if (!kernel.shape.grid) assumed.emplace_back("no launch shape: the grid is taken to fill any GPU");
  }
  if (anchor.is_measured && !kernel.observed.core_mhz)
    assumed.emplace_back("the reference is taken to have run at its typical clock");
  if (kernel.observed.cold_caches) assumed.emplace_back("caches start empty, as they did under the profiler");
  if (target.outcome.clock_share < 0.995) {
    assumed.push_back(fmt::format("the limit of {:.0f} W costs {:.0f}% of the speed", target.settings.power_limit_w,
                                  100 * (1 - target.outcome.clock_share)));
  }
  if (!anchor.power_surprise) assumed.emplace_back("no measured power: energy comes from the counts alone");
}

}  // namespace portent
