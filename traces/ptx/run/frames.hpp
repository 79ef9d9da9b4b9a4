#pragma once

#include <span>

#include "traces/ptx/run/machine.hpp"

namespace portent::ptx {

/// Starts a routine for these lanes: the kernel, or with `call` a device function, which is given its arguments.
void push_frame(Context& context, const Routine& routine, const Instruction* call, Mask lanes);

/// Ends the innermost routine, once all its lanes have returned, and hands its results to the caller.
void pop_frame(Warp& warp);

/// One lane's argument or result of a call.
std::span<std::byte> bytes_at(Warp& warp, const Frame& frame, const Place& place, unsigned lane);

}  // namespace portent::ptx
