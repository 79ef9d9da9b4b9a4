#pragma once

#include "validate/library_figures.hpp"

namespace portent::validation {

/// Those that timed collectives show.
std::vector<const Figure*> link_figures();

/// Sets the device's measured Links from such kernels, and says whether there were enough.
bool derive_link_figures(Device& device, const TimedTable& timed, const Constants& constants);

/// As derive_figures_again(), for the links.
void derive_link_figures_again(std::vector<Suite>& suites, const TrialFilter& keep, const Constants& constants);

}  // namespace portent::validation
