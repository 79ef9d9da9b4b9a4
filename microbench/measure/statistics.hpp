#pragma once

#include <functional>
#include <vector>

namespace portent::microbench {

struct Summary {
  double median = 0;
  double spread = 0;  ///< A standard deviation that outliers do not move (1.4826 x MAD), over the median.
  int samples = 0;
};

/// A summary with no more spread than this is stable.
constexpr double stable_spread = 0.01;

/// Both need at least one value.
double median_of(std::vector<double> values);
Summary summarise(std::vector<double> values);

/// Takes samples, in seconds, until the latest seven are stable, and summarises those: earlier ones were still warming
/// up. Gives up at 40 samples, or at three that add up to `budget_s`, and then summarises all.
Summary repeat_until_stable(const std::function<double()>& sample, double budget_s);

}  // namespace portent::microbench
