#include "sim/advice/tuner.hpp"

#include <algorithm>

#include "sim/advice/rework.hpp"
#include "sim/launch.hpp"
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

}  // namespace

Job Tuner::job(const Kernel& version) const { return job_of(version, reference_, constants_); }

Trial Tuner::as_profiled() const { return trial_of(profiled_, {profiled_, reference_, device_, constants_}); }

Trial Tuner::simulate(const Kernel& version) const {
  return trial_of(version, {profiled_, reference_, device_, constants_, &version});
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
