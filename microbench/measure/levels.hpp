#pragma once

#include <optional>
#include <vector>

namespace portent::microbench {

struct Point {
  double x = 0;
  double y = 0;
};

/// A flat stretch of a rising curve.
struct Plateau {
  double level = 0;   ///< Its median.
  double last_x = 0;  ///< The knee: the last point that is still flat.
};

/// Runs of three or more points that stay within 12% of their first. Runs at one level join, so that a stray point does
/// not split a plateau.
std::vector<Plateau> find_plateaus(const std::vector<Point>& curve);

struct MemoryLevels {
  std::optional<Plateau> l1;
  std::optional<Plateau> l2;
  std::optional<Plateau> l3;
  std::optional<Plateau> dram;
};

/// Names the plateaus of latency against footprint in bytes. Counting them would not do: the far half of a split L2,
/// RDNA's middle cache and TLB misses each add one. So L2 is the one that reaches a quarter of the size that the driver
/// reports, and what lies beyond four times that size is L3, where there may be one, and then DRAM.
MemoryLevels find_memory_levels(const std::vector<Point>& latency, double reported_l2_bytes, bool may_have_l3);

/// The x at which a curve that rises in proportion and then levels off would turn, if its corner were sharp.
double ridge_of(const std::vector<Point>& curve);

}  // namespace portent::microbench
