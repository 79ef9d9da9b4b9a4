#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "microbench/workloads/workload.hpp"

// Workloads on n x n images that go from naive to tuned, one optimisation a rung.
namespace portent::microbench {

/// The kernel FAMILY_NAME(out, in, n), of which a block covers `tile`.
inline Rung image_rung(const std::string& family, const std::string& name, int n, Shape block, Shape tile) {
  const Shape grid{blocks_for(n, tile.x), blocks_for(n, tile.y)};
  return {name, {{family + "_" + name, grid, block, {BufferIndex{0}, BufferIndex{1}, n}}}};
}

inline Workload transpose_workload(int n) {
  const auto in = Random{}.reals<float>(squared(n));
  const auto rung = [n](const char* name, int rows) { return image_rung("transpose", name, n, {32, rows}, {32, 32}); };
  Workload workload{{Bytes(in.size() * sizeof(float)), to_bytes(in)},
                    {rung("naive", 32), rung("tiled", 32), rung("padded", 32), rung("coarsened", 8)},
                    {Element::f32, std::vector<double>(in.size())}};
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x) workload.expected.values[y * n + x] = in[x * n + y];
  }
  return workload;
}

/// n is a multiple of 4.
inline Workload laplace_workload(int n) {
  const auto in = Random{}.reals<float>(squared(n));
  const auto rung = [n](const char* name, Shape tile) { return image_rung("laplace", name, n, {32, 8}, tile); };
  Workload workload{{Bytes(in.size() * sizeof(float)), to_bytes(in)},
                    {rung("naive", {32, 8}), rung("coalesced", {32, 8}), rung("single", {32, 8}),
                     rung("wide", {128, 8}), rung("reuse", {128, 32})},
                    {Element::f32, std::vector<double>(in.size()), 2e-6}};
  const auto at = [&](int x, int y) { return double{in[std::clamp(y, 0, n - 1) * n + std::clamp(x, 0, n - 1)]}; };
  for (int y = 0; y < n; ++y) {
    for (int x = 0; x < n; ++x) {
      workload.expected.values[y * n + x] = at(x, y - 1) + at(x, y + 1) + at(x - 1, y) + at(x + 1, y) - 4 * at(x, y);
    }
  }
  return workload;
}

/// Buffer 1 is the image, and buffer 2 takes the sums along its rows.
inline std::vector<Rung> integral_rungs(int n) {
  const std::vector<Argument> along_rows{BufferIndex{2}, BufferIndex{1}, n};
  const std::vector<Argument> down_columns{BufferIndex{0}, BufferIndex{2}, n};
  const Launch rows_naive{"integral_rows_naive", {blocks_for(n, 64)}, {64}, along_rows};
  const Launch rows_shared{"integral_rows_shared", {n}, {256}, along_rows};
  const Launch rows_shuffle{"integral_rows_shuffle", {n}, {256}, along_rows};
  const Launch columns_naive{"integral_columns_naive", {blocks_for(n, 64)}, {64}, down_columns};
  const Launch columns_split{"integral_columns_split", {blocks_for(n, 32)}, {32, 16}, down_columns};
  return {{"naive", {rows_naive, columns_naive}},
          {"coalesced", {rows_shared, columns_naive}},
          {"split", {rows_shared, columns_split}},
          {"shuffle", {rows_shuffle, columns_split}}};
}

/// Pixels have five bits, so the sums fit 32 bits up to n = 11,000.
inline Workload integral_workload(int n) {
  Random random;
  std::vector<std::uint32_t> image(squared(n));
  for (std::uint32_t& pixel : image) pixel = random.word() >> 27U;
  const std::size_t bytes = image.size() * sizeof(std::uint32_t);
  Workload workload{{Bytes(bytes), to_bytes(image), Bytes(bytes)},
                    integral_rungs(n),
                    {Element::u32, std::vector<double>(image.size())}};
  std::vector<double>& sums = workload.expected.values;
  for (int y = 0; y < n; ++y) {
    double row_sum = 0;
    for (int x = 0; x < n; ++x) {
      row_sum += image[y * n + x];
      sums[y * n + x] = row_sum + (y > 0 ? sums[(y - 1) * n + x] : 0);
    }
  }
  return workload;
}

}  // namespace portent::microbench
