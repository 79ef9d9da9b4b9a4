#include "sim/floor.hpp"

#include <algorithm>

#include "sim/ceilings.hpp"
#include "sim/library.hpp"
#include "sim/replay/core.hpp"
#include "sim/replay/demands.hpp"
#include "sim/replay/library_plan.hpp"

namespace portent {
namespace {

/// Seconds of useful arithmetic on each pipe at its peak. A pipe takes a multiply-add, 2 FLOPs, for each instruction.
ByResource<double> arithmetic_floor_s(const Load& load, const Device& device) {
  const double flops_per_lane = 2 * load.lane_utilisation;
  ByResource<double> seconds;
  seconds[Resource::fp16] = load.fp16 * flops_per_lane / vector_peak_flops(device, Precision::fp16);
  seconds[Resource::fp32] = load.fp32 * flops_per_lane / vector_peak_flops(device, Precision::fp32);
  seconds[Resource::fp64] = load.fp64 * flops_per_lane / vector_peak_flops(device, Precision::fp64);
  for (const Precision p : all_precisions) seconds[Resource::matrix] += load.matrix[p] / matrix_peak_flops(device, p);
  return seconds;
}

/// Only for a call of known size.
Floor floor_of_call(const Operation& call, const Device& device) {
  const std::optional<LibraryTime> time = library_time(call, device, device.settings);
  if (!time || !time->has_size) return {};
  const double arithmetic_s = time->share_of_peak * time->time_s;
  return arithmetic_s > time->dram_s ? Floor{arithmetic_s, time->pipe} : Floor{time->dram_s, Resource::dram};
}

}  // namespace

Floor floor_of(const Kernel& kernel, const Device* reference, const Device& device, const Constants& constants) {
  if (runs_as_operation(kernel)) return floor_of_call(*kernel.operation, device);
  const Job work = job_of(kernel, reference, constants);
  const Replayed<double> run = replay(plan_of(work, device, constants), knobs_of(device.settings));
  ByResource<double> seconds = arithmetic_floor_s(work.load, device);
  seconds[Resource::dram] = run.dram_bytes / ceilings_at_settings(device).dram_bytes;
  seconds[Resource::l3] = run.l3_s;
  const Resource highest = *std::ranges::max_element(all_resources, {}, [&](Resource r) { return seconds[r]; });
  return {seconds[highest], highest, run.dram_bytes};
}

void hold_to_floor(const Question& question, Estimate& estimate) {
  if (question.changed == nullptr || !estimate.failure.empty()) return;
  const double launch_s = estimate.share_s[Resource::launch];
  const auto floor_for = [&](const Kernel& kernel) {
    return floor_of(kernel, question.reference, question.target, question.constants);
  };
  const Floor floor = floor_for(*question.changed);
  double least_s = floor.time_s + launch_s;
  if (estimate.time_s >= least_s) return;
  const Estimate unchanged = find_model("replay").estimate(
      {question.kernel, question.reference, question.target, question.constants}, nullptr);
  if (unchanged.failure.empty()) {
    least_s *= std::min(1.0, unchanged.time_s / (floor_for(question.kernel).time_s + launch_s));
  }
  if (estimate.time_s >= least_s) return;
  estimate.share_s[floor.resource] += least_s - estimate.time_s;
  estimate.time_s = least_s;
}

}  // namespace portent
