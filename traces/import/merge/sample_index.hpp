#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "traces/kernel.hpp"

namespace portent {

/// Whether grids and blocks have equal sizes, where both are known.
bool shapes_can_agree(const Kernel& a, const Kernel& b);

/// 1 where either duration is unknown.
double duration_ratio(const Kernel& a, const Kernel& b);

/// Some kernels of one input, by shape and duration, so that a kernel of another finds its like in logarithmic time.
class SampleIndex {
 public:
  /// `kernels` must outlive this.
  SampleIndex(const std::vector<Kernel>& kernels, std::vector<std::size_t> members);

  const std::vector<std::size_t>& members() const { return members_; }
  /// Of a shape that can agree if there is one, then nearest in duration, then first. Marks all of such shapes as seen.
  std::optional<std::size_t> nearest(const Kernel& kernel);
  /// Sets the flags of those that have been seen.
  void flag_seen(std::vector<bool>& flags) const;

 private:
  struct Group {
    std::vector<std::pair<double, std::size_t>> by_duration;  ///< An unknown duration is 0.
    std::size_t first = 0;
    bool is_seen = false;
  };
  using Candidate = std::pair<double, std::size_t>;  ///< How far its duration lies, and its index.
  Candidate nearest_in(const Group& group, const Kernel& kernel) const;

  const std::vector<Kernel>& kernels_;
  std::vector<std::size_t> members_;
  /// By the sizes of grid and block. A kernel is listed under its own, and under "any" in place of either or both.
  std::map<std::pair<double, double>, Group> groups_;
};

}  // namespace portent
