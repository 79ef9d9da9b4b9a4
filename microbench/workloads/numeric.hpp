#pragma once

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "microbench/workloads/workload.hpp"

// Solvers, matrix products and the n-body problem.
namespace portent::microbench {

/// One iteration of red/black successive over-relaxation on an n x n grid.
inline Workload sor_workload(int n) {
  constexpr double omega = 1.5;
  std::vector<double> grid = Random{}.reals<double>(squared(n));
  Workload workload{{to_bytes(grid)}, {Rung{}}, {}};
  const Shape blocks{blocks_for(n, 2 * 32), blocks_for(n, 8)};
  for (const int colour : {0, 1}) {
    workload.rungs[0].launches.push_back({"sor_sweep", blocks, {32, 8}, {BufferIndex{0}, n, colour, omega}});
    for (int y = 1; y < n - 1; ++y) {
      for (int x = 1; x < n - 1; ++x) {
        if ((x + y) % 2 != colour) continue;
        const int i = y * n + x;
        grid[i] = (1 - omega) * grid[i] + omega * (grid[i - n] + grid[i + n] + grid[i - 1] + grid[i + 1]) / 4;
      }
    }
  }
  workload.expected = {Element::f64, std::move(grid), 1e-13};
  return workload;
}

/// The n x n product of the matrices whose elements `a` and `b` give by row and column. Large ones are sampled at a
/// prime stride, which meets every position in a tile.
template <class A, class B>
Expected matrix_product(int n, const A& a, const B& b, double tolerance) {
  Expected expected{Element::f32, {}, tolerance, n <= 256 ? 1U : 1021U};
  const auto side = static_cast<std::size_t>(n);
  for (std::size_t i = 0; i < side * side; i += expected.stride) {
    double sum = 0;
    for (std::size_t k = 0; k < side; ++k) sum += a(i / side, k) * b(k, i % side);
    expected.values.push_back(sum);
  }
  return expected;
}

/// n is a multiple of 64.
inline Workload sgemm_workload(int n) {
  Random random;
  const auto a = random.reals<float>(squared(n));
  const auto b = random.reals<float>(squared(n));
  const auto a_at = [&](std::size_t row, std::size_t column) { return double{a[row * n + column]}; };
  const auto b_at = [&](std::size_t row, std::size_t column) { return double{b[row * n + column]}; };
  return {{Bytes(squared(n) * sizeof(float)), to_bytes(a), to_bytes(b)},
          {{"", {{"sgemm", {n / 64, n / 64}, {16, 16}, {BufferIndex{0}, BufferIndex{1}, BufferIndex{2}, n}}}}},
          matrix_product(n, a_at, b_at, 2e-5)};
}

/// n is a multiple of 64. The elements are 1 + i / 8, so every product and sum is exact in FP32.
inline Workload matrix_gemm_workload(int n) {
  constexpr std::uint32_t half_one = 0x3c00;
  Random random;
  const auto halves = [&] {
    std::vector<std::uint16_t> bits(squared(n));
    for (std::uint16_t& half : bits) half = static_cast<std::uint16_t>(half_one + (random.word() % 8 << 7U));
    return bits;
  };
  const auto a = halves();
  const auto b = halves();
  const auto value = [](std::uint16_t half) { return 1 + (half - half_one) / 1024.0; };
  const auto a_at = [&](std::size_t row, std::size_t column) { return value(a[row * n + column]); };
  const auto b_at = [&](std::size_t row, std::size_t column) { return value(b[column * n + row]); };
  return {{Bytes(squared(n) * sizeof(float)), to_bytes(a), to_bytes(b)},
          {{"", {{"matrix_gemm", {n / 64, n / 64}, {256}, {BufferIndex{0}, BufferIndex{1}, BufferIndex{2}, n}}}}},
          matrix_product(n, a_at, b_at, 1e-6)};
}

inline double acceleration_along(std::size_t axis, std::size_t body, const std::vector<double>& bodies,
                                 double softening) {
  double sum = 0;
  for (std::size_t other = 0; other < bodies.size(); other += 4) {
    std::array<double, 3> gap{};
    for (std::size_t i = 0; i < 3; ++i) gap[i] = bodies[other + i] - bodies[4 * body + i];
    const double square = gap[0] * gap[0] + gap[1] * gap[1] + gap[2] * gap[2] + softening;
    sum += bodies[other + 3] * gap[axis] / (square * std::sqrt(square));
  }
  return sum;
}

inline Workload nbody_workload(int n) {
  constexpr double softening = 0.01;
  const auto count = static_cast<std::size_t>(n);
  const auto bodies = Random{}.reals<double>(4 * count);
  Workload workload{{Bytes(3 * count * sizeof(double)), to_bytes(bodies)},
                    {{"", {{"nbody", {blocks_for(n, 128)}, {128}, {BufferIndex{0}, BufferIndex{1}, n, softening}}}}},
                    {Element::f64, {}, 1e-9, n <= 1024 ? 1U : 61U}};
  for (std::size_t i = 0; i < 3 * count; i += workload.expected.stride) {
    workload.expected.values.push_back(acceleration_along(i % 3, i / 3, bodies, softening));
  }
  return workload;
}

}  // namespace portent::microbench
