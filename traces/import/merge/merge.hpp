#pragma once

#include <vector>

#include "base/error.hpp"
#include "devices/catalog.hpp"
#include "traces/trace.hpp"

namespace portent {

/// Joins views of one run: counters for some launches, times or a timeline for all, side files that name the GPU.
/// Launches that two parts both saw count once. Throws Error if the parts come from different GPUs.
/// The catalog (the built-in one if null) gives the clock of a timed run whose counters were taken at a locked one.
Trace merge_traces(std::vector<Trace> parts, const Catalog* catalog = nullptr);

[[noreturn]] void refuse_two_gpus(const std::string& first, const std::string& second, const Location& where = {});

}  // namespace portent
