#include "microbench/measure/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>

namespace portent::microbench {

double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

Summary summarise(std::vector<double> values) {
  const double median = median_of(values);
  for (double& value : values) value = std::abs(value - median);
  const double deviation = 1.4826 * median_of(values);
  return {median, deviation == 0 ? 0 : deviation / std::abs(median), static_cast<int>(values.size())};
}

Summary repeat_until_stable(const std::function<double()>& sample, double budget_s) {
  constexpr std::size_t fewest = 3;
  constexpr std::size_t window = 7;
  constexpr std::size_t most = 40;
  std::vector<double> samples;
  double spent_s = 0;
  while (samples.size() < fewest || (samples.size() < most && spent_s < budget_s)) {
    samples.push_back(sample());
    spent_s += samples.back();
    if (samples.size() < window) continue;
    const Summary latest = summarise({samples.end() - window, samples.end()});
    if (latest.spread <= stable_spread) return latest;
  }
  return summarise(samples);
}

}  // namespace portent::microbench
