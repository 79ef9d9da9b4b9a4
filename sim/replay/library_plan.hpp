#pragma once

#include "sim/library.hpp"
#include "sim/replay/load.hpp"
#include "sim/replay/plan.hpp"

namespace portent {

LibraryConstants library_constants(const Constants& constants);

/// Whether the kernel carries over as its operation. One without a shape whose counters show it to wait for memory,
/// such as a matrix-vector product, is better described by those.
bool runs_as_operation(const Kernel& kernel);

/// A plan that gives library_time() at the device's stock settings, and follows other settings as any plan does.
Plan library_plan_of(const Operation& operation, const Device& device, const Constants& constants);

}  // namespace portent
