#pragma once

#include <string>

#include "devices/occupancy.hpp"
#include "emulate/gpu/gpu.hpp"

namespace portent::emulation {

BlockNeeds needs_of(const ptx::LinkedKernel& kernel, int threads, std::size_t dynamic_shared_bytes);

/// Checks the launch, takes a copy of its arguments, and gives the work that runs it. Throws Refusal for one that the
/// device would refuse.
StreamWork kernel_launch(Gpu& gpu, const LaunchKind& kind, void* const* arguments, bool is_cooperative);

}  // namespace portent::emulation
