#include "sim/caveats/plausibility.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "sim/baselines/roofline.hpp"
#include "sim/ceilings.hpp"
#include "sim/operations/operation.hpp"
#include "traces/kernel_name.hpp"
#include "traces/totals.hpp"

namespace portent {
namespace {

/// Cards boost past their rated clock, and counters overshoot in short kernels.
constexpr double most_over_peak = 1.3;

std::string clock_doubt(const Kernel& kernel, const Device& gpu) {
  const double mhz = kernel.observed.core_mhz.value_or(gpu.boost_mhz);
  if (mhz > gpu.boost_mhz / 20 && mhz < 2 * gpu.boost_mhz) return {};
  return fmt::format("ran at {:g} MHz, where the {} boosts to {:.0f}; check the clock's unit", mhz, gpu.name,
                     gpu.boost_mhz);
}

std::string bandwidth_doubt(const Kernel& kernel, const Device& gpu) {
  // A memory-side cache serves bytes that are counted as leaving L2.
  const double peak = std::max(peak_bandwidth(gpu.settings), gpu.ceilings.l3_bytes);
  const Quantity& bytes = kernel.work.dram_bytes;
  const bool is_counted = bytes && !(bytes.is_derived() && kernel.work.footprint_bytes);
  const double rate = is_counted ? *bytes / *kernel.observed.duration_s : 0;
  if (rate <= most_over_peak * peak) return {};
  return fmt::format(
      "moves {} through DRAM, above the {}'s peak of {}; check the GPU, the units, and that the bytes are of one "
      "launch",
      format_quantity(rate, Dimension::bytes_per_second), gpu.name, format_quantity(peak, Dimension::bytes_per_second));
}

std::string arithmetic_doubt(const Kernel& kernel, const Device& gpu) {
  const RooflineWork work = roofline_work(kernel);
  double least_s = flop_time_s(work, gpu);
  const bool is_call = kernel.operation && work.uses_shape && work.flops;
  if (is_call) least_s = *work.flops / peak_flops(gpu, precision_of(*kernel.operation), true);
  if (least_s <= most_over_peak * *kernel.observed.duration_s) return {};
  const bool may_be_tf32 =
      is_call && precision_of(*kernel.operation) == Precision::fp32 && gpu.rates.matrix[Precision::tf32] > 0;
  return fmt::format("does {:.3g} TFLOP/s, above the {}'s peak of {:.3g}; {}",
                     *work.flops / *kernel.observed.duration_s / 1e12, gpu.name, *work.flops / least_s / 1e12,
                     may_be_tf32 ? "it probably ran in TF32: give that as its precision"
                                 : "check the GPU, the precision and the units");
}

bool follows_the_gpu(const Kernel& kernel, const Device& gpu) {
  const double per_sm = kernel.shape.grid && !kernel.operation ? volume(*kernel.shape.grid) / gpu.settings.sms : 0;
  // A power of two is as likely the problem's own size.
  return per_sm >= 1 && per_sm <= 4 && per_sm == std::floor(per_sm) &&
         std::exp2(std::round(std::log2(gpu.settings.sms))) != gpu.settings.sms;
}

}  // namespace

std::vector<std::size_t> grids_that_follow(const PreparedRun& run) {
  constexpr double least_share = 0.2;
  std::vector<std::size_t> following;
  double following_s = 0;
  for (const std::size_t i : run.kernels()) {
    const Kernel& kernel = run.trace().kernels[i];
    if (run.reference() == nullptr || !follows_the_gpu(kernel, *run.reference())) continue;
    following.push_back(i);
    following_s += measured_time_s(kernel);
  }
  if (following_s <= least_share * measured_kernel_time_s(run.trace()).value_or(1)) following.clear();
  return following;
}

std::vector<std::string> doubts_about(const PreparedRun& run) {
  std::vector<std::string> doubts;
  const Device* gpu = run.reference();
  if (gpu == nullptr) return doubts;
  const std::vector<Kernel>& kernels = run.trace().kernels;
  for (const auto doubt_of : {clock_doubt, bandwidth_doubt, arithmetic_doubt}) {
    for (const Kernel& kernel : kernels) {
      const std::string doubt = measured_time_s(kernel) > 0 ? doubt_of(kernel, *gpu) : "";
      if (doubt.empty()) continue;
      doubts.push_back(fmt::format("the profile cannot be right: {} {}", quote(short_kernel_name(kernel.name)), doubt));
      break;
    }
  }
  if (!grids_that_follow(run).empty()) {
    doubts.push_back(fmt::format(
        "much of the kernel time is in grids that are small multiples of the {}'s {:.0f} SMs; they are kept as they "
        "are, which leaves larger GPUs partly idle, and `predict` also gives the time if the program sizes them to its "
        "GPU",
        gpu->name, gpu->settings.sms));
  }
  return doubts;
}

}  // namespace portent
