#include "traces/import/merge/merge_emulation.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <string>

#include "base/text.hpp"
#include "traces/coverage.hpp"
#include "traces/import/kernels/kernel_signature.hpp"
#include "traces/import/merge/carry_counters.hpp"
#include "traces/import/merge/sample_index.hpp"
#include "traces/totals.hpp"

namespace portent {
namespace {

/// Two builds of a kernel differ by less in their instructions; beyond it the input was another.
constexpr double most_instruction_ratio = 4;

/// Finds the emulated kernel that a profiled one is.
class EmulatedKernels {
 public:
  explicit EmulatedKernels(const Trace& emulation) : kernels_(emulation.kernels), modelled_s_(kernels_.size()) {
    for (std::size_t i = 0; i < kernels_.size(); ++i)
      by_function_.emplace(signatures_.emplace_back(signature_of(kernels_[i].name)).function, i);
    if (!emulation.timeline) return;
    for (const Event& event : emulation.timeline->events) {
      if (event.kind == EventKind::kernel) modelled_s_[event.kernel] = event.duration_s;
    }
  }

  std::optional<std::size_t> like(const Kernel& profiled) const {
    const KernelSignature signature = signature_of(profiled.name);
    std::optional<std::tuple<int, double, std::size_t>> best;
    for (auto at = by_function_.lower_bound(signature.function);
         at != by_function_.end() && at->first.starts_with(signature.function); ++at) {
      const std::size_t i = at->second;
      if (!shapes_can_agree(profiled, kernels_[i])) continue;
      const int agreement = signature_agreement(signature, signatures_[i]);
      const std::tuple rank(-agreement, distance(profiled, i), i);
      if (agreement > 0 && std::isfinite(std::get<double>(rank)) && (!best || rank < *best)) best = rank;
    }
    return best ? std::optional(std::get<std::size_t>(*best)) : std::nullopt;
  }

 private:
  double distance(const Kernel& profiled, std::size_t i) const {
    for (const auto count : {&Work::thread_instructions, &Work::issued_lanes}) {
      const double ratio = (profiled.work.*count).value_or(0) / std::max((kernels_[i].work.*count).value_or(0), 1.0);
      if (ratio > 0) return std::max(ratio, 1 / ratio) > most_instruction_ratio ? HUGE_VAL : std::abs(std::log(ratio));
    }
    const double measured_s = profiled.observed.duration_s.value_or(0);
    return measured_s > 0 && modelled_s_[i] > 0 ? std::abs(std::log(measured_s / modelled_s_[i])) : 0;
  }

  const std::vector<Kernel>& kernels_;
  std::vector<double> modelled_s_;
  std::vector<KernelSignature> signatures_;
  std::multimap<std::string, std::size_t> by_function_;
};

/// `takers` has the profile's kernels for each emulated one. Says whether each then has just one, with its launches.
/// A profiled kernel without a like may be any emulated one by another name or grid, so beside it none is added.
bool add_unprofiled_launches(Trace& profile, const Trace& emulation, std::vector<std::vector<std::size_t>>& takers,
                             bool has_strangers) {
  std::map<std::string, std::int64_t> unprofiled;  // By name, since one profiled kernel may hold several emulated ones.
  std::vector<std::int64_t> missing(takers.size());
  for (std::size_t i = 0; i < takers.size(); ++i) {
    missing[i] = emulation.kernels[i].launches;
    for (const std::size_t k : takers[i]) missing[i] -= profile.kernels[k].launches;
    unprofiled[emulation.kernels[i].name] += missing[i];
  }
  bool is_one_to_one = !has_strangers;
  for (std::size_t i = 0; i < takers.size(); ++i) {
    std::int64_t& left = unprofiled[emulation.kernels[i].name];
    const std::int64_t added = std::max<std::int64_t>(std::min(missing[i], left), 0);
    left -= added;
    is_one_to_one = is_one_to_one && added == missing[i] && takers[i].size() <= 1;
    if (!takers[i].empty()) {
      profile.kernels[takers[i].front()].launches += added;
    } else if (!has_strangers && added > 0) {
      takers[i].push_back(profile.kernels.size());
      profile.kernels.emplace_back(emulation.kernels[i]).launches = added;
    }
  }
  return is_one_to_one;
}

}  // namespace

bool is_emulation(const Trace& trace) { return trace.tools == std::vector<std::string>{emulation_tool}; }

Kernel with_emulation(Kernel profiled, const Kernel& emulated) {
  Work& work = profiled.work;
  if (!has_counters(profiled)) work = {};
  const bool counts_bytes = work.dram_bytes || work.dram_read_bytes;
  const bool counts_instructions = work.issued_lanes || work.thread_instructions;
  const Work& seen = emulated.work;
  Kernel lent{.shape = emulated.shape};
  // Estimates of single classes of instructions would not add up with counted ones, or with another warp's width.
  if (!counts_instructions && (!work.lane_width || work.lane_width.optional() == seen.lane_width.optional()))
    lent.work = seen;
  for (const auto figure : {&Work::dram_bytes, &Work::dram_read_bytes, &Work::dram_write_bytes})
    lent.work.*figure = counts_bytes ? Quantity() : seen.*figure;
  for (const auto figure :
       {&Work::footprint_bytes, &Work::revisit_bytes, &Work::atomic_chain, &Work::l2_write_bytes, &Work::l2_bytes})
    lent.work.*figure = seen.*figure;
  lent.work.l1_reuse = seen.l1_reuse;
  lent.work.l2_reuse = seen.l2_reuse;
  lent.work.depends_on_made_up_data = seen.depends_on_made_up_data && !(counts_bytes && counts_instructions);
  fill_absent_figures(profiled, lent);
  work.has_profiled_traffic = counts_bytes && !work.l2_reuse.empty();
  return profiled;
}

void merge_emulation(Trace& profile, const Trace& emulation, bool is_of_same_gpu) {
  const EmulatedKernels emulated(emulation);
  const bool lacks_launches = !profile.timeline && launch_count(profile) <= launch_count(emulation);
  std::vector<std::vector<std::size_t>> takers(emulation.kernels.size());
  std::vector<std::string> strangers;
  for (std::size_t k = 0; k < profile.kernels.size(); ++k) {
    Kernel& kernel = profile.kernels[k];
    if (const std::optional<std::size_t> like = emulated.like(kernel)) {
      kernel = with_emulation(std::move(kernel), emulation.kernels[*like]);
      takers[*like].push_back(k);
    } else {
      strangers.push_back(kernel.name);
    }
  }
  if (!strangers.empty()) {
    profile.notes.push_back(fmt::format(
        "the emulation has no launch like {} of the profile's {} kernels, such as {}; unless those are a library's, "
        "emulate the same arguments, with the profiled GPU as --device",
        strangers.size(), profile.kernels.size(), quote(strangers.front())));
  }
  if (!lacks_launches) return;
  const bool is_one_to_one = add_unprofiled_launches(profile, emulation, takers, !strangers.empty());
  if (!emulation.timeline || !is_one_to_one || !is_of_same_gpu) return;
  profile.timeline = emulation.timeline;
  for (Event& event : profile.timeline->events) {
    if (event.kind == EventKind::kernel) event.kernel = static_cast<std::int32_t>(takers[event.kernel].front());
  }
}

}  // namespace portent
