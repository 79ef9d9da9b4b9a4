#pragma once

#include "traces/ptx/run/machine.hpp"

namespace portent::ptx {

/// Runs a warp until it ends, waits at a barrier or has had its turn.
void run_turn(Context& context);
/// The barrier that a path waits at.
std::size_t barrier_of(const Warp& warp, const Path& path);
/// Lets a waiting warp go on, with the outcome of the barrier's reduction.
void pass_barrier(Warp& warp, const Barrier& barrier);

}  // namespace portent::ptx
