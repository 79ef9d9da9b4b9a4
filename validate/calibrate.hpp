#pragma once

#include "validate/trial.hpp"

namespace portent::validation {

/// Fits the constants of library calls, each within its bounds, and derives the suites' GPUs' figures along with them.
Constants fit_calls(std::vector<Suite>& suites, const TrialFilter& keep, Constants constants);

/// Fits only the constants of power.
Constants fit_power(const std::vector<Suite>& suites, const TrialFilter& keep, const Constants& constants);
/// Fits kernels' time, then power, then the intervals.
Constants fit_kernels(const std::vector<Suite>& suites, const TrialFilter& keep, Constants constants);

/// Both, from the priors.
Constants calibrate(std::vector<Suite> suites, const TrialFilter& keep = {});

}  // namespace portent::validation
