#include "traces/import/merge/sample_index.hpp"

#include <algorithm>
#include <cmath>

namespace portent {
namespace {

constexpr double unknown_size = 0;
constexpr double any_size = -1;

double size_of_shape(const std::optional<Dim3>& shape) { return shape ? volume(*shape) : unknown_size; }

std::vector<double> sizes_agreeing_with(const std::optional<Dim3>& shape) {
  return shape ? std::vector{volume(*shape), unknown_size} : std::vector{any_size};
}

}  // namespace

bool shapes_can_agree(const Kernel& a, const Kernel& b) {
  const auto agree = [](const std::optional<Dim3>& x, const std::optional<Dim3>& y) {
    return !x || !y || volume(*x) == volume(*y);
  };
  return agree(a.shape.grid, b.shape.grid) && agree(a.shape.block, b.shape.block);
}

double duration_ratio(const Kernel& a, const Kernel& b) {
  const double first = a.observed.duration_s.value_or(0);
  const double second = b.observed.duration_s.value_or(0);
  return first > 0 && second > 0 ? first / second : 1;
}

SampleIndex::SampleIndex(const std::vector<Kernel>& kernels, std::vector<std::size_t> members)
    : kernels_(kernels), members_(std::move(members)) {
  std::ranges::sort(members_);
  for (const std::size_t index : members_) {
    const Kernel& kernel = kernels[index];
    for (const double grid : {size_of_shape(kernel.shape.grid), any_size}) {
      for (const double block : {size_of_shape(kernel.shape.block), any_size}) {
        Group& group = groups_.try_emplace({grid, block}, Group{.first = index}).first->second;
        group.by_duration.emplace_back(kernel.observed.duration_s.value_or(0), index);
      }
    }
  }
  for (auto& entry : groups_) std::ranges::sort(entry.second.by_duration);
}

SampleIndex::Candidate SampleIndex::nearest_in(const Group& group, const Kernel& kernel) const {
  const double duration_s = kernel.observed.duration_s.value_or(0);
  if (duration_s <= 0) return {0, group.first};
  const auto& sorted = group.by_duration;
  const auto first_from = [&](double least_s) {
    return std::ranges::lower_bound(sorted, std::pair(least_s, std::size_t{0}));
  };
  const auto candidate = [&](auto at) {
    return Candidate{std::abs(std::log(duration_ratio(kernel, kernels_[at->second]))), at->second};
  };
  Candidate best = candidate(sorted.begin());
  const auto above = first_from(duration_s);
  if (above != sorted.end()) best = std::min(best, candidate(above));
  if (above != sorted.begin()) best = std::min(best, candidate(first_from((above - 1)->first)));
  return best;
}

std::optional<std::size_t> SampleIndex::nearest(const Kernel& kernel) {
  if (members_.empty()) return std::nullopt;
  std::vector<Candidate> candidates;
  for (const double grid : sizes_agreeing_with(kernel.shape.grid)) {
    for (const double block : sizes_agreeing_with(kernel.shape.block)) {
      const auto found = groups_.find({grid, block});
      if (found == groups_.end()) continue;
      found->second.is_seen = true;
      candidates.push_back(nearest_in(found->second, kernel));
    }
  }
  return (candidates.empty() ? nearest_in(groups_.at({any_size, any_size}), kernel) : std::ranges::min(candidates))
      .second;
}

void SampleIndex::flag_seen(std::vector<bool>& flags) const {
  for (const auto& [sizes, group] : groups_) {
    if (!group.is_seen) continue;
    for (const auto& [duration_s, index] : group.by_duration) flags[index] = true;
  }
}

}  // namespace portent
