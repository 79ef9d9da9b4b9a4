#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

#include "microbench/measure/levels.hpp"
#include "microbench/measure/statistics.hpp"
#include "microbench/workloads/workload.hpp"

namespace portent::microbench {
namespace {

constexpr double kib = 1024;
constexpr double mib = 1024 * kib;

/// Two points an octave of a staircase, given as the footprint at which each step ends and its latency.
std::vector<Point> staircase(const std::vector<Point>& steps) {
  std::vector<Point> curve;
  for (int i = 0; std::exp2(11 + i / 2.0) <= steps.back().x; ++i) {
    const double x = std::exp2(11 + i / 2.0);
    curve.push_back({x, std::find_if(steps.begin(), steps.end(), [&](Point step) { return x <= step.x; })->y});
  }
  return curve;
}

}  // namespace

TEST_CASE("median and spread ignore an outlier") {
  const Summary summary = summarise({10, 12, 900, 8, 11});
  CHECK(summary.median == 11);
  CHECK(summary.spread == doctest::Approx(1.4826 / 11));
  CHECK(median_of({4, 1, 3, 2}) == 2.5);
}

TEST_CASE("sampling goes on through a warm-up, and gives up on noise") {
  int calls = 0;
  const Summary warming = repeat_until_stable([&] { return 0.001 * std::max(12 - ++calls, 2); }, 10);
  CHECK(warming.median == 0.002);
  CHECK(calls == 13);  // Four of the latest seven have settled.

  calls = 0;
  const Summary noisy = repeat_until_stable([&] { return 0.001 * (1 + ++calls % 3); }, 10);
  CHECK(noisy.samples == 40);
  CHECK(noisy.spread > 0.5);
  CHECK(repeat_until_stable([] { return 2.0; }, 1).samples == 3);
}

TEST_CASE("the far half of a split L2 and TLB misses are not taken for levels") {
  const auto curve =
      staircase({{128 * kib, 33}, {16 * mib, 200}, {64 * mib, 400}, {512 * mib, 550}, {4096 * mib, 700}});
  const MemoryLevels levels = find_memory_levels(curve, 40 * mib, false);
  CHECK(levels.l1.value().level == 33);
  CHECK(levels.l1.value().last_x == 128 * kib);
  CHECK(levels.l2.value().level == 200);
  CHECK_FALSE(levels.l3);
  CHECK(levels.dram.value().level == 550);
}

TEST_CASE("RDNA's four caches") {
  const auto curve = staircase({{16 * kib, 73}, {128 * kib, 130}, {4 * mib, 222}, {128 * mib, 423}, {1024 * mib, 680}});
  const MemoryLevels levels = find_memory_levels(curve, 4 * mib, true);
  CHECK(levels.l1.value().level == 73);
  CHECK(levels.l2.value().last_x == 4 * mib);
  CHECK(levels.l3.value().level == 423);
  CHECK(levels.l3.value().last_x == 128 * mib);
  CHECK(levels.dram.value().level == 680);
}

TEST_CASE("knees are found through noise and a stray point") {
  Random random;
  for (int trial = 0; trial < 100; ++trial) {
    const double l1_bytes = std::exp2(16 + random.word() % 3);
    const double l2_bytes = std::exp2(22 + random.word() % 5);
    auto curve = staircase({{l1_bytes, 30}, {l2_bytes, 250}, {16 * l2_bytes, 500}});
    for (Point& point : curve) point.y *= 0.97 + 0.06 * random.reals<double>(1)[0];
    curve[3 + random.word() % 4].y *= 3;
    const MemoryLevels levels = find_memory_levels(curve, l2_bytes, false);
    CHECK(levels.l1.value().last_x == l1_bytes);
    CHECK(levels.l2.value().last_x == l2_bytes);
    CHECK(levels.dram.value().level == doctest::Approx(500).epsilon(0.03));
  }
}

TEST_CASE("a curve that never levels off has no plateau") {
  CHECK(find_plateaus({{1, 10}, {2, 13}, {4, 17}, {8, 22}, {16, 30}}).empty());
  CHECK_FALSE(find_memory_levels({}, mib, true).dram);
}

TEST_CASE("the ridge is where the roof meets the slope") {
  CHECK(ridge_of({{1, 100}, {2, 200}, {4, 390}, {8, 560}, {16, 600}, {32, 600}}) == 6);
}

}  // namespace portent::microbench
