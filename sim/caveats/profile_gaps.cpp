#include "sim/caveats/profile_gaps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "sim/caveats/plausibility.hpp"
#include "traces/coverage.hpp"
#include "traces/totals.hpp"

namespace portent {
namespace {

/// A gap is worth a line when it touches this share of the kernel time.
constexpr double notable_share = 0.2;

template <class Test>
double share_of_time(const Trace& trace, const Test& test) {
  double matching = 0;
  double total = 0;
  for (const Kernel& kernel : trace.kernels) {
    const double time_s = measured_time_s(kernel);
    total += time_s;
    if (test(kernel)) matching += time_s;
  }
  return total > 0 ? matching / total : 0;
}

std::string_view fuller_profile(Vendor vendor) {
  return vendor == Vendor::amd
             ? "`portent profile -o trace.json -- PROGRAM`, or `rocprof-compute profile -n run -- PROGRAM`"
             : "`portent profile -o trace.json -- PROGRAM`, or `ncu --set full --page raw --csv --clock-control none "
               "PROGRAM`";
}

}  // namespace

std::vector<std::string> profile_gaps(const PreparedRun& run) {
  const Trace& trace = run.trace();
  const Device* reference = run.reference();
  std::vector<std::string> gaps = doubts_about(run);
  if (const std::size_t blank = trace.kernels.size() - run.kernels().size(); blank > 0) {
    gaps.push_back(fmt::format("the totals leave out {} of {} kernels, which have neither a duration nor counts", blank,
                               trace.kernels.size()));
  }
  if (std::ranges::any_of(run.kernels(), [&](std::size_t i) { return !trace.kernels[i].observed.duration_s; })) {
    gaps.emplace_back(
        "kernels without a measured time are predicted from their counts alone; a duration would narrow the interval "
        "most");
  }
  if (reference == nullptr) return gaps;
  const double uncounted = share_of_time(trace, [](const Kernel& k) {
    return !k.operation && !(k.work.dram_bytes && (k.work.fp32_flops || k.work.fp64_flops || k.work.fp32_instructions));
  });
  const double unstalled =
      share_of_time(trace, [](const Kernel& k) { return !k.operation && !k.observed.stalls.memory; });
  if (uncounted > notable_share) {
    gaps.push_back(fmt::format("{:.0f}% of the kernel time lacks FLOP or byte counts; for a narrower interval use {}",
                               100 * uncounted, fuller_profile(reference->vendor)));
  } else if (unstalled > notable_share) {
    gaps.push_back(fmt::format("{:.0f}% of the kernel time lacks stall counters; for a narrower interval use {}",
                               100 * unstalled, fuller_profile(reference->vendor)));
  }
  const double slowed = share_of_time(trace, [&](const Kernel& k) {
    return k.observed.core_mhz && *k.observed.core_mhz < locked_below_usual_clock * reference->settings.core_mhz;
  });
  if (slowed > notable_share) {
    gaps.push_back(
        fmt::format("the profile ran below the usual {:.0f} MHz of {}, as under Nsight Compute's clock lock; speed-ups "
                    "include that, so compare with the prediction for {} itself",
                    reference->settings.core_mhz, reference->name, reference->id));
  }
  const double unsized = share_of_time(
      trace, [](const Kernel& k) { return communicates(k) && !(k.operation->bytes && k.operation->gpus); });
  if (unsized > 0) {
    gaps.push_back(
        fmt::format("communication kernels ({:.0f}% of the kernel time) state no size or no count of GPUs, so they are "
                    "scaled by the links, with a wide interval",
                    100 * unsized));
  }
  return gaps;
}

}  // namespace portent
