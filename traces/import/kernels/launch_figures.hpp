#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "traces/kernel.hpp"

namespace portent {

/// The known figures of a launch's work and observation. Most launches have few, and a timeline's only their duration,
/// so in this form they are far smaller than a Kernel, and quicker to compare.
class LaunchFigures {
 public:
  void take_from(const Kernel& kernel);
  /// Sets these figures in `kernel`, and makes its others absent.
  void put_in(Kernel& kernel) const;

  /// Whether they differ by no more than the counters' noise.
  bool is_like(const LaunchFigures& other) const;
  /// Launches that are alike have equal or neighbouring steps.
  std::size_t size_step() const;
  /// Moves each figure towards the other's by `weight`, as a running mean does.
  void fold(const LaunchFigures& other, double weight);

 private:
  struct Figure {
    std::size_t place = 0;  ///< In the order of traces/fields.hpp.
    Quantity value;
  };
  std::vector<Figure> figures_;
};

}  // namespace portent
