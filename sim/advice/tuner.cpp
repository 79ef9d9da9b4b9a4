#include "sim/advice/tuner.hpp"

#include <algorithm>

#include "sim/advice/rework.hpp"
#include "sim/ceilings.hpp"
#include "sim/launch.hpp"
#include "sim/library.hpp"
#include "sim/replay/core.hpp"
#include "sim/replay/library_plan.hpp"
#include "traces/coverage.hpp"
#include "traces/quantity_math.hpp"

namespace portent {
namespace {

Trial trial_of(Kernel version, const Question& question) {
  static const Model model = find_model("replay");
  Estimate launch = model.estimate(question, nullptr);
  const double time_s = launch.time_s * static_cast<double>(version.launches);
  return {std::move(version), std::move(launch), time_s};
}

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

Job Tuner::job(const Kernel& version) const { return job_of(version, reference_, constants_); }

Trial Tuner::as_profiled() const { return trial_of(profiled_, {profiled_, reference_, device_, constants_}); }

Trial Tuner::simulate(const Kernel& version) const {
  return trial_of(version, {profiled_, reference_, device_, constants_, &version});
}

Floor Tuner::floor(const Kernel& version) const {
  if (runs_as_operation(version)) return floor_of_call(*version.operation, device_);
  const Job work = job(version);
  const Replayed<double> run = replay(plan_of(work, device_, constants_), knobs_of(device_.settings));
  ByResource<double> seconds = arithmetic_floor_s(work.load, device_);
  seconds[Resource::dram] = run.dram_bytes / ceilings_at_settings(device_).dram_bytes;
  seconds[Resource::l3] = run.l3_s;
  const Resource highest = *std::ranges::max_element(all_resources, {}, [&](Resource r) { return seconds[r]; });
  return {seconds[highest], highest, run.dram_bytes};
}

Judgement Tuner::judge(const Step& step, const Kernel& version) const {
  if (version.operation) {
    const bool is_open = step.judge_call != nullptr && version.operation->kind != OperationKind::communication;
    return is_open ? step.judge_call({version, job(version), device_, profiled_}) : Judgement{};
  }
  return has_counters(profiled_) ? step.judge({version, job(version), device_, profiled_}) : undecided();
}

std::optional<Move> Tuner::apply(const Step& step, const Kernel& version) const {
  std::optional<Move> best;
  for (Proposal& proposal : judge(step, version).proposals) {
    Trial trial = simulate(proposal.kernel);
    if (!trial.launch.failure.empty() || (best && best->trial.time_s <= trial.time_s)) continue;
    best = Move{step.recipe, std::move(trial), std::move(proposal.evidence), proposal.changes_results};
  }
  return best;
}

std::optional<Trial> Tuner::refit() const {
  const std::optional<BlockNeeds> block = block_needs(profiled_.shape);
  if (!block) return std::nullopt;
  const Limits& limits = device_.limits;
  const Load load = job(profiled_).load;
  const int most_warps = std::max(std::min(block->threads, limits.max_threads_per_block) / limits.warp_size, 1);
  for (int warps = most_warps; warps >= 1; --warps) {
    Kernel version = profiled_;
    set_block_threads(version, load, warps * limits.warp_size);
    if (warps == 1) {
      Quantity& shared_bytes = version.shape.shared_bytes;
      shared_bytes = at_most(shared_bytes, Quantity::derived(limits.max_shared_bytes_per_block));
    }
    Trial trial = simulate(version);
    if (trial.launch.failure.empty()) return trial;
  }
  return std::nullopt;
}

}  // namespace portent
