#include "microbench/measure/levels.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

#include "microbench/measure/statistics.hpp"

namespace portent::microbench {
namespace {

bool is_level_with(double value, double level) { return std::abs(value - level) <= 0.12 * level; }

}  // namespace

std::vector<Plateau> find_plateaus(const std::vector<Point>& curve) {
  std::vector<Plateau> plateaus;
  for (std::size_t first = 0; first < curve.size();) {
    std::vector<double> run{curve[first].y};
    while (first + run.size() < curve.size() && is_level_with(curve[first + run.size()].y, run.front())) {
      run.push_back(curve[first + run.size()].y);
    }
    if (run.size() < 3) {
      ++first;
      continue;
    }
    first += run.size();
    const Plateau found{median_of(run), curve[first - 1].x};
    if (!plateaus.empty() && is_level_with(found.level, plateaus.back().level)) {
      plateaus.back().last_x = found.last_x;
    } else {
      plateaus.push_back(found);
    }
  }
  return plateaus;
}

MemoryLevels find_memory_levels(const std::vector<Point>& latency, double reported_l2_bytes, bool may_have_l3) {
  MemoryLevels levels;
  std::vector<Plateau> beyond_l2;
  for (const Plateau& plateau : find_plateaus(latency)) {
    if (plateau.last_x > 4 * reported_l2_bytes) {
      beyond_l2.push_back(plateau);
    } else if (!levels.l2 && plateau.last_x >= reported_l2_bytes / 4) {
      levels.l2 = plateau;
    } else if (!levels.l1 && !levels.l2) {
      levels.l1 = plateau;
    }
  }
  const bool has_l3 = may_have_l3 && beyond_l2.size() > 1;
  if (has_l3) levels.l3 = beyond_l2[0];
  if (!beyond_l2.empty()) levels.dram = beyond_l2[has_l3 ? 1 : 0];
  return levels;
}

double ridge_of(const std::vector<Point>& curve) {
  double roof = 0;
  double slope = 0;
  for (const Point& point : curve) {
    roof = std::max(roof, point.y);
    slope = std::max(slope, point.y / point.x);
  }
  return roof / slope;
}

}  // namespace portent::microbench
