#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <vector>

#include "microbench/workloads/workload.hpp"

// Workloads that pass once over long arrays.
namespace portent::microbench {

inline Workload triad_workload(int n) {
  constexpr float scale = 3;
  Random random;
  const auto b = random.reals<float>(n);
  const auto c = random.reals<float>(n);
  Workload workload{{Bytes(b.size() * sizeof(float)), to_bytes(b), to_bytes(c)}, {}, {Element::f32, {}, 1e-6}};
  workload.rungs = {
      {"", {{"triad", {blocks_for(n, 256)}, {256}, {BufferIndex{0}, BufferIndex{1}, BufferIndex{2}, scale, n}}}}};
  workload.expected.values.resize(b.size());
  for (int i = 0; i < n; ++i) workload.expected.values[i] = b[i] + double{scale} * c[i];
  return workload;
}

/// A kernel whose threads each fold 32 of the n items of buffer 1 into buffer 0.
inline Rung folding_rung(const char* kernel, int n) {
  return {"", {{kernel, {blocks_for(n, 32 * 256)}, {256}, {BufferIndex{0}, BufferIndex{1}, n}}}};
}

inline Workload reduction_workload(int n) {
  const auto values = Random{}.reals<float>(n);
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  return {{Bytes(sizeof(float)), to_bytes(values)}, {folding_rung("reduction", n)}, {Element::f32, {sum}, 2e-5}};
}

inline Workload histogram_workload(int n) {
  Random random;
  std::vector<std::uint32_t> words(n);
  for (std::uint32_t& word : words) word = random.word();
  Workload workload{{Bytes(256 * sizeof(std::uint32_t)), to_bytes(words)},
                    {folding_rung("histogram", n)},
                    {Element::u32, std::vector<double>(256)}};
  for (const unsigned char byte : workload.buffers[1]) ++workload.expected.values[byte];
  return workload;
}

/// Rows of 1 to 32 entries, scattered over a band that starts at the diagonal.
inline Workload spmv_workload(int rows) {
  constexpr std::uint32_t band = 4096;
  Random random;
  std::vector<std::uint32_t> starts(rows + 1);
  std::vector<std::uint32_t> columns;
  for (int row = 0; row < rows; ++row) {
    starts[row + 1] = starts[row] + 1 + random.word() % 32;
    while (columns.size() < starts[row + 1]) columns.push_back((row + random.word() % band) % rows);
    std::sort(columns.begin() + starts[row], columns.end());
  }
  const auto values = random.reals<float>(columns.size());
  const auto x = random.reals<float>(rows);
  Workload workload{
      {Bytes(x.size() * sizeof(float)), to_bytes(starts), to_bytes(columns), to_bytes(values), to_bytes(x)},
      {},
      {Element::f32, std::vector<double>(rows), 1e-5}};
  const std::vector<Argument> arguments{BufferIndex{0}, BufferIndex{1}, BufferIndex{2},
                                        BufferIndex{3}, BufferIndex{4}, rows};
  workload.rungs = {{"", {{"spmv", {blocks_for(rows, 256 / 8)}, {256}, arguments}}}};
  for (int row = 0; row < rows; ++row) {
    for (std::size_t i = starts[row]; i < starts[row + 1]; ++i) {
      workload.expected.values[row] += double{values[i]} * x[columns[i]];
    }
  }
  return workload;
}

}  // namespace portent::microbench
